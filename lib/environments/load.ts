import { readLayers } from "../config/extends";
import { defaultEnvsDir, environmentFiles, skippedFileWarnings, stackNameOf } from "../config/files";
import { applyOverrides, isSelected, requestedSelection, type Selection } from "../config/overrides";
import { Claims, stackClaim } from "../core/claims";
import { STACK_NAME } from "../core/names";
import { InputError } from "../core/problems";
import type { Environment } from "../platforms";
import { validate, type Validation } from "./validate";

async function validateFile(file: string, selection: Selection): Promise<Validation> {
  const name = stackNameOf(file);
  const overrides = isSelected(name, selection) ? selection.overrides : [];
  const validation = validate(name, file, applyOverrides(await readLayers(file), overrides));
  const claims = [stackClaim("the file's name", name), ...validation.claims];
  const environment = validation.environment && { ...validation.environment, file };
  if (STACK_NAME.test(name)) return { ...validation, environment, claims };
  const badName = `${file}: the file's name is the stack's; rename it, using letters, digits, hyphens, underscores and dots`;
  return { errors: [badName, ...validation.errors], claims };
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
  const selected = files.map((file) => isSelected(stackNameOf(file), selection));
  const claims = new Claims();
  const errors = [
    ...validations.flatMap(({ errors }, index) => (selected[index] ? errors : [])),
    ...files.flatMap((file, index) => claims.add(file, validations[index]?.claims ?? [])),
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
