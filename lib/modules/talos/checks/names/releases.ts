import { words } from "../../../../core/collections";

/**
 * Names that Kubernetes accepts, keyed by the minor versions that have them: `30-33` is 1.30 to 1.33. The tables
 * include hidden and deprecated names, and cover the versions from `FIRST` to `LAST`.
 */
export type Names = Readonly<Record<`${number}-${number}`, string>>;

const [FIRST, LAST] = [30, 36];

const numberOf = (minor: string): number => Number(minor.split(".")[1]);

export function isKnownRelease(minor: string): boolean {
  return numberOf(minor) >= FIRST && numberOf(minor) <= LAST;
}

/** Returns the names of one minor version such as `1.34`, or of all versions. */
export function namesIn(table: Names, minor?: string, span?: "or earlier"): string[] {
  return Object.entries(table).flatMap(([versions, names]) => {
    const [first = FIRST, last = LAST] = versions.split("-").map(Number);
    return !minor || (first <= numberOf(minor) && (span || numberOf(minor) <= last)) ? words(names) : [];
  });
}
