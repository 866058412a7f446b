import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { compareNames } from "../core/collections";
import { InputError } from "../core/problems";

export const VARIABLES_FILE = /\.tfvars(\.json)?$/;

/** Returns the stack name for a variables file, which is the file's name without its extension. */
export function stackNameOf(file: string): string {
  return basename(file).replace(VARIABLES_FILE, "");
}

/** Matches the extensions of a file that was probably meant to be a variables file. */
const NEAR_MISS = /\.(t[fv]{1,2}[_-]?vars?\b.*|vars|tf|hcl|json[c5]?|ya?ml|toml)\s*$/i;

/** Matches what is left out on purpose: editors' backups, samples, notes and a copy of the JSON Schema. */
const SET_ASIDE = /[~#]$|\.(bak|backup|old|orig|rej|save|sw.|tmp|disabled|example|sample|md|schema\.json)$/i;

/** Lists a folder. Hidden files, such as editors' lock files, and subfolders, which hold shared files, are skipped. */
function filesIn(dir: string): string[] {
  try {
    const entries = readdirSync(dir, { withFileTypes: true });
    const names = entries
      .filter((entry) => !entry.isDirectory() && !entry.name.startsWith("."))
      .map(({ name }) => name);
    return names.sort(compareNames).map((name) => join(dir, name));
  } catch (error) {
    throw new InputError([
      `${dir}: cannot be listed (${(error as NodeJS.ErrnoException).code}); make it, or set ENVS_DIR`,
    ]);
  }
}

/** Returns a warning for each file in a folder that is no environment only because of its extension. */
export function skippedFileWarnings(dir: string): string[] {
  return filesIn(dir)
    .filter((file) => !VARIABLES_FILE.test(file) && NEAR_MISS.test(basename(file)) && !SET_ASIDE.test(file))
    .map((file) => `${file}: skipped, as its name does not end in .tfvars or .tfvars.json; rename it, or move it out`);
}

/** Lists the variables files in a folder. */
export function environmentFiles(dir: string): string[] {
  const files = filesIn(dir).filter((file) => VARIABLES_FILE.test(file));
  if (files.length > 0) return files;
  throw new InputError([`${dir}: holds no .tfvars or .tfvars.json file; add one`, ...skippedFileWarnings(dir)]);
}

export function defaultEnvsDir(): string {
  return process.env.ENVS_DIR || "envs";
}
