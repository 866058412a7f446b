import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FIRST_RELEASE, RELEASED, releasedSurface, surfaceOf } from "../support/released";
import { unpackRelease } from "./rig/releases";

const filesIn = (dir: string) => readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "utf8")]);

test("the record of the first release is what its commit holds", async () => {
  const code = unpackRelease(FIRST_RELEASE);
  expect(filesIn(join(RELEASED, "1/envs"))).toEqual(filesIn(join(code, "envs")));
  expect(releasedSurface("1")).toEqual(await surfaceOf(code, join(code, "envs")));
});
