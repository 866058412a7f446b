import { fstatSync, writeFileSync } from "node:fs";

const STANDARD_OUTPUT = 1;

/** Prints a document. Into a file, Node's own stream would silently drop the part that does not fit on the disk. */
export function print(text: string): void {
  if (fstatSync(STANDARD_OUTPUT).isFile()) writeFileSync(STANDARD_OUTPUT, text);
  else process.stdout.write(text);
}
