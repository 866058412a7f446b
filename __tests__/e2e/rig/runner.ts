/** `npm run test:e2e [-- PATTERN...]`: one jest process per test file, each in a namespace, several side by side. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ESSENTIAL_GO_PROGRAMS, installGoPrograms } from "./go-programs";
import { assertCanIsolate, isolate } from "./isolation";
import { CHECKOUT, installNewerNode, installTools } from "./tools";

const E2E = join(CHECKOUT, "__tests__/e2e");

/** These files start first, as a run would otherwise end with one of them running alone. */
const LONGEST = /(release-aws|production|upgrade|upgrade-killed|operations|random-edits-on-aws|guards-on-tofu-aws)\./;

function selectFiles(patterns: string[], full: boolean) {
  const all = readdirSync(E2E, { recursive: true, encoding: "utf8" })
    .filter((file) => /^(full\/)?[^/]+\.test\.ts$/.test(file))
    .sort((a, b) => Number(LONGEST.test(b)) - Number(LONGEST.test(a)) || a.localeCompare(b));
  if (patterns.length === 0) return all.filter((file) => full || !file.startsWith("full/"));
  return all.filter((file) => patterns.some((pattern) => new RegExp(pattern).test(`__tests__/e2e/${file}`)));
}

const total = { passed: 0, failed: 0, skipped: 0 };

/** Output is held back until the file ends, unless it runs alone. */
async function runFile(file: string, alone: boolean) {
  // A test that fails before it stops its rig must not hang the run. The namespace ends what is left.
  const jest = [
    process.execPath,
    require.resolve("jest/bin/jest"),
    "--config",
    "jest.e2e.config.js",
    "--runInBand",
    "--forceExit",
  ];
  const started = Date.now();
  let output = "";
  let report = { numPassedTests: 0, numFailedTests: 0, numPendingTests: 0 };
  console.log(`Started ${file}`);
  const code = await isolate({
    command: (dir) => [...jest, "--json", `--outputFile=${dir}/report.json`, "--runTestsByPath", join(E2E, file)],
    onOutput: (text) => (alone ? process.stdout.write(text) : (output += text)),
    onExit: (dir) => {
      if (existsSync(`${dir}/report.json`)) report = JSON.parse(readFileSync(`${dir}/report.json`, "utf8"));
    },
  });
  total.passed += report.numPassedTests;
  total.skipped += report.numPendingTests;
  // A file that crashes or does not compile reports no failed test.
  total.failed += Math.max(report.numFailedTests, code === 0 ? 0 : 1);
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`\n=== ${file}: ${code === 0 ? "passed" : "FAILED"} in ${seconds} s\n${output}`);
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { full: { type: "boolean", default: false }, jobs: { type: "string", default: "8" } },
    allowPositionals: true,
  });
  if (!/^[1-9]\d*$/.test(values.jobs)) throw new Error("--jobs takes the number of files to run side by side.");
  const queue = selectFiles(positionals, values.full);
  if (queue.length === 0) throw new Error(`No test file matches ${positionals.join(" or ")}.`);
  assertCanIsolate();
  installTools();
  installGoPrograms(values.full || positionals.length > 0 ? undefined : ESSENTIAL_GO_PROGRAMS);
  if (queue.some((file) => file.startsWith("full/"))) installNewerNode();

  const jobs = Math.min(Number(values.jobs), queue.length);
  const worker = async () => {
    for (let file; (file = queue.shift());) await runFile(file, jobs === 1);
  };
  await Promise.all(Array.from({ length: jobs }, worker));
  console.log(`${total.passed} passed, ${total.failed} failed${total.skipped ? `, ${total.skipped} skipped` : ""}`);
  if (total.failed > 0) process.exitCode = 1;
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
