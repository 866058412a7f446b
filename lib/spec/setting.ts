import { mapValues } from "../core/collections";
import type { Path } from "../core/problems";

type CamelCase<Name> = Name extends `${infer Head}_${infer Tail}` ? `${Head}${Capitalize<CamelCase<Tail>>}` : Name;

type Key<T> = keyof NonNullable<T> & string;
type Child<T, Name extends Key<T>> = NonNullable<T>[Name] | Extract<T, undefined>;
type Entry<T> = NonNullable<T>[Key<T>];

/** An object's fields, with each setting replaced by its value. */
type Values<T> = { [Name in keyof T]: ValueOf<T[Name]> };
type ValueOf<Field> = Field extends Setting<infer Value> ? Value : Field;

/** Some fields of a spec, each as a value or a `Setting`, to be passed to `Setting.resolve`. */
export type Fields<Spec, Names extends keyof Spec = keyof Spec> = { [Name in Names]: Spec[Name] | Setting<Spec[Name]> };

/** The key of a resolved object's sources. It is a symbol, so JSON omits it while spreading the object keeps it. */
const SOURCES = Symbol("sources");

interface Resolved {
  readonly [SOURCES]?: { readonly setting: Setting<unknown>; readonly fields: Readonly<Record<string, unknown>> };
}

/** A value from a variables file, together with its path there. A `ClusterSpec` is resolved from settings. */
export class Setting<T> {
  constructor(
    readonly value: T,
    readonly path: Path = [],
  ) {}

  at<Name extends Key<T>>(name: Name): Setting<Child<T, Name>> {
    return new Setting(this.value?.[name] as Child<T, Name>, [...this.path, name]);
  }

  /** Returns the named settings as fields in camel case: `min_size` becomes `minSize`. */
  pick<Name extends Key<T>>(...names: Name[]): { [Each in Name as CamelCase<Each>]: Setting<Child<T, Each>> } {
    const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    return Object.fromEntries(names.map((name) => [camelCase(name), this.at(name)])) as never;
  }

  /** Applies a default. A fallback `Setting` keeps its own path, so that errors point to where the value is set. */
  or<U>(fallback: Setting<U> | U): Setting<NonNullable<T> | U> {
    if (this.value !== undefined && this.value !== null) return new Setting(this.value, this.path);
    return fallback instanceof Setting ? fallback : new Setting(fallback, this.path);
  }

  map<U>(convert: (value: T) => U): Setting<U> {
    return new Setting(convert(this.value), this.path);
  }

  ifSet<U>(convert: (setting: Setting<NonNullable<T>>) => U): Setting<U | undefined> {
    return this.map((value) => (value === undefined ? undefined : convert(this as Setting<NonNullable<T>>)));
  }

  /** Converts each entry of a map, and passes it as a setting with its own path. */
  each<U>(convert: (entry: Setting<Entry<T>>, name: string) => U): Setting<Record<string, U>> {
    const entries = this.value as Record<string, Entry<T>>;
    return this.map(() => mapValues(entries, (entry, name) => convert(new Setting(entry, [...this.path, name]), name)));
  }

  /** Returns `fields` as plain values. The result records the path of this setting and of each `Setting` field. */
  resolve<U extends object>(fields: U): Values<U> {
    const values = Object.entries(fields).map(([name, field]) => [
      name,
      field instanceof Setting ? field.value : field,
    ]);
    return { ...Object.fromEntries(values), [SOURCES]: { setting: this, fields } } as Values<U>;
  }
}

/** Returns the setting that an object was resolved from, if it was. */
export function origin(resolved: unknown): Setting<unknown> | undefined {
  return (resolved as Resolved | undefined)?.[SOURCES]?.setting;
}

/** Returns a field of a resolved object as a setting. A field with no recorded path gets one under `parent`. */
export function settingOf<T, Name extends keyof T & (string | number)>(
  resolved: T,
  name: Name,
  parent: Path = origin(resolved)?.path ?? [],
): Setting<T[Name]> {
  const [field, value] = [
    (resolved as Resolved | undefined)?.[SOURCES]?.fields[String(name)],
    resolved?.[name] as T[Name],
  ];
  return new Setting(value, field instanceof Setting ? field.path : (origin(value)?.path ?? [...parent, name]));
}

/** Translates a path in a resolved object to the path in the variables file. */
export function sourcePath(resolved: unknown, path: Path): Path {
  const descend = (parent: Setting<unknown>, name: string | number): Setting<unknown> =>
    settingOf(parent.value as Record<string | number, unknown>, name, parent.path);
  return path.reduce(descend, new Setting(resolved)).path;
}
