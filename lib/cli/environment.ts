import { defaultEnvsDir, environmentFiles, skippedFileWarnings, stackNameOf, VARIABLES_FILE } from "../config/files";
import { sortedUnique } from "../core/collections";
import { InputError } from "../core/problems";
import { loadEnvironmentFiles, loadEnvironments } from "../environments/load";
import type { ListedEnvironment } from "../features/cluster/listing";
import { platformNamed, type Environment, type PlatformName } from "../platforms";
import { Setting } from "../spec/setting";
import { appFailure, runQuietly } from "./app";
import { withScratch } from "./files";

/** Lists the variables files, or returns why there are none. A project that has all its environments in code needs none. */
function filesIn(dir: string): { files: string[]; lack?: InputError } {
  try {
    return { files: environmentFiles(dir) };
  } catch (error) {
    if (error instanceof InputError) return { files: [], lack: error };
    throw error;
  }
}

function resolved(listed: ListedEnvironment): Environment {
  const variables = new Setting(listed.variables as Record<string, unknown>);
  return {
    ...listed,
    spec: platformNamed(listed.platform as PlatformName).resolve(variables, listed.name),
  } as Environment;
}

/** Runs the project's app for the environments that it builds. `failure` has what it printed, if it failed. */
function environmentsOfApp(envsDir: string, names: string[]): { environments: Environment[]; failure?: string[] } {
  return withScratch((scratch) => {
    const run = runQuietly(envsDir, names, scratch);
    if (!run || run.status === 0) return { environments: run?.environments.map(resolved) ?? [] };
    return { environments: [], failure: [appFailure(run, "its environments")] };
  });
}

/**
 * Loads an environment by name or path. For a file, no other environment is read, so their errors block no command. Any
 * other name is looked for among the environments that the project's app builds.
 */
export async function loadEnvironment(env: string, dir = defaultEnvsDir()): Promise<Environment> {
  const { files, lack } = VARIABLES_FILE.test(env) ? { files: [], lack: undefined } : filesIn(dir);
  const named = VARIABLES_FILE.test(env) ? [env] : files.filter((file) => stackNameOf(file) === env);
  if (named.length > 0) return (await loadEnvironmentFiles(named))[0] as Environment;

  const { environments, failure = [] } = environmentsOfApp(dir, [env]);
  const found = environments.find(({ name }) => name === env);
  if (found) return found;
  const names = sortedUnique([...files.map(stackNameOf), ...environments.map(({ name }) => name)]);
  if (lack && names.length === 0) throw new InputError([...lack.lines, ...failure]);
  throw new InputError([
    `${dir}: has no environment "${env}"; use one of ${names.join(", ")}`,
    ...(lack ? [] : skippedFileWarnings(dir)),
    ...failure,
  ]);
}

/** Loads every variables file, and every other environment that the project's app builds. */
export async function loadAllEnvironments(dir = defaultEnvsDir()): Promise<Environment[]> {
  const { lack } = filesIn(dir);
  const ofFiles = lack ? [] : await loadEnvironments(dir);
  const { environments, failure } = environmentsOfApp(dir, []);
  if (failure) throw new InputError(failure);
  if (lack && environments.length === 0) throw lack;
  return [...ofFiles, ...environments.filter(({ name }) => !ofFiles.some((other) => other.name === name))];
}
