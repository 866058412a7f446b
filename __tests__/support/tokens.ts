import { Token } from "cdktf";

export type Path = (string | number)[];

/** One value in some plain data, replaced by a token for the Terraform variable `probe`. */
export interface Probe {
  /** The path with `*` for each index, so that probes of one kind can be told. */
  readonly kind: string;
  readonly path: Path;
  readonly original: unknown;
  readonly data: any;
}

const PROBE = "${var.probe}";

const isPlain = (value: any) => value?.constructor?.name === "Object" && !Token.isUnresolved(value);

function tokenFor(value: unknown) {
  const token = { resolve: (context: any) => (context.suppressBraces ? "var.probe" : PROBE), creationStack: [] };
  if (Token.isUnresolved(value)) return undefined;
  if (typeof value === "string") return Token.asString(token);
  if (typeof value === "number") return Token.asNumber(token);
  return Array.isArray(value) && typeof value[0] === "string" ? Token.asList(token) : undefined;
}

function replaced(data: any, [step, ...rest]: Path, change: (value: any) => unknown): any {
  if (step === undefined) return change(data);
  const item = replaced(data[step], rest, change);
  return Array.isArray(data) ? data.with(step as number, item) : { ...data, [step]: item };
}

/** Puts a token in place of each text, number and list of texts, one at a time. Of a list, only the first item is tried. */
export function probesOf(root: object, path: Path = []): Probe[] {
  const value = path.reduce((parent: any, step) => parent[step], root);
  const token = tokenFor(value);
  const kind = path.map((step) => (typeof step === "number" ? "*" : step)).join(".");
  const own = token === undefined ? [] : [{ kind, path, original: value, data: replaced(root, path, () => token) }];
  const steps =
    Array.isArray(value) && !Token.isUnresolved(value)
      ? value.slice(0, 1).map(() => 0)
      : isPlain(value)
        ? Object.keys(value)
        : [];
  return [...own, ...steps.flatMap((step) => probesOf(root, [...path, step]))];
}

/** Returns what is wrong with output that was made with a token, if anything is. */
export function misuseIn(text: string, original: unknown) {
  if (/TfToken|tftoken|TFTOKEN|e\+2\d\d|NaN/.test(text)) return "the token's own text is in the output";
  // A list that is pasted into text, or taken for a list of one.
  if (Array.isArray(original) && /[^"]\$\{var\.probe\}|\$\{var\.probe\}[^"]|\[var\.probe\]/.test(text))
    return "the list is used as text";
  return undefined;
}
