import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { notWritten } from "../files";

const FOLDER = ".clusters";

/** Returns the project's folder for a stack's credentials and snapshots. It has its own .gitignore, for any project. */
export function privateFolder(stack: string): string {
  const folder = join(FOLDER, stack);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(FOLDER, ".gitignore"), "*\n");
  } catch (error) {
    throw notWritten(folder, error);
  }
  return folder;
}

/** Returns a new file's path in a stack's private folder, with the time in its name. */
export function datedFile(stack: string, name: string, extension: string): string {
  return join(privateFolder(stack), `${name}-${new Date().toISOString().replace(/[-:.]/g, "")}.${extension}`);
}

/** Writes a file that only its owner can read. It replaces an earlier one whole, with its permissions. */
export function writePrivately(file: string, text: string): void {
  const staged = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(staged, text, { mode: 0o600 });
    renameSync(staged, file);
  } catch (error) {
    rmSync(staged, { force: true });
    throw notWritten(file, error);
  }
}

/** Returns a temporary folder that is deleted when the process ends, also by Ctrl-C. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "clusters-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  return folder;
}
