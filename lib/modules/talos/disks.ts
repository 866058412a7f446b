import { sortedEntries } from "../../core/collections";
import { problem, warning, type Problem } from "../../core/problems";

/** A disk must match every field that is set. `model` alone is not enough, as it does not identify a single disk. */
export interface DiskSelector {
  readonly serial?: string;
  readonly wwid?: string;
  readonly uuid?: string;
  readonly busPath?: string;
  readonly model?: string;
}

/** One whole disk: a selector, or a path such as `/dev/disk/by-id/...`. */
export type Disk = string | DiskSelector;

const IDENTIFIERS = ["serial", "wwid", "uuid", "busPath"] as const;

const STABLE_PATH = /^\/dev\/disk\/by-(id|path)\/[\w.:+@=#-]+$/;
const KERNEL_NAME = /^\/dev\/((sd|vd|xvd)[a-z]+|nvme\d+n\d+|mmcblk\d+)$/;

export const NAME_ONE_DISK = 'name one disk, as in { serial = "S4EVNX0N" }, from talosctl get disks --insecure';

/** Returns the selector's fields that are set, in a fixed order. */
export function selectorFields(disk: DiskSelector): [string, string][] {
  return sortedEntries<string | undefined>({ ...disk }).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, value]],
  );
}

export function describeDisk(disk: Disk): string {
  return typeof disk === "string"
    ? disk
    : selectorFields(disk)
        .map((field) => field.join(" "))
        .join(", ");
}

function valueRule(value: string): string | undefined {
  if (value.includes("*")) return "a wildcard can match the wrong disk; write the whole value";
  return /^[!-~]([ -~]*[!-~])?$/.test(value) ? undefined : "copy the value exactly, with no space at either end";
}

export function diskProblems(disk: Disk): Problem[] {
  if (typeof disk !== "string") {
    return [
      ...problem([], IDENTIFIERS.every((key) => disk[key] === undefined) && `can match any disk; ${NAME_ONE_DISK}`),
      ...selectorFields(disk).flatMap(([key, value]) => problem([key], valueRule(value))),
    ];
  }
  if (KERNEL_NAME.test(disk)) {
    return warning([], `this name can go to another disk at any boot, which Talos would then write; ${NAME_ONE_DISK}`);
  }
  return problem([], (!STABLE_PATH.test(disk) || /-part\d+$/.test(disk)) && `not a whole disk; ${NAME_ONE_DISK}`);
}

/** Returns true only if `a` and `b` are certain to be the same disk. */
export function isSameDisk(a: Disk, b: Disk): boolean {
  if (typeof a === "string" || typeof b === "string") return a === b;
  return IDENTIFIERS.some((key) => a[key] !== undefined && a[key] === b[key]);
}

/** Returns the disk as a CEL expression for a volume's `diskSelector`. It never matches the system disk. */
export function diskMatch(disk: Disk): string {
  const quoted = JSON.stringify;
  const tests =
    typeof disk === "string"
      ? [KERNEL_NAME.test(disk) ? `disk.dev_path == ${quoted(disk)}` : `${quoted(disk)} in disk.symlinks`]
      : selectorFields(disk).map(([key, value]) => `disk.${key === "busPath" ? "bus_path" : key} == ${quoted(value)}`);
  return ["!system_disk", ...tests].join(" && ");
}
