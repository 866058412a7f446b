import { mayBeSecret, shownKey, withoutSecretsOf } from "./concealment";

export type Path = readonly (string | number)[];

/** Something wrong with one value. The message states the fault, then the fix. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
  /** A warning is shown but stops nothing. */
  readonly warning?: boolean;
  /** The value is, or may hold, a secret and is never shown. */
  readonly conceal?: boolean;
}

/** Judges one value: a message if it is wrong, otherwise nothing. */
export type Rule<T> = (value: T) => string | undefined;

/** What a check says: its message, or something falsy when all is well. */
type Verdict = string | false | undefined;

export function problem(path: Path, message: Verdict): Problem[] {
  return message ? [{ path, message }] : [];
}

export function warning(path: Path, message: Verdict): Problem[] {
  return message ? [{ path, message, warning: true }] : [];
}

/** Moves problems found in a part to that part's place in the whole. */
export function under(prefix: Path, problems: readonly Problem[]): Problem[] {
  return problems.map((found) => ({ ...found, path: [...prefix, ...found.path] }));
}

export function wholeNumberRule(min: number, max: number): Rule<number> {
  return (value) =>
    Number.isInteger(value) && value >= min && value <= max ? undefined : `use a whole number from ${min} to ${max}`;
}

export function patternRule(pattern: RegExp, message: string): Rule<string> {
  return (value) => (pattern.test(value) ? undefined : message);
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>((value, key) => (value as Record<string | number, unknown> | undefined)?.[key], root);
}

function formatPath(path: Path): string {
  const step = (key: string | number, index: number): string =>
    typeof key === "string" && /^[A-Za-z_][\w-]*$/.test(key) ? `${index ? "." : ""}${key}` : `[${JSON.stringify(key)}]`;
  return path.map((key, index) => step(typeof key === "string" ? shownKey(key) : key, index)).join("");
}

const LONGEST_SHOWN_VALUE = 80;

/** One line: where, the value found there in `root` if it is a short scalar and surely no secret, and the message. */
export function formatProblem({ path, message, conceal }: Problem, root: unknown): string {
  if (path.length === 0) return message;
  const value = valueAt(root, path);
  const isConcealed = conceal || (typeof value === "string" && mayBeSecret(value));
  const shown = isConcealed || typeof value === "object" || value === undefined ? "" : JSON.stringify(value);
  const assignment = shown && shown.length <= LONGEST_SHOWN_VALUE ? ` = ${shown}` : "";
  return `${formatPath(path)}${assignment}: ${withoutSecretsOf(value, message)}`;
}

/** Bad input, as opposed to a fault of ours. Commands print its lines with no stack trace. */
export class InputError extends Error {
  constructor(readonly lines: readonly string[]) {
    super(lines.join("\n"));
    this.name = "InputError";
  }
}
