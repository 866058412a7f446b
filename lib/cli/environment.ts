import { defaultEnvsDir, environmentFiles, skippedFileWarnings, stackNameOf, VARIABLES_FILE } from "../config/files";
import { InputError } from "../core/problems";
import { loadEnvironmentFiles } from "../environments/load";
import type { Environment } from "../platforms";

function filesOf(env: string, dir: string): string[] {
  if (VARIABLES_FILE.test(env)) return [env];
  const files = environmentFiles(dir);
  const named = files.filter((file) => stackNameOf(file) === env);
  if (named.length > 0) return named;
  throw new InputError([
    `${dir}: has no environment "${env}"; use one of ${files.map(stackNameOf).join(", ")}`,
    ...skippedFileWarnings(dir),
  ]);
}

/** Loads an environment by name or path. Other environments are not read, so their errors block no command. */
export async function loadEnvironment(env: string, dir = defaultEnvsDir()): Promise<Environment> {
  const [environment] = await loadEnvironmentFiles(filesOf(env, dir));
  return environment as Environment;
}
