import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { compareNames } from "../core/collections";
import { InputError } from "../core/problems";

export const VARIABLES_FILE = /\.tfvars(\.json)?$/;

/** Returns the stack name for a variables file, which is the file's name without its extension. */
export function stackNameOf(file: string): string {
  return basename(file).replace(VARIABLES_FILE, "");
}

/** Lists the variables files in a folder. Hidden files, such as editors' lock files, are skipped. */
export function environmentFiles(dir: string): string[] {
  let names: string[];
  try {
    names = readdirSync(dir).filter((name) => VARIABLES_FILE.test(name) && !name.startsWith("."));
  } catch (error) {
    throw new InputError([
      `${dir}: cannot be listed (${(error as NodeJS.ErrnoException).code}); make it, or set ENVS_DIR`,
    ]);
  }
  if (names.length === 0) throw new InputError([`${dir}: holds no .tfvars or .tfvars.json file; add one`]);
  return names.sort(compareNames).map((name) => join(dir, name));
}

export function defaultEnvsDir(): string {
  return process.env.ENVS_DIR || "envs";
}
