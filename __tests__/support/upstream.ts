import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const MISSING = "UPSTREAM_DIR is not set; docs/testing.md says what that folder holds";

/** The folder of upstream schemas, chart values and policies, which the project does not ship. */
export const upstreamDir = () => (process.env.UPSTREAM_DIR ? resolve(process.env.UPSTREAM_DIR) : undefined);

export function readUpstream(path: string) {
  const dir = upstreamDir();
  if (!dir) throw new Error(MISSING);
  return readFileSync(join(dir, path), "utf8");
}

/** `describe` for tests that need the upstream folder. Without it they are skipped, or fail under CI. */
export function describeUpstream(name: string, body: () => void) {
  if (upstreamDir()) return describe(name, body);
  if (process.env.CI) return test(name, () => Promise.reject(new Error(MISSING)));
  process.stderr.write(`Skipping "${name}": ${MISSING}\n`);
  return test.skip(name, () => undefined);
}
