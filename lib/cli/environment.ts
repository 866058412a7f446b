import type { Environment } from "../config/environment";
import { defaultEnvsDir, environmentFiles, loadEnvironmentFiles, stackNameOf } from "../config/load";
import { InputError } from "../core/problems";

function filesOf(env: string, dir: string): string[] {
  if (/\.tfvars(\.json)?$/.test(env)) return [env];
  const files = environmentFiles(dir);
  const named = files.filter((file) => stackNameOf(file) === env);
  if (named.length > 0) return named;
  throw new InputError([`${dir}: has no environment "${env}"; use one of ${files.map(stackNameOf).join(", ")}`]);
}

/** By name or by path. Only this environment's file is read, so that a fault in another holds up no command. */
export async function loadEnvironment(env: string, dir = defaultEnvsDir()): Promise<Environment> {
  const [environment] = await loadEnvironmentFiles(filesOf(env, dir));
  return environment as Environment;
}
