import { isMap } from "../../../core/collections";
import { shownKey } from "../../../core/concealment";
import type { Path } from "../../../core/problems";
import { parsePatch, type ConfigPatch } from "../config-patch";

export type Settings = Readonly<Record<string, unknown>>;

/**
 * A machine config or a patch as one tree. The main document's `machine` and `cluster` are at its root. Beside them is
 * every other document, under its kind and any name, as in `LinkConfig net0`.
 */
export type Config = Settings;

export const isDeletion = (value: unknown): boolean => isMap(value) && value.$patch === "delete";

export const kindOf = (id: string): string => id.replace(/ .*/s, "");

/** Returns one tree for each document of a patch. */
export function documentsOf(patch: ConfigPatch): Config[] {
  return [parsePatch(patch)]
    .flat()
    .filter(isMap)
    .map((document) => {
      const id = [document.kind, document.name].filter((part) => part !== undefined && part !== null).join(" ");
      return "kind" in document ? { [id]: document } : document;
    });
}

/** Returns the value of a setting such as `machine.install.disk`. Talos reads null and empty text as unset. */
export function get(root: unknown, setting: string | Path): unknown {
  const path = typeof setting === "string" ? setting.split(".") : setting;
  const value = path.reduce<unknown>(
    (parent, key) => (isMap(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined),
    root,
  );
  return value === null || value === "" ? undefined : value;
}

export function mapAt(root: unknown, setting: string): Settings {
  const value = get(root, setting);
  return isMap(value) ? value : {};
}

export function listAt(root: unknown, setting: string): unknown[] {
  const value = get(root, setting);
  return Array.isArray(value) ? value : [];
}

/** Returns whether a setting has a value other than an empty list. */
export function has(root: unknown, setting: string): boolean {
  return [get(root, setting) ?? []].flat().length > 0;
}

/** Returns the documents of the given kinds, with their ids. */
export function documentsIn(config: Config, ...kinds: string[]): [id: string, document: Settings][] {
  return Object.keys(config).flatMap((id) => (kinds.includes(kindOf(id)) ? [[id, config[id] as Settings]] : []));
}

/** Lists the paths of the scalars, lists and deletions in a tree. */
export function leavesOf(value: unknown, path: readonly string[] = []): string[][] {
  return isMap(value) && !isDeletion(value)
    ? Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...path, key]))
    : [[...path]];
}

/** Names a setting in a message. A patch may hold secrets, so messages quote its keys and never its values. */
export function nameOf(path: Path): string {
  return path
    .map((key, index) => (typeof key === "number" ? `[${key}]` : `${index ? "." : ""}${shownKey(key)}`))
    .join("");
}
