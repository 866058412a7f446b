import { sortedEntries } from "./collections";
import { mayBeSecret, shownKey, withoutSecretsOf } from "./concealment";

export type Path = readonly (string | number)[];

/** A validation problem with one value. The message states the fault, then the fix. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
  /** Whether the problem is only a warning, which is shown but does not stop the run. */
  readonly warning?: boolean;
  /** Whether the value must never be shown, because it is or may contain a secret. */
  readonly conceal?: boolean;
  /** The other variables that the problem depends on. The problem is not reported while one of them is invalid. */
  readonly given?: readonly string[];
}

/** A rule validates one value. It returns a message if the value is wrong. */
export type Rule<T> = (value: T) => string | undefined;

/** The result of a check: an error message, or a falsy value if the check passed. */
type Verdict = string | false | undefined;

export function problem(path: Path, message: Verdict): Problem[] {
  return message ? [{ path, message }] : [];
}

export function warning(path: Path, message: Verdict): Problem[] {
  return message ? [{ path, message, warning: true }] : [];
}

/** Returns the problems of an object's fields, given the result of each field's check. */
export function eachField(verdicts: Readonly<Record<string, Verdict>>): Problem[] {
  return Object.entries(verdicts).flatMap(([field, verdict]) => problem([field], verdict));
}

/** Validates each item of a list. */
export function eachItem<T>(path: Path, items: readonly T[] | undefined, rule: Rule<T>): Problem[] {
  return (items ?? []).flatMap((item, index) => problem([...path, index], rule(item)));
}

/** Validates each entry of a map. */
export function eachEntry<T>(
  path: Path,
  entries: Readonly<Record<string, T>>,
  check: (entry: T, name: string) => readonly Problem[],
): Problem[] {
  return sortedEntries(entries).flatMap(([name, entry]) => under([...path, name], check(entry, name)));
}

/** Validates a value that may be left out. */
export function ifSet<T>(path: Path, value: T | undefined, rule: Rule<T>): Problem[] {
  return value === undefined ? [] : problem(path, rule(value));
}

/** Marks problems that would be false alarms if one of these variables, or entries as `map.key`, had lost a part to its default. */
export function given(variables: readonly string[], ...problems: (readonly Problem[])[]): Problem[] {
  return problems.flat().map((found) => ({ ...found, given: [...variables, ...(found.given ?? [])] }));
}

export function asWarnings(problems: readonly Problem[]): Problem[] {
  return problems.map((found) => ({ ...found, warning: true }));
}

export function concealed(problems: readonly Problem[]): Problem[] {
  return problems.map((found) => ({ ...found, conceal: true }));
}

/** Prefixes the path of each problem with the path of the nested value that it was found in. */
export function under(prefix: Path, ...problems: (readonly Problem[])[]): Problem[] {
  return problems.flat().map((found) => ({ ...found, path: [...prefix, ...found.path] }));
}

export function wholeNumberRule(min: number, max: number): Rule<number> {
  return (value) =>
    Number.isInteger(value) && value >= min && value <= max ? undefined : `use a whole number from ${min} to ${max}`;
}

export function patternRule(pattern: RegExp, message: string): Rule<string> {
  return (value) => (pattern.test(value) ? undefined : message);
}

/** Returns the value at a path. A key such as `constructor` is not found on a map that only inherits it. */
export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>((value, key) => {
    const holder = Object(value) as Record<string | number, unknown>;
    return key in Object.prototype && !Object.hasOwn(holder, key) ? undefined : holder[key];
  }, root);
}

function formatPath(path: Path): string {
  const step = (key: string | number, index: number): string =>
    typeof key === "string" && /^[\p{L}_][\p{L}\p{N}_-]*$/u.test(key)
      ? `${index ? "." : ""}${key}`
      : `[${JSON.stringify(key)}]`;
  return path.map((key, index) => step(typeof key === "string" ? shownKey(key) : key, index)).join("");
}

const LONGEST_SHOWN_VALUE = 80;

/** Formats a problem as one line: its path, its value in `root` if short, scalar and not secret, and its message. */
export function formatProblem({ path, message, conceal }: Problem, root: unknown): string {
  if (path.length === 0) return message;
  const value = valueAt(root, path);
  const isConcealed = conceal || (typeof value === "string" && mayBeSecret(value));
  const shown = isConcealed || typeof value === "object" || value === undefined ? "" : JSON.stringify(value);
  const assignment = shown && shown.length <= LONGEST_SHOWN_VALUE ? ` = ${shown}` : "";
  return `${formatPath(path)}${assignment}: ${withoutSecretsOf(value, message)}`;
}

/** An error caused by invalid input rather than by a bug. Commands print its lines with no stack trace. */
export class InputError extends Error {
  constructor(readonly lines: readonly string[]) {
    super(lines.join("\n"));
    this.name = "InputError";
  }
}
