import { parse } from "yaml";
import { readUpstream } from "./upstream";

const isMap = (value: any) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * The paths in `values` that upstream's values.yaml lacks or gives another type. Helm would ignore the former silently.
 * Below an empty or null default anything goes, as it does below the paths in `open`.
 */
export function strayValues(folder: string, values: object, open: string[] = []) {
  const walk = (ours: any, theirs: any, path: string): string[] => {
    if (open.includes(path) || theirs === null) return [];
    if (theirs === undefined) return [path];
    if (!isMap(theirs)) {
      const sameType = Array.isArray(theirs) ? Array.isArray(ours) : theirs === "" || typeof theirs === typeof ours;
      return sameType ? [] : [`${path} (type)`];
    }
    if (!isMap(ours)) return [`${path} (type)`];
    if (Object.keys(theirs).length === 0) return [];
    return Object.keys(ours).flatMap((key) => walk(ours[key], theirs[key], path ? `${path}.${key}` : key));
  };
  return walk(values, parse(readUpstream(`${folder}/values.yaml`), { uniqueKeys: false }), "");
}
