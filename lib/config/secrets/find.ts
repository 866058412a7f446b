import { Lexer } from "yaml";
import { isMap } from "../../core/collections";
import type { Path } from "../../core/problems";
import { parsePatch } from "../../core/talos/patches";
import { isPlaceholder, isSecretSetting, type Surroundings } from "./names";
import { decodedParts, hasSecretForm, secretSettingsIn } from "./text";

/** Where a secret is. */
export interface Finding {
  /** Leads to a value of the variables file. */
  readonly path: Path;
  /** The names that lead to the secret itself, through any text that holds it. Places in lists are left out. */
  readonly names: readonly string[];
}

interface Place extends Finding, Surroundings {
  /** Whether this is within a text, where `path` ends. */
  readonly inText?: boolean;
  /** The name that says what the value is, if that is not the last of `names`. */
  readonly setting?: string;
  /** Whether this is an entry of a Kubernetes Secret. */
  readonly inSecret?: boolean;
}

/** Names that hold a secret in one place only: elsewhere they may name a Kubernetes Secret or a mode. */
const SECRET_PLACE =
  /^backend\..*(credentials|conn_str|client_key|client_certificate|secret_id|http_auth)$|^\w+_patches\.(cluster\.secret|auth|machine\.registries\..*\.auth)$|\.auths\..*\.auth$/;

/** This key is the path of the state, however it looks. */
const STATE_KEY = /^backend\.\w+\.key$/;

/** The entries of a Kubernetes Secret that are kept beside the secret ones. */
const PUBLIC_ENTRY = /(crt|cert|\.pub|url|server|host|hosts|port|region|name|user|type|project|id)$/i;

const isScalar = (value: unknown): value is string | number => ["string", "number"].includes(typeof value);

function below(place: Place, step: string | number, ...names: string[]): Place {
  return { ...place, path: place.inText ? place.path : [...place.path, step], names: [...place.names, ...names] };
}

function isSecretAt(text: string, place: Place): boolean {
  const name = place.setting ?? place.names.at(-1) ?? "";
  const names = place.names.join(".");
  if (STATE_KEY.test(names)) return false;
  const byPlace = SECRET_PLACE.test(names) || (place.inSecret && !PUBLIC_ENTRY.test(name));
  return (byPlace && !isPlaceholder(text)) || isSecretSetting(name, text, place);
}

/** The documents of text that is YAML or JSON. */
function documentsOf(text: string): unknown[] | undefined {
  const documents = /:\s|^\s*[[{-]/.test(text) && parsePatch(text);
  const isStructured = Array.isArray(documents) && documents.every((document) => typeof document === "object");
  return isStructured && documents.length > 0 ? documents : undefined;
}

function inPlainText(text: string, place: Place): Finding[] {
  const named = secretSettingsIn(text).map((name) => ({ ...place, names: [...place.names, name] }));
  const decoded = decodedParts(text).flatMap((part) => inText(part, place));
  return [...named, ...(hasSecretForm(text) ? [place] : []), ...decoded];
}

function inText(text: string, { path, names }: Place): Finding[] {
  const place = { path, names, inText: true };
  const documents = documentsOf(text);
  if (!documents) return inPlainText(text, place);
  // The text is synthesized as it was written, with its comments.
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

/** The name that a map gives its entry `key`, as in `{ name, value }`, or in a file's `{ path, content }`. */
function pairedName(map: Readonly<Record<string, unknown>>, key: string): string | undefined {
  const isToleration = "effect" in map || "operator" in map;
  if (/^value$/i.test(key) && !isToleration) return [map.name, map.key, map.Name, map.Key].find(isScalar)?.toString();
  const file = /^contents?$/.test(key) ? [map.path, map.mountPath].find(isScalar) : undefined;
  return file?.toString().split("/").at(-1);
}

function inMap(map: Readonly<Record<string, unknown>>, place: Place): Finding[] {
  const parent = place.names.at(-1);
  return Object.entries(map).flatMap(([key, item]) => {
    // A key that holds a secret is reported as the map, so that no message names it.
    if (inPlainText(key, place).length > 0) return [place];
    // YAML reads any sentence or command with a colon as a setting.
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

/** Every secret in a file's variables: in maps and lists, and in the YAML, JSON, base64 and plain text within them. */
export function findSecrets(variables: Readonly<Record<string, unknown>>): Finding[] {
  return Object.entries(variables)
    .flatMap(([name, value]) => inValue(value, { path: [name], names: [name] }))
    .map(({ path, names }) => ({ path, names }));
}
