import { isMap } from "../core/collections";
import { valueAt, type Path, type Problem } from "../core/problems";
import { LONG_NUMBER } from "./numbers";
import { below, isFreeForm, isHelmValues, placeAt, type Place } from "./places";
import type { RawVariables, Reading } from "./read";
import type { Shape } from "./types";
import { parseValues } from "./yaml";

/** The variables of one file or one `--var`. */
export interface Layer extends Reading {
  /** The name of the layer in messages. */
  readonly origin: string;
}

/** A file's own variables, with the layers below and above them. */
export interface Layered extends Reading {
  /** The files that it extends. A later one wins. */
  readonly shared?: readonly Layer[];
  readonly overrides?: readonly (Layer & Layered)[];
}

/** A problem together with the layer that has it, which may no longer give the value. */
export interface LayerProblem extends Problem {
  readonly layer?: Layer;
}

export interface Merged {
  readonly raw: RawVariables;
  /** Whether every file was read. Without one, all that it gives would be reported as missing. */
  readonly isComplete: boolean;
  /** The layers that others extend, with their Helm values as maps. */
  readonly shared: readonly Layer[];
  readonly problems: readonly LayerProblem[];
  /** Returns the layer that gave the value at a path or, if there is no value, the map around it. */
  layerAt(path: Path): Layer | undefined;
}

/** Parses Helm values that are given as text, so that they are merged and searched for secrets as any map is. */
function withValuesParsed(layer: Layer, shapes: readonly Shape[]): Layer {
  const problems = [...layer.problems];
  const convertEach = (map: RawVariables, path: Path, placeOf: (key: string) => Place): RawVariables =>
    Object.fromEntries(Object.entries(map).map(([key, item]) => [key, convert(item, [...path, key], placeOf(key))]));
  function convert(value: unknown, path: Path, place: Place): unknown {
    if (typeof value === "string" && isHelmValues(place)) {
      const values = parseValues(value);
      if (isMap(values)) return values;
      problems.push({ path, message: values, conceal: true });
    }
    const hasSettings = isMap(value) && place.length > 0 && !isFreeForm(place);
    return hasSettings ? convertEach(value, path, (key) => below(place, key)) : value;
  }
  return { ...layer, raw: convertEach(layer.raw ?? {}, [], (name) => placeAt(shapes, [name])), problems };
}

/** Merges maps by key. A null removes what an earlier map gave, except in Helm values, where Helm needs to see it. */
function mergeMaps(maps: readonly RawVariables[], path: Path, takesNull: (path: Path) => boolean): RawVariables {
  const valuesByKey = new Map<string, unknown[]>();
  for (const [key, value] of maps.flatMap((map) => Object.entries(map))) {
    valuesByKey.set(key, [...(valuesByKey.get(key) ?? []), value]);
  }
  const entries = [...valuesByKey].flatMap(([key, values]): [string, unknown][] => {
    if (values.at(-1) === null && values.some((value) => value !== null) && !takesNull(path)) return [];
    const last = values.slice(values.findLastIndex((value) => !isMap(value)) + 1) as RawVariables[];
    return [[key, last.length > 1 ? mergeMaps(last, [...path, key], takesNull) : values.at(-1)]];
  });
  return Object.fromEntries(entries);
}

/** Merges a file with those that it extends, and each override likewise. As in Terraform, overrides replace whole variables. */
export function mergeLayers(file: Layer & Layered, shapes: readonly Shape[]): Merged {
  const written = [file, ...(file.overrides ?? [])].map((last) => [...(last.shared ?? []), last]);
  const isComplete = written.flat().every(({ raw }) => raw && !Object.hasOwn(raw, "extends"));
  const groups = written.map((group) => group.map((layer) => withValuesParsed(layer, shapes)));
  const layers = groups.flat();
  const inHelmValues = (path: Path): boolean =>
    path.some((_, index) => isHelmValues(placeAt(shapes, path.slice(0, index + 1))));
  const raw = groups.reduce<RawVariables>((earlier, group) => {
    const maps = group.map((layer) => layer.raw ?? {});
    const kept = Object.entries(earlier).filter(([name]) => !maps.some((map) => Object.hasOwn(map, name)));
    return { ...Object.fromEntries(kept), ...mergeMaps(maps, [], inHelmValues) };
  }, {});

  function layerAt(path: Path): Layer | undefined {
    if (path.length === 0) return undefined;
    const last = layers.findLast((layer) => valueAt(layer.raw, path) !== undefined);
    const decides = last && (valueAt(raw, path) !== undefined || valueAt(last.raw, path) === null);
    return decides ? last : layerAt(path.slice(0, -1));
  }

  const problems = layers.flatMap((layer) => {
    const isInEffect = (path: Path): boolean => layerAt(path) === layer;
    const long = (layer.longNumbers ?? []).filter((path) => isInEffect(path) && isFreeForm(placeAt(shapes, path)));
    return [
      ...layer.problems.filter(({ path, warning }) => !warning || isInEffect(path)),
      ...long.map((path) => ({ path, message: LONG_NUMBER, conceal: true })),
    ].map((found) => ({ ...found, layer }));
  });
  return { raw, isComplete, shared: groups.flatMap((group) => group.slice(0, -1)), problems, layerAt };
}
