import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { environmentFiles } from "../../lib/config/files";
import { contentsOf } from "./cli";
import { ENVS } from "./variables";

export const GOLDEN = join(__dirname, "../golden");

/** The variables file of each scenario: the shipped ones, and those that only the tests have. */
export const SCENARIOS = [ENVS, join(GOLDEN, "envs")].flatMap((dir) => environmentFiles(dir));

/** Compares files with those in a folder. Under `jest -u` the folder is first made to hold exactly them. */
export function expectGolden(folder: string, files: Record<string, string>) {
  if ((expect.getState().snapshotState as any)._updateSnapshot === "all") {
    rmSync(folder, { recursive: true, force: true });
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  }
  const golden = contentsOf(folder);
  expect(Object.keys(files).sort()).toEqual(Object.keys(golden));
  for (const [name, text] of Object.entries(files)) expect(text).toBe(golden[name]);
}
