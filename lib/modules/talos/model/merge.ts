/** Talos's strategic merge. Maps merge by key, lists are appended to, and `$patch: delete` removes what it names. */
import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../../core/collections";
import type { ConfigPatch } from "../config-patch";
import { documentsOf, get, isDeletion, kindOf, leavesOf, nameOf, type Config, type Settings } from "./config";
import { configSchema } from "./decode";
import { fieldOf, type Type } from "./schema";

/** The settings that a patch replaces as a whole. */
const REPLACED =
  /^(cluster\.(apiServer\.auditPolicy|network\.(pod|service)Subnets)|NetworkRuleConfig .*\.(ingress|ports)|.*\.extraArgs\..*)$/s;

/** The lists whose entries merge when they agree on one of these keys. */
const MERGE_KEYS: Readonly<Record<string, readonly string[]>> = {
  admissionControl: ["name"],
  interfaces: ["interface", "deviceSelector"],
  vlans: ["vlanId"],
  configFiles: ["mountPath"],
};

function mergeLists(ours: readonly unknown[], theirs: readonly unknown[], path: readonly string[]): unknown[] {
  const keys = (get(MERGE_KEYS, path.slice(-1)) ?? []) as readonly string[];
  const list = [...ours];
  for (const item of theirs) {
    const key = keys.find((name) => get(item, name) !== undefined);
    const index = key ? list.findIndex((other) => isDeepStrictEqual(get(other, key), get(item, key))) : -1;
    if (index < 0) list.push(item);
    else list[index] = merge(list[index], item, path);
  }
  return list;
}

function merge(ours: unknown, theirs: unknown, path: readonly string[]): unknown {
  if (theirs === null || theirs === undefined) return ours ?? theirs;
  if (REPLACED.test(path.join("."))) return theirs;
  if (Array.isArray(theirs)) return mergeLists(Array.isArray(ours) ? ours : [], theirs, path);
  if (!isMap(theirs)) return theirs === "" ? (ours ?? theirs) : theirs;
  const base = isMap(ours) ? ours : {};
  const entries = Object.entries(theirs).map(([key, item]) => [key, merge(get(base, [key]), item, [...path, key])]);
  return { ...base, ...Object.fromEntries(entries) };
}

/** Returns a tree without its deletions, and without the maps and lists that held nothing else. */
function withoutDeletions(value: unknown): unknown {
  if (isDeletion(value)) return undefined;
  if (!isMap(value) && !Array.isArray(value)) return value;
  const all = Object.entries(value);
  const kept = all.map(([key, item]) => [key, withoutDeletions(item)]).filter(([, item]) => item !== undefined);
  if (kept.length === 0 && all.length > 0) return undefined;
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

function withValue(root: Settings, [key = "", ...rest]: readonly string[], value: unknown): Settings {
  const item = rest.length > 0 ? withValue(root[key] as Settings, rest, value) : value;
  return Object.fromEntries(Object.entries({ ...root, [key]: item }).filter(([, each]) => each !== undefined));
}

/** These objects exist in every config, even where its text leaves them out. */
const ALWAYS_THERE = /^machine\.(network|registries)$/;

/** Returns the config without one setting, or undefined if Talos would not find it. */
function without(config: Config, path: readonly string[]): Config | undefined {
  const [parentPath, key = ""] = [path.slice(0, -1), path.at(-1)];
  const parent = get(config, parentPath);
  if (!isMap(parent)) return ALWAYS_THERE.test(parentPath.join(".")) ? config : undefined;
  // Deleting an unset field of an object does nothing, but a document or an entry of a map must exist.
  const type = parentPath.reduce<Type | undefined>((outer, name) => fieldOf(outer, kindOf(name)), configSchema());
  const isField = path.length > 1 && isMap(type) && Object.hasOwn(type, key);
  return isField || Object.hasOwn(parent, key) ? withValue(config, path, undefined) : undefined;
}

/** Returns the config without the first entry of a list that matches the selector's first key. */
function withoutEntry(config: Config, path: readonly string[], selector: Settings): Config | undefined {
  const key = Object.keys(selector).find((name) => name !== "$patch") ?? "";
  const list = [get(config, path) ?? []].flat();
  const index = list.findIndex((item) => isMap(item) && String(item[key]) === String(selector[key]));
  return index < 0 ? undefined : withValue(config, path, list.toSpliced(index, 1));
}

/** A document that is merged into another erases these settings of it, even if it does not set them itself. */
const ERASED_BY_MERGE = [
  ["provisioning", "diskSelector", "match"],
  ["provisioning", "minSize"],
  ["provisioning", "maxSize"],
  ["discovery", "volumeSelector", "match"],
  ["selector", "match"],
];

function erased(config: Config, document: Settings): Config {
  return Object.keys(document)
    .filter((id) => /^[A-Z]/.test(id))
    .flatMap((id) => ERASED_BY_MERGE.map((path) => [id, ...path]))
    .reduce((rest, path) => (get(rest, path) === undefined ? rest : withValue(rest, path, undefined)), config);
}

export interface Merged {
  readonly config: Config;
  /** The reasons why Talos would refuse to apply the patch. */
  readonly faults: readonly string[];
}

export function applyPatch(before: Config, patch: ConfigPatch): Merged {
  let config = before;
  const faults: string[] = [];
  const remove = (path: readonly string[], next: Config | undefined): void => {
    if (next) config = next;
    else faults.push(`deletes ${nameOf(path)}, which this config does not have; remove that from the patch`);
  };
  for (const document of documentsOf(patch)) {
    for (const path of leavesOf(document)) {
      const value = get(document, path);
      if (isDeletion(value)) remove(path, without(config, path));
      for (const item of Array.isArray(value) ? value : []) {
        if (isDeletion(item)) remove(path, withoutEntry(config, path, item as Settings));
        else if (isMap(item) && leavesOf(item).some((inner) => isDeletion(get(item, inner))))
          faults.push(
            `Talos cannot delete a key inside an entry of ${nameOf(path)}; delete the entry and add it again`,
          );
      }
    }
    config = merge(erased(config, document), withoutDeletions(document), []) as Config;
  }
  return { config, faults };
}
