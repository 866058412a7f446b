import { fstatSync, writeFileSync } from "node:fs";

const STANDARD_OUTPUT = 1;

/** Prints a document. A file is written directly, because `process.stdout` silently truncates it on a full disk. */
export function print(text: string): void {
  if (fstatSync(STANDARD_OUTPUT).isFile()) writeFileSync(STANDARD_OUTPUT, text);
  else process.stdout.write(text);
}
