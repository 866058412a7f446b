/** `npm run bench:scaling [-- AUTOSCALER] [--seed N] [--jobs N] [--plot FILE]`. docs/headroom.md has the method. */
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { AUTOSCALERS } from "../../../lib/modules/pools/pool";
import { installGoPrograms } from "../rig/go-programs";
import { assertCanIsolate, isIsolated, isolate } from "../rig/isolation";
import { findProgram } from "../rig/programs";
import { installTools } from "../rig/tools";
import { BOOT_SECONDS, replay, type Result, type Run } from "./replay";
import { plot, table } from "./report";

const USAGE = `Usage: npm run bench:scaling -- [${AUTOSCALERS.join("|")}] [--seed N] [--jobs N] [--plot FILE]`;

/** Runs this file again in a namespace of its own. */
async function isolated(run: Run) {
  let [output, result] = ["", ""];
  const code = await isolate({
    command: (dir) => [process.execPath, "--require", "tsx/cjs", __filename, JSON.stringify(run), join(dir, "result")],
    onOutput: (text) => (output += text),
    onExit: (dir) => (result = readFileSync(join(dir, "result"), { encoding: "utf8", flag: "a+" })),
  });
  if (code !== 0) throw new Error(`The run under ${run.autoscaler} failed:\n${output}`);
  return JSON.parse(result) as Result;
}

async function main() {
  if (isIsolated()) return writeFileSync(process.argv[3]!, JSON.stringify(await replay(JSON.parse(process.argv[2]!))));
  const { values, positionals } = parseArgs({
    options: {
      seed: { type: "string", default: "1" },
      jobs: { type: "string", default: "2" },
      plot: { type: "string" },
    },
    allowPositionals: true,
  });
  const chosen = AUTOSCALERS.filter((name) => positionals.every((wanted) => wanted === name));
  if (chosen.length === 0 || ![values.seed, values.jobs].every((text) => /^[1-9]\d*$/.test(text)))
    throw new Error(USAGE);
  const programs = [...chosen, "cluster-proportional-autoscaler"];
  if (!process.env.CHARTS_DIR || !programs.every(findProgram)) {
    throw new Error(
      `This needs the charts in CHARTS_DIR, and ${programs.join(", ")} in PROGRAMS_DIR; see docs/testing.md.`,
    );
  }
  assertCanIsolate();
  installTools();
  installGoPrograms(["aws-cloud-controller-manager"]);

  const seed = Number(values.seed);
  const runs = [true, false].flatMap((threshold) => chosen.map((autoscaler) => ({ autoscaler, threshold, seed })));
  const jobs = Math.min(Number(values.jobs), runs.length);
  console.log(
    `Seed ${seed}, ${BOOT_SECONDS} s to boot, ${jobs} at a time on ${cpus().length} cores of ${cpus()[0]!.model}.`,
  );
  console.log("Each run takes about 15 minutes.\n");
  const results: Result[] = [];
  while (runs.length > 0) results.push(...(await Promise.all(runs.splice(0, jobs).map(isolated))));
  console.log(table(results));
  if (values.plot) writeFileSync(resolve(process.env.INIT_CWD ?? ".", values.plot), plot(results));
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
