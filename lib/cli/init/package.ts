import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { filterValues } from "../../core/collections";
import { InputError } from "../../core/problems";

/** This package's folder, from lib/ and from dist/ alike. */
export const PACKAGE_ROOT = resolve(__dirname, "../../..");

type Versions = Record<string, string>;

export interface PackageFile {
  readonly private?: boolean;
  readonly scripts?: Versions;
  readonly dependencies?: Versions;
  readonly devDependencies?: Versions;
  readonly peerDependencies?: Versions;
}

export function readPackage(dir: string): PackageFile {
  const file = join(dir, "package.json");
  try {
    return existsSync(file) ? { ...(JSON.parse(readFileSync(file, "utf8").trimStart()) as PackageFile) } : {};
  } catch (error) {
    throw new InputError([`${file}: ${(error as Error).message}`]);
  }
}

/** Where this copy came from, as npm would be told in `dir`. A registry's package of the same name may not be ours. */
export function ownSource(dir: string): string {
  if (existsSync(join(PACKAGE_ROOT, ".git"))) return `git+${pathToFileURL(PACKAGE_ROOT).href}`;
  const installer = resolve(PACKAGE_ROOT, "../..");
  const { dependencies, devDependencies } = readPackage(installer);
  const source = { ...devDependencies, ...dependencies }["cdktf-clusters"];
  if (!source)
    throw new InputError(["cannot tell where this copy came from; give its git URL or tarball in --package"]);
  return source.startsWith("file:") ? `file:${relative(dir, resolve(installer, source.slice(5)))}` : source;
}

const TOOLS = ["@swc/core", "@swc/jest", "@types/jest", "@types/node", "cdktf-cli", "jest", "typescript"];

/** The package.json of a new project, with the versions that this package is tested with. */
export function projectPackage(source: string): PackageFile {
  const { devDependencies = {}, peerDependencies = {} } = readPackage(PACKAGE_ROOT);
  return {
    private: true,
    scripts: {
      synth: "clusters synth",
      check: "clusters synth --check",
      // The first run writes the snapshots, wherever it happens. The workflow runs with --ci.
      test: "jest --ci=false",
      typecheck: "tsc",
    },
    dependencies: {
      ...filterValues(devDependencies, (_, name) => name in peerDependencies),
      "cdktf-clusters": source,
    },
    devDependencies: filterValues(devDependencies, (_, name) => TOOLS.includes(name)),
  };
}
