import { mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import semver from "semver";
import { findProgram } from "../programs";
import { providerPaths } from "../tools";

/** The talos provider's releases. Each one's defaults come from the Talos library that it is built on. */
const RELEASES = [
  { version: "0.11.0", schema: "v0.11", contract: "v1.13", kubernetes: "1.36.0" },
  { version: "0.10.1", schema: "v0.10", contract: "v1.12", kubernetes: "1.35.0" },
];

export type Release = (typeof RELEASES)[number];

export function releaseFor(constraint: string) {
  const release = RELEASES.find(({ version }) => semver.satisfies(version, constraint.replaceAll(",", " ")));
  if (!release) throw new Error(`The rig knows no release ${constraint} of the talos provider.`);
  return release;
}

export const realProgram = ({ version }: Release) => findProgram(`terraform-provider-talos_v${version}`);

/** Makes a `filesystem_mirror` of the releases in PROGRAMS_DIR, and gives its path. */
export function mirrorRealReleases(scratch: string) {
  const mirror = mkdtempSync(join(scratch, "mirror-"));
  for (const release of RELEASES.filter(realProgram)) {
    for (const link of providerPaths("siderolabs/talos", release.version, mirror)) {
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(realProgram(release)!, link);
    }
  }
  return mirror;
}
