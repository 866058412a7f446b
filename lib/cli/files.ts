import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../core/problems";

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The files at any depth under a folder of `root`, by their paths from `root`. */
export function filesUnder(root: string, folder: string): string[] {
  if (!isFolder(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((file) => join(folder, file))
    .filter((file) => statSync(join(root, file)).isFile());
}

export function notWritten(dir: string, cause: unknown): InputError {
  return new InputError([`${dir}: cannot be written (${(cause as Error).message}); nothing was changed`]);
}

/** Makes `files` in `out` what they are in `fresh`. All are copied before any is replaced, so a failure changes none. */
export function replaceFiles(fresh: string, out: string, files: readonly string[]): void {
  const written = files.filter((file) => existsSync(join(fresh, file)));
  const staged = (file: string): string => join(out, `${file}.${process.pid}.tmp`);
  const made: string[] = [];
  try {
    for (const file of written) {
      if (isFolder(join(out, file))) throw new Error(`${file} is a folder`);
      made.push(mkdirSync(dirname(staged(file)), { recursive: true }) ?? staged(file));
      copyFileSync(join(fresh, file), staged(file));
    }
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw notWritten(out, error);
  }
  for (const file of files) {
    if (written.includes(file)) renameSync(staged(file), join(out, file));
    else rmSync(join(out, file));
  }
}
