import { readLayers } from "../config/extends";
import { defaultEnvsDir, environmentFiles, skippedFileWarnings, stackNameOf } from "../config/files";
import { applyOverrides, requestedSelection, type Selection } from "../config/overrides";
import { InputError } from "../core/problems";
import type { Environment } from "../platforms";
import type { Claim } from "../spec/environment";
import { validate, type Validation } from "./validate";

function isSelected(file: string, { names }: Selection): boolean {
  return names.length === 0 || names.includes(stackNameOf(file));
}

async function validateFile(file: string, selection: Selection): Promise<Validation> {
  const name = stackNameOf(file);
  const overrides = isSelected(file, selection) ? selection.overrides : [];
  const validation = validate(name, file, applyOverrides(await readLayers(file), overrides));
  // The name is lowercased, because folders that differ only in case are the same folder on macOS and Windows.
  const claims = [{ variable: "the file's name", what: `the stack ${name.toLowerCase()}` }, ...validation.claims];
  if (/^\w[\w.-]*$/.test(name)) return { ...validation, claims };
  const badName = `${file}: the file's name is the stack's; rename it, using letters, digits, hyphens, underscores and dots`;
  return { errors: [badName, ...validation.errors], claims };
}

function areApart(a: Claim, b: Claim): boolean {
  return Object.entries(a.within ?? {}).some(([key, value]) => value && b.within?.[key] && b.within[key] !== value);
}

function collisions(files: readonly string[], validations: readonly Validation[]): string[] {
  const holders = new Map<string, { file: string; claim: Claim }[]>();
  return files.flatMap((file, index) =>
    (validations[index]?.claims ?? []).flatMap((claim) => {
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
 * Reads and validates variables files, and throws an `InputError` that lists every problem. `selection` defaults to
 * what `clusters synth` requests. Unselected files are still checked for collisions, but their own errors stop nothing.
 */
export async function loadEnvironmentFiles(
  files: readonly string[],
  selection: Selection = requestedSelection(),
): Promise<Environment[]> {
  const validations = await Promise.all(files.map((file) => validateFile(file, selection)));
  const selected = files.map((file) => isSelected(file, selection));
  const errors = [
    ...validations.flatMap(({ errors }, index) => (selected[index] ? errors : [])),
    ...collisions(files, validations),
  ];
  if (errors.length > 0) throw new InputError(errors);
  const unchecked = files
    .filter((_, index) => !validations[index]?.environment)
    .map((file) => `${file}: has errors, so it was not checked for collisions; synthesize it to see them`);
  return validations.flatMap(({ environment }, index) =>
    environment ? { ...environment, warnings: selected[index] ? [...environment.warnings, ...unchecked] : [] } : [],
  );
}

/** Loads every variables file in `dir`, which defaults to `ENVS_DIR` and then to `envs`. */
export async function loadEnvironments(
  dir: string = defaultEnvsDir(),
  selection: Selection = requestedSelection(),
): Promise<Environment[]> {
  const environments = await loadEnvironmentFiles(environmentFiles(dir), selection);
  const skipped = skippedFileWarnings(dir);
  return environments.map((environment) => ({ ...environment, warnings: [...environment.warnings, ...skipped] }));
}
