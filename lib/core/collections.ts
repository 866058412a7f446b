/** Orders names as people count them (wn-9 before wn-10), the same in every locale. */
export function compareNames(a: string, b: string): number {
  const padded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(12, "0"));
  const [left, right] = padded(a) === padded(b) ? [a, b] : [padded(a), padded(b)];
  return left < right ? -1 : Number(left > right);
}

export function sortedUnique<T extends string>(values: Iterable<T>): T[] {
  return [...new Set(values)].sort(compareNames);
}

export function sortedEntries<T>(map: Readonly<Record<string, T>>): [string, T][] {
  return Object.entries(map).sort(([a], [b]) => compareNames(a, b));
}

export function mapValues<T, U>(
  map: Readonly<Record<string, T>>,
  convert: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(sortedEntries(map).map(([key, value]) => [key, convert(value, key)]));
}

export function filterValues<T>(
  map: Readonly<Record<string, T>>,
  keep: (value: T, key: string) => boolean,
): Record<string, T> {
  return Object.fromEntries(sortedEntries(map).filter(([key, value]) => keep(value, key)));
}

export function fromKeys<T>(keys: readonly string[], valueOf: (key: string) => T): Record<string, T> {
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)]));
}

/** Splits text at spaces and line breaks, so that a long list can be written as one string. */
export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Joins names for a message. A long list ends in a count. */
export function listed(names: readonly string[]): string {
  return names.length > 4 ? `${names.slice(0, 3).join(", ")} and ${names.length - 3} more` : names.join(", ");
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Merges two maps as Helm merges values files: `theirs` takes precedence, and `null` removes a key. */
export function merged(
  ours: Readonly<Record<string, unknown>>,
  theirs: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  const entries = Object.entries({ ...ours, ...theirs }).map(([key, value]) => {
    const base = ours[key];
    return [key, isMap(base) && isMap(value) ? merged(base, value) : value];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== null)) as Record<string, unknown>;
}
