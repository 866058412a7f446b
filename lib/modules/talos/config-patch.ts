import { parseAllDocuments } from "yaml";
import { isMap } from "../../core/collections";
import { shownKey } from "../../core/concealment";
import { valueAt } from "../../core/problems";
import { toYaml } from "../../core/yaml";

/** A strategic-merge patch to the machine config: YAML text of one or more documents, or one document as an object. */
export type ConfigPatch = string | Readonly<Record<string, unknown>>;

export function patchText(patch: ConfigPatch): string {
  return typeof patch === "string" ? patch : toYaml(patch);
}

/** Returns a patch's documents, or an error message. The message quotes nothing, as a patch may hold a secret. */
export function parsePatch(patch: ConfigPatch): unknown[] | string {
  if (typeof patch !== "string") return [patch];
  // The parser's warnings are turned off, because they would print the patch's text to the terminal.
  const documents = parseAllDocuments(patch, { logLevel: "error" });
  const error = documents.flatMap((document) => document.errors)[0];
  if (error) {
    const fault = error.code.toLowerCase().replaceAll("_", " ");
    return `not valid YAML at its line ${error.linePos?.[0].line} (${fault}); correct that line`;
  }
  try {
    const values = documents.map((document) => document.toJS() as unknown).filter((document) => document !== null);
    // `JSON.stringify` throws on a circular alias, which is an alias inside its own anchor.
    JSON.stringify(values);
    return values;
  } catch {
    return "its YAML aliases cannot be expanded; write the values out";
  }
}

const MAIN_DOCUMENT_KEYS = ["machine", "cluster", "version", "debug", "persist"];

/** The settings that a patch may not set, with advice. Other resources derive from them, or they conflict with ours. */
const OWNED_SETTINGS: Readonly<Record<string, string>> = {
  "machine.type": "it follows the node's role",
  "machine.network.hostname": "Talos refuses it beside the HostnameConfig document",
  "machine.install.extensions": "Talos ignores it; list them as the cluster's extensions",
  "cluster.clusterName": "it is the cluster's name",
  "cluster.controlPlane.endpoint": "set the cluster's endpoint host instead",
  "cluster.network.podSubnets": "set the cluster's pod range instead",
  "cluster.network.serviceSubnets": "set the cluster's service range instead",
};

function documentRule(document: unknown): string | undefined {
  if (Array.isArray(document)) {
    return "Talos cannot apply a JSON 6902 patch to a config of several documents; write a strategic-merge patch";
  }
  if (!isMap(document)) return "not a YAML mapping; write the patch itself, as no file is read";
  if ("kind" in document)
    return document.apiVersion ? undefined : 'a document with a kind needs "apiVersion: v1alpha1"';
  const stray = Object.keys(document).find((key) => !MAIN_DOCUMENT_KEYS.includes(key));
  if (stray)
    return `Talos has no top-level key "${shownKey(stray)}"; start from "machine" or "cluster", or give a "kind"`;
  const owned = Object.entries(OWNED_SETTINGS).find(([path]) => valueAt(document, path.split(".")) !== undefined);
  return owned && `remove ${owned[0]}: ${owned[1]}`;
}

export function patchRule(patch: ConfigPatch): string | undefined {
  const documents = parsePatch(patch);
  if (typeof documents === "string") return documents;
  if (documents.length === 0) return "the patch is empty; fill it in or remove it";
  return documents.map(documentRule).find(Boolean);
}

/** Returns the values that a patch's documents give a setting such as `machine.install.disk`. */
export function valuesAt(patch: ConfigPatch, setting: string): unknown[] {
  const documents = [parsePatch(patch)].flat();
  return documents.map((document) => valueAt(document, setting.split("."))).filter((value) => value !== undefined);
}

/** Lists the paths of the scalars and lists that a patch sets. A document with a `kind` is one setting, named by it. */
export function settingsIn(patch: ConfigPatch): string[] {
  const below = (value: unknown, path: string[]): string[] =>
    isMap(value) && !("$patch" in value)
      ? Object.entries(value).flatMap(([key, item]) => below(item, [...path, key]))
      : [path.join(".")];
  return [parsePatch(patch)]
    .flat()
    .filter(isMap)
    .flatMap(({ kind, name, ...rest }) => (kind ? [[kind, name].filter(Boolean).join(" ")] : below(rest, [])));
}
