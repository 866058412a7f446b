import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { InputError } from "../core/problems";

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Lists the files at any depth under a folder of `root`, as paths relative to `root`. */
export function filesUnder(root: string, folder: string): string[] {
  if (!isFolder(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((file) => join(folder, file))
    .filter((file) => statSync(join(root, file)).isFile());
}

/** Reads a project's JSON file, which may begin with a byte order mark. A missing file has no settings. */
export function readSettings<Settings extends object>(file: string): Partial<Settings> {
  try {
    return existsSync(file) ? { ...(JSON.parse(readFileSync(file, "utf8").trimStart()) as Settings) } : {};
  } catch (error) {
    throw new InputError([`${file}: ${(error as Error).message}`]);
  }
}

export function notWritten(dir: string, cause: unknown): InputError {
  return new InputError([`${dir}: cannot be written (${(cause as Error).message}); nothing was changed`]);
}

/** Syncs `files` from `fresh` to `out`. All are copied before any is replaced, so a failed copy changes nothing. */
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

/** Runs `work` with an empty folder, which is removed afterwards. */
export function withScratch<T>(work: (dir: string) => T): T {
  const dir = mkdtempSync(join(tmpdir(), "clusters-"));
  try {
    return work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Writes files of text into a folder, all or none, and removes those in `stale`. */
export function writeFiles(out: string, texts: Readonly<Record<string, string>>, stale: readonly string[] = []): void {
  withScratch((fresh) => {
    for (const [file, text] of Object.entries(texts)) writeFileSync(join(fresh, file), text);
    replaceFiles(fresh, out, [...new Set([...Object.keys(texts), ...stale])]);
  });
}
