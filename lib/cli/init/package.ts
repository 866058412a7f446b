import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { filterValues } from "../../core/collections";
import { InputError } from "../../core/problems";
import { readSettings } from "../files";

/** The root folder of this package, whether the code runs from lib/ or from dist/. */
export const PACKAGE_ROOT = resolve(__dirname, "../../..");

type Versions = Record<string, string>;

export interface PackageFile {
  readonly private?: boolean;
  readonly scripts?: Versions;
  readonly dependencies?: Versions;
  readonly devDependencies?: Versions;
  readonly overrides?: Versions;
  readonly peerDependencies?: Versions;
  readonly peerDependenciesMeta?: object;
}

export const readPackage = (dir: string): PackageFile => readSettings(join(dir, "package.json"));

/** Returns this copy's npm specifier for a project in `dir`. A registry package of this name may not be ours. */
export function ownSource(dir: string): string {
  if (existsSync(join(PACKAGE_ROOT, ".git"))) return `git+${pathToFileURL(PACKAGE_ROOT).href}`;
  const installer = resolve(PACKAGE_ROOT, "../..");
  const { dependencies, devDependencies } = readPackage(installer);
  const source = { ...devDependencies, ...dependencies }["cdktf-clusters"];
  if (!source)
    throw new InputError(["cannot tell where this copy came from; give its git URL or tarball in --package"]);
  return source.startsWith("file:") ? `file:${relative(dir, resolve(installer, source.slice(5)))}` : source;
}

const TOOLS = ["@swc/core", "@swc/jest", "@types/jest", "@types/node", "jest", "typescript"];

const TERRAIN_VERSION = "0.24.0";

/** Returns the package.json of a new project, with the versions that this package is tested with. */
export function projectPackage(source: string, terrain = false): PackageFile {
  const {
    devDependencies = {},
    peerDependencies = {},
    peerDependenciesMeta: optional = {},
  } = readPackage(PACKAGE_ROOT);
  return {
    private: true,
    scripts: {
      synth: "clusters synth",
      check: "clusters synth --check",
      // The first run writes the snapshots, even if `CI` is set. The generated workflow runs jest with --ci.
      test: "jest --ci=false",
      typecheck: "tsc",
    },
    dependencies: {
      ...filterValues(devDependencies, (_, name) => name in peerDependencies && !(name in optional)),
      "cdktf-clusters": source,
      // Under CDKTF's name, so that this package and the providers' bindings load the same copy of it.
      ...(terrain && { cdktf: `npm:cdktn@${TERRAIN_VERSION}` }),
    },
    devDependencies: {
      ...filterValues(devDependencies, (_, name) => TOOLS.includes(name) || (name === "cdktf-cli" && !terrain)),
      ...(terrain && { "cdktn-cli": TERRAIN_VERSION }),
    },
    // The bindings ask for CDKTF's own versions, and npm would refuse another.
    ...(terrain && { overrides: { cdktf: "$cdktf" } }),
  };
}
