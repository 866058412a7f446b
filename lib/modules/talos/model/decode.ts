import { distance } from "fastest-levenshtein";
import { isMap, mapValues } from "../../../core/collections";
import type { Path } from "../../../core/problems";
import { minorOf } from "../../../core/versions";
import type { ConfigPatch } from "../config-patch";
import { documentsOf, isDeletion, kindOf, nameOf } from "./config";
import { DOCUMENT_SCHEMAS, SINCE_1_13 } from "./document-schemas";
import { mainSchema } from "./main-schema";
import { anything, exactlyOneOf, fieldOf, isList, text, type Fields, type Type } from "./schema";

/** Returns a question that offers the nearest of `known`, if `name` looks like a misspelling of it. */
export function didYouMean(name: string, known: readonly string[]): string | undefined {
  const typed = name.slice(0, 80).toLowerCase();
  const edits = (each: string): number => distance(typed, each.toLowerCase());
  const isNear = (each: string): boolean =>
    edits(each) <= Math.max(1, typed.length / 3) ||
    [`${typed}-`, `${typed}config`].some((start) => each.toLowerCase().startsWith(start));
  const [nearest] = known.filter(isNear).sort((a, b) => edits(a) - edits(b));
  return nearest && `did you mean ${nearest}?`;
}

const schemas = new Map<string, Fields>();

/** Returns the type of every key at the root of a `Config`, with each document under its kind. */
export function configSchema(minor = "1.13"): Fields {
  const header = { apiVersion: exactlyOneOf("v1alpha1"), kind: text };
  const schema = schemas.get(minor) ?? {
    ...mainSchema(minor),
    ...mapValues(DOCUMENT_SCHEMAS, (fields) => ({ ...header, ...fields })),
  };
  schemas.set(minor, schema);
  return schema;
}

function faultsIn(value: unknown, type: Type, path: Path, minor: string): string[] {
  if (value === null || value === undefined || type === anything || isDeletion(value)) return [];
  const wrong = (wanted?: string): string[] => (wanted ? [`${nameOf(path)}: write ${wanted}`] : []);
  if (typeof type === "function") return wrong(type(value));
  if (isList(type)) {
    if (!Array.isArray(value)) return wrong("a list");
    if (type[0] !== text && value.includes("")) return wrong("no empty entry");
    return value.flatMap((item, index) => faultsIn(item, type[0], [...path, index], minor));
  }
  if (!isMap(value)) return wrong("a map");
  return Object.entries(value).flatMap(([written, item]) => {
    const key = path.length === 0 ? kindOf(written) : written;
    const [field, here] = [fieldOf(type, key), [...path, key]];
    if (key === "$$patch") return `${nameOf(path)}: $$patch is talhelper's spelling; write $patch`;
    if (minor === "1.12" && SINCE_1_13.includes(here.join("."))) {
      return `${nameOf(here)} needs Talos 1.13; remove it, or raise talos_version`;
    }
    if (field) return faultsIn(item, field, here, minor);
    return `Talos ${minor} has no ${nameOf(here)}; ${didYouMean(key, Object.keys(type)) ?? "remove it, or check its indentation"}`;
  });
}

/** Returns the reasons why this version of Talos cannot read a patch: unknown keys, and values of the wrong type. */
export function decodingFaults(patch: ConfigPatch, talosVersion: string): string[] {
  const documents = documentsOf(patch);
  const schema = configSchema(minorOf(talosVersion));
  const ids = documents.map(
    (document) => Object.keys(document).find((key) => /^[A-Z]/.test(key)) ?? "machine or cluster",
  );
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  return [
    ...(repeated ? [`has two documents for ${nameOf([repeated])}; join them, or make each a patch of its own`] : []),
    ...documents.flatMap((document) => faultsIn(document, schema, [], minorOf(talosVersion))),
  ];
}
