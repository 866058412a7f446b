import { distance } from "fastest-levenshtein";
import { words } from "../core/collections";
import { BORROWED_NAMES } from "./borrowed-names";

/** Drops case and separators. Long text is cut, as edit distance takes quadratic time and no known name is this long. */
const folded = (name: string): string =>
  name
    .slice(0, 64)
    .toLowerCase()
    .replace(/[-_. ]/g, "");

const BORROWED = Object.entries(BORROWED_NAMES).map(([ours, theirs]) => ({
  ours,
  theirs: new Set(words(theirs).map(folded)),
}));

/** Returns the known name that another project calls `typed`. */
function borrowed(typed: string, known: readonly string[]): string | undefined {
  const written = folded(typed);
  return BORROWED.find(({ ours, theirs }) => theirs.has(written) && known.includes(ours))?.ours;
}

/** Returns the known name that is one slip of the keyboard away from `typed`, or two if it is long. */
function nearSpelling(typed: string, known: readonly string[]): string | undefined {
  const written = folded(typed);
  const sorted = (name: string): string => [...name].sort().join("");
  const isNear = (name: string, edits: number): boolean =>
    // Two swapped letters count as two edits.
    edits < name.length && (edits <= 1 || (edits === 2 && (written.length >= 8 || sorted(name) === sorted(written))));
  return known
    .map((name) => ({ name, edits: distance(written, folded(name)) }))
    .filter(({ name, edits }) => isNear(folded(name), edits))
    .sort((a, b) => a.edits - b.edits)[0]?.name;
}

/** The most names that a message lists. */
const MOST_CHOICES = 16;

export function unknownKeyMessage(key: string, known: readonly string[]): string {
  const ours = borrowed(key, known);
  if (ours) return `unknown name; here it is called ${ours}`;
  const near = nearSpelling(key, known);
  if (near) return `unknown name; did you mean ${near}?`;
  return known.length > MOST_CHOICES
    ? "unknown name; remove it, or look up the name in docs/variables.md"
    : `unknown name; the choices are ${known.join(", ")}`;
}

/** Returns the choice that a wrong value most likely stands for, if there is one. */
export function likelyChoice(value: unknown, choices: readonly string[]): string | undefined {
  return typeof value === "string" ? (borrowed(value, choices) ?? nearSpelling(value, choices)) : undefined;
}
