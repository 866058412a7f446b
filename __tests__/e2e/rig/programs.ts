/** The programs that no package manager installs by name. docs/testing.md lists them, with their versions. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { installedGoProgram, type GoProgram } from "./go-programs";

/** The path of a program in PROGRAMS_DIR, if it is there. */
export function findProgram(name: string) {
  const path = process.env.PROGRAMS_DIR && join(process.env.PROGRAMS_DIR, name);
  return path && existsSync(path) ? path : undefined;
}

/** `describe` for tests that need these programs, and the real charts if `charts` is set. Without them they are skipped. */
export function describeWith(
  needs: { programs?: string[]; goPrograms?: GoProgram[]; charts?: boolean },
  name: string,
  body: () => void,
) {
  const missing = [
    ...(needs.programs ?? []).filter((program) => !findProgram(program)).map((program) => `${program} in PROGRAMS_DIR`),
    ...(needs.goPrograms ?? [])
      .filter((program) => !installedGoProgram(program))
      .map((program) => `${program}, which test:e2e:full installs`),
    ...(needs.charts && !process.env.CHARTS_DIR ? ["the charts in CHARTS_DIR"] : []),
  ];
  if (missing.length === 0) return describe(name, body);
  process.stderr.write(`Skipping "${name}": it needs ${missing.join(" and ")}; see docs/testing.md\n`);
  return test.skip(name, () => undefined);
}
