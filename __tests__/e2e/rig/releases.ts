/** Earlier releases of the product, from the checkout's history. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHECKOUT } from "./tools";

/** Gives a folder with that commit's files, which uses the checkout's node_modules. */
export function unpackRelease(commit: string) {
  const cwd = mkdtempSync(join(tmpdir(), "release-"));
  const archive = execFileSync("git", ["-C", CHECKOUT, "archive", commit], { maxBuffer: Infinity });
  execFileSync("tar", ["x"], { cwd, input: archive });
  symlinkSync(join(CHECKOUT, "node_modules"), join(cwd, "node_modules"));
  return cwd;
}
