import { isMap } from "../../core/collections";
import { shownKey } from "../../core/concealment";
import { valueAt } from "../../core/problems";
import { toYaml } from "../../core/yaml";
import { parseDocuments, valueWithin } from "../../core/yaml-documents";

/** A strategic-merge patch to the machine config: YAML text of one or more documents, or one document as an object. */
export type ConfigPatch = string | Readonly<Record<string, unknown>>;

export function patchText(patch: ConfigPatch): string {
  return typeof patch === "string" ? patch : toYaml(patch);
}

/** This is far deeper than any manifest, and shallow enough for code that recurses. */
const DEEPEST = 100;

function parseText(patch: string): unknown[] | string {
  const documents = parseDocuments(patch);
  if (typeof documents === "string") return documents;
  const values = documents.map((document) => valueWithin(document, DEEPEST));
  if (values.includes(undefined))
    return "its YAML aliases cannot be expanded, or it is nested too deep; write the values out";
  return values.filter((value) => value !== null);
}

/** A patch is parsed once, however many machines it applies to. */
const parsed = new Map<string, unknown[] | string>();

/** Returns a patch's documents, or an error message. The message quotes nothing, as a patch may hold a secret. */
export function parsePatch(patch: ConfigPatch): unknown[] | string {
  if (typeof patch !== "string") return [patch];
  const documents = parsed.get(patch) ?? parseText(patch);
  parsed.set(patch, documents);
  return documents;
}

const MAIN_DOCUMENT_KEYS = ["machine", "cluster", "version", "debug", "persist"];

function documentRule(document: unknown): string | undefined {
  if (Array.isArray(document)) {
    return "Talos cannot apply a JSON 6902 patch to a config of several documents; write a strategic-merge patch";
  }
  if (!isMap(document)) return "not a YAML mapping; write the patch itself, as no file is read";
  if ("kind" in document)
    return document.apiVersion ? undefined : 'a document with a kind needs "apiVersion: v1alpha1"';
  const stray = Object.keys(document).find((key) => !MAIN_DOCUMENT_KEYS.includes(key));
  return (
    stray && `Talos has no top-level key "${shownKey(stray)}"; start from "machine" or "cluster", or give a "kind"`
  );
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
