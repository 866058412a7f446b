import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { compareNames } from "../core/collections";
import { InputError } from "../core/problems";
import { judge, type Environment, type Judgement } from "./environment";
import { applyOverrides, requestedSelection, type Selection } from "./overrides";
import type { Claim } from "./platform";
import { readVariables } from "./read";

const EXTENSION = /\.tfvars(\.json)?$/;

/** A variables file's name, less its extension, is its stack's name. */
export function stackNameOf(file: string): string {
  return basename(file).replace(EXTENSION, "");
}

/** The variables files in a folder. Hidden files, such as editors' lock files, are not among them. */
export function environmentFiles(dir: string): string[] {
  let names: string[];
  try {
    names = readdirSync(dir).filter((name) => EXTENSION.test(name) && !name.startsWith("."));
  } catch (error) {
    throw new InputError([
      `${dir}: cannot be listed (${(error as NodeJS.ErrnoException).code}); make it, or set ENVS_DIR`,
    ]);
  }
  if (names.length === 0) throw new InputError([`${dir}: holds no .tfvars or .tfvars.json file; add one`]);
  return names.sort(compareNames).map((name) => join(dir, name));
}

function isSelected(file: string, { names }: Selection): boolean {
  return names.length === 0 || names.includes(stackNameOf(file));
}

async function judgeFile(file: string, selection: Selection): Promise<Judgement> {
  const name = stackNameOf(file);
  const overrides = isSelected(file, selection) ? selection.overrides : [];
  const judgement = judge(name, file, applyOverrides(await readVariables(file), overrides));
  // Folders that differ only in case are one folder on macOS and Windows.
  const claims = [{ variable: "the file's name", what: `the stack ${name.toLowerCase()}` }, ...judgement.claims];
  if (/^\w[\w.-]*$/.test(name)) return { ...judgement, claims };
  const badName = `${file}: the file's name is the stack's; rename it, using letters, digits, hyphens, underscores and dots`;
  return { errors: [badName, ...judgement.errors], claims };
}

function areApart(a: Claim, b: Claim): boolean {
  return Object.entries(a.within ?? {}).some(([key, value]) => value && b.within?.[key] && b.within[key] !== value);
}

function collisions(files: readonly string[], judgements: readonly Judgement[]): string[] {
  const holders = new Map<string, { file: string; claim: Claim }[]>();
  return files.flatMap((file, index) =>
    (judgements[index]?.claims ?? []).flatMap((claim) => {
      const earlier = holders.get(claim.what) ?? [];
      holders.set(claim.what, [...earlier, { file, claim }]);
      const rival = earlier.find((holder) => !areApart(holder.claim, claim));
      const elsewhere = claim.within ? ", or state a different account in each" : "";
      return rival
        ? `${file}: ${claim.variable}: ${rival.file} also has ${claim.what}; change one of them${elsewhere}`
        : [];
    }),
  );
}

/**
 * Reads and checks variables files. Throws an `InputError` that lists every problem of every file. `selection` defaults
 * to what `clusters synth` asks for. Files outside it are still checked for collisions, but their own faults stop nothing.
 */
export async function loadEnvironmentFiles(
  files: readonly string[],
  selection: Selection = requestedSelection(),
): Promise<Environment[]> {
  const judgements = await Promise.all(files.map((file) => judgeFile(file, selection)));
  const selected = files.map((file) => isSelected(file, selection));
  const errors = [
    ...judgements.flatMap(({ errors }, index) => (selected[index] ? errors : [])),
    ...collisions(files, judgements),
  ];
  if (errors.length > 0) throw new InputError(errors);
  const unchecked = files
    .filter((_, index) => !judgements[index]?.environment)
    .map((file) => `${file}: has errors, so it was not checked for collisions; synthesize it to see them`);
  return judgements.flatMap(({ environment }, index) =>
    environment ? { ...environment, warnings: selected[index] ? [...environment.warnings, ...unchecked] : [] } : [],
  );
}

/** The folder of variables files when none is named. */
export function defaultEnvsDir(): string {
  return process.env.ENVS_DIR || "envs";
}

/** Loads every variables file in `dir`, which defaults to `ENVS_DIR` and then to `envs`. */
export async function loadEnvironments(dir: string = defaultEnvsDir()): Promise<Environment[]> {
  return loadEnvironmentFiles(environmentFiles(dir));
}
