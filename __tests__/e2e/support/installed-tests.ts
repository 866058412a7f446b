import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../../support/folders";
import { INSTALLED } from "./installed";

const isReady = existsSync(INSTALLED) || process.env.CI;
if (!isReady) process.stderr.write("Skipping the package's tests: run `npm run test:install` first\n");

export const describeInstalled = isReady ? describe : describe.skip;

/** A copy of an installed project, which a test may change. Its packages stay where they are. */
export function copyOf(project: string) {
  const dir = folderWith();
  cpSync(project, dir, {
    recursive: true,
    filter: (path) => !/(node_modules|cdktf\.out|by-cdktf|own\.ts|__snapshots__)$/.test(path),
  });
  symlinkSync(join(project, "node_modules"), join(dir, "node_modules"));
  return dir;
}
