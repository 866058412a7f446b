import { Token } from "cdktf";
import type { Path, Problem } from "../core/problems";
import { hasToken, NEEDED_AT_SYNTH } from "../core/tokens";

const TOKEN_KEY = "a key is a token, and synth needs the keys of this map; give the key itself";

export function tokenRefusal(path: Path): Problem {
  return { path, message: NEEDED_AT_SYNTH, conceal: true };
}

function entriesOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  // An instance of a class, such as a construct, leads to the whole app.
  const isPlain =
    typeof value === "object" &&
    value !== null &&
    !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype);
  return isPlain ? Object.entries(value) : [];
}

function refusalsAt(value: unknown, steps: readonly string[], path: Path): Problem[] {
  const [step, ...rest] = steps;
  if (step === "[]") {
    if (Array.isArray(value) && Token.isUnresolved(value)) return [tokenRefusal(path)];
    return entriesOf(value).flatMap(([key, item]) => refusalsAt(item, steps, [...path, key]));
  }
  if (Token.isUnresolved(value)) return [tokenRefusal(path)];
  if (step !== undefined && step !== "*" && step !== "#") {
    return refusalsAt(Reflect.get(Object(value) as object, step), rest, [...path, step]);
  }
  const entries = entriesOf(value);
  if (entries.some(([key]) => hasToken(String(key)))) return [{ path, message: TOKEN_KEY }];
  return step === "#" ? [] : entries.flatMap(([key, item]) => refusalsAt(item, rest, [...path, key]));
}

/**
 * Refuses every token in, or on the way to, the values at some paths. A path has dots between its steps, of which `*`
 * is any key or index. A last step `#` covers only the keys of a map or the length of a list, and `[]` the length of
 * every list below, which is what text such as YAML cannot leave open.
 */
export function tokenRefusals(root: object, paths: readonly string[]): Problem[] {
  const found = paths.flatMap((path) => refusalsAt(root, path.split("."), []));
  return [...new Map(found.map((each) => [JSON.stringify(each.path), each])).values()];
}
