/** The lists in released/ only ever grow, by a folder for each format. No snapshot update touches them. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { RELEASED, releasedSurface, surfaceOf } from "./support/released";

test.each(readdirSync(RELEASED))(
  "every address, output, variable, import and flag of format %s is still there",
  async (format) => {
    const today = new Set(await surfaceOf(join(__dirname, ".."), join(RELEASED, format, "envs")));
    expect(releasedSurface(format).filter((line) => !today.has(line))).toEqual([]);
  },
  60_000,
);
