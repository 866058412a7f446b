import { Lexer } from "yaml";
import { isMap } from "../../core/collections";
import type { Path } from "../../core/problems";
import { parseDocuments, valueWithin } from "../../core/yaml-documents";
import { isPlaceholder, isSecretSetting, type Surroundings } from "./names";
import { decodedParts, hasSecretForm, secretSettingsIn } from "./text";

/** The location of a secret. */
export interface Finding {
  /** The path of the value in the variables file that contains the secret. */
  readonly path: Path;
  /** The keys that lead to the secret, including keys inside embedded text. List indexes are left out. */
  readonly names: readonly string[];
}

interface Place extends Finding, Surroundings {
  /** Whether the value is inside a string, in which case `path` ends at that string. */
  readonly inText?: boolean;
  /** The name that describes the value, if it is not the last of `names`. */
  readonly setting?: string;
  /** Whether the value is an entry of a Kubernetes Secret. */
  readonly inSecret?: boolean;
}

/** The paths that always hold a secret. Elsewhere, the same keys may name a Kubernetes Secret or a mode. */
const SECRET_PLACE =
  /^backend\..*(credentials|conn_str|client_key|client_certificate|secret_id|http_auth)$|(^\w+_|^(nodes|worker_pools)\.[^.]+\.)patches\.(cluster\.secret|auth|machine\.registries\..*\.auth)$|\.auths\..*\.auth$/;

/** The backend's `key`, which is the path of the state and never a secret, however random it looks. */
const STATE_KEY = /^backend\.\w+\.key$/;

/** A chart's Secrets, whose lists hold the names of their keys. */
const SECRET_KEYS = /^charts\.[^.]+\.secrets\./;

/** The names of the non-secret entries that a Kubernetes Secret often holds beside the secret ones. */
const PUBLIC_ENTRY = /(crt|cert|\.pub|url|server|host|hosts|port|region|name|user|type|project|id)$/i;

const isScalar = (value: unknown): value is string | number => ["string", "number"].includes(typeof value);

function below(place: Place, step: string | number, ...names: string[]): Place {
  return { ...place, path: place.inText ? place.path : [...place.path, step], names: [...place.names, ...names] };
}

function isSecretAt(text: string, place: Place): boolean {
  const name = place.setting ?? place.names.at(-1) ?? "";
  const names = place.names.join(".");
  if (STATE_KEY.test(names)) return false;
  if (SECRET_KEYS.test(names)) return typeof place.path.at(-1) !== "number";
  const byPlace = SECRET_PLACE.test(names) || (place.inSecret && !PUBLIC_ENTRY.test(name));
  return (byPlace && !isPlaceholder(text)) || isSecretSetting(name, text, place);
}

/** What is nested deeper than this, in one text or over several, is searched as plain text to spare the stack. */
const DEEPEST = 100;

/** Parses text as YAML or JSON documents, or returns undefined if the text is neither. */
function documentsOf(text: string, levels: number): unknown[] | undefined {
  const parsed = levels > 0 && /:\s|^\s*[[{-]/.test(text) && parseDocuments(text);
  if (!Array.isArray(parsed)) return undefined;
  const documents = parsed.map((document) => valueWithin(document, levels)).filter((value) => value !== null);
  return documents.length > 0 && documents.every((document) => typeof document === "object") ? documents : undefined;
}

function inPlainText(text: string, place: Place): Finding[] {
  const named = secretSettingsIn(text).map((name) => ({ ...place, names: [...place.names, name] }));
  const decoded = decodedParts(text).flatMap((part) => inText(part, place));
  return [...named, ...(hasSecretForm(text) ? [place] : []), ...decoded];
}

function inText(text: string, { path, names }: Place): Finding[] {
  const place = { path, names, inText: true };
  const documents = documentsOf(text, DEEPEST - names.length);
  if (!documents) return inPlainText(text, place);
  // YAML comments are searched too, because the text is synthesized exactly as it was written.
  const comments = [...new Lexer().lex(text)].filter((lexeme) => lexeme.startsWith("#"));
  return [...documents.flatMap((document) => inValue(document, place)), ...inPlainText(comments.join("\n"), place)];
}

function inList(list: readonly unknown[], place: Place): Finding[] {
  return list.flatMap((item, index) => {
    const previous = list[index - 1];
    const flag = typeof previous === "string" && /^--?([\w.-]+)$/.exec(previous)?.[1];
    const isArgument = flag && isScalar(item) && !String(item).startsWith("-") && isSecretSetting(flag, String(item));
    return isArgument ? [below(place, index, flag)] : inValue(item, below(place, index));
  });
}

/** Returns the name that a sibling gives the entry `key`, as in `{ name, value }` or a file's `{ path, content }`. */
function pairedName(map: Readonly<Record<string, unknown>>, key: string): string | undefined {
  const isToleration = "effect" in map || "operator" in map;
  if (/^value$/i.test(key) && !isToleration) return [map.name, map.key, map.Name, map.Key].find(isScalar)?.toString();
  const file = /^contents?$/.test(key) ? [map.path, map.mountPath].find(isScalar) : undefined;
  return file?.toString().split("/").at(-1);
}

function inMap(map: Readonly<Record<string, unknown>>, place: Place): Finding[] {
  const parent = place.names.at(-1);
  return Object.entries(map).flatMap(([key, item]) => {
    // A secret in a key is reported at the enclosing map, so that no message quotes the key.
    if (inPlainText(key, place).length > 0) return [place];
    // YAML parses any sentence or command with a colon as a key and a value, so the line is searched as text.
    if (key.includes(" ") && isScalar(item)) {
      const inLine = inPlainText(`${key}: ${item}`, below(place, key));
      return inLine.length > 0 ? inLine : inText(String(item), below(place, key, key));
    }
    const paired = pairedName(map, key);
    const entry = below(place, key, paired ?? key);
    const isSecretData = map.kind === "Secret" && ["data", "stringData"].includes(key);
    const setting = key === "value" && !paired ? parent : undefined;
    return inValue(item, { ...entry, parent, siblings: map, setting, inSecret: place.inSecret || isSecretData });
  });
}

function inValue(value: unknown, place: Place): Finding[] {
  if (Array.isArray(value)) return inList(value, place);
  // YAML's !!binary parses to a buffer.
  if (!isScalar(value) && !Buffer.isBuffer(value)) return isMap(value) ? inMap(value, place) : [];
  const text = value.toString();
  return isSecretAt(text, place) ? [place] : inText(text, place);
}

/** Finds every secret in a file's variables, including those in embedded YAML, JSON, base64 and plain text. */
export function findSecrets(variables: Readonly<Record<string, unknown>>): Finding[] {
  return Object.entries(variables)
    .flatMap(([name, value]) => inValue(value, { path: [name], names: [name] }))
    .map(({ path, names }) => ({ path, names }));
}
