/** `npm run bench [-- RUNS]`: times the app command of cdktf.json against a script that only loads cdktf. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { environmentFiles } from "../lib/config/files";

const ROOT = join(__dirname, "..");
const RUNS = Number(process.argv[2] ?? 7);
const APP = (JSON.parse(readFileSync(join(ROOT, "cdktf.json"), "utf8")) as { app: string }).app;
const AWS = readFileSync(join(ROOT, "envs/aws.tfvars"), "utf8");

const scratch = mkdtempSync(join(tmpdir(), "clusters-bench-"));
const usageFile = join(scratch, "usage.json");
const probe = join(scratch, "probe.js");

interface Sample {
  readonly wallMs: number;
  readonly cpuMs: number;
  readonly peakMiB: number;
}

function measure(command: string, envsDir: string): Sample {
  const out = join(scratch, "out");
  rmSync(out, { recursive: true, force: true });
  const env = { ...process.env, ENVS_DIR: envsDir, CDKTF_OUTDIR: out, NODE_OPTIONS: `--require "${probe}"` };
  const started = performance.now();
  const { status, stderr } = spawnSync(command, { shell: true, cwd: ROOT, env, encoding: "utf8" });
  const wallMs = performance.now() - started;
  if (status !== 0) throw new Error(`${command} failed:\n${stderr}`);
  const usage = JSON.parse(readFileSync(usageFile, "utf8")) as NodeJS.ResourceUsage;
  return { wallMs, cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000, peakMiB: usage.maxRSS / 1024 };
}

function folderOf(texts: readonly string[]): string {
  const dir = mkdtempSync(join(scratch, "envs-"));
  texts.forEach((text, index) => writeFileSync(join(dir, `env-${index}.tfvars`), text));
  return dir;
}

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));

const copiesOfAws = (count: number): string =>
  folderOf(times(count, (index) => AWS.replace(/^(cluster_name|environment) .*/gm, `$1 = "bench-${index}"`)));

function awsWith(workers: number, pools: number): string {
  const pool = (index: number): string => `p${index} = { instance_types = ["t3.large"], min_size = 0, max_size = 2 }`;
  const sizes = `pod_cidr = "10.128.0.0/12"\nworker_count = ${workers}\nworker_pools = {\n${times(pools, pool).join("\n")}\n}`;
  return folderOf([AWS.slice(0, AWS.search(/^worker_count/m)) + sizes]);
}

function main(): void {
  const report = `require("fs").writeFileSync(${JSON.stringify(usageFile)}, JSON.stringify(process.resourceUsage()))`;
  writeFileSync(probe, `process.on("exit", () => ${report});`);
  const shipped = join(ROOT, "envs");
  const cases: [name: string, command: string, envsDir: string][] = [
    ['`require("cdktf")`', `node -e "require('cdktf')"`, ""],
    ["One environment", APP, folderOf([AWS])],
    [`The ${environmentFiles(shipped).length} shipped environments`, APP, shipped],
    ["10 environments", APP, copiesOfAws(10)],
    ["100 environments", APP, copiesOfAws(100)],
    ["500 nodes in one file", APP, awsWith(497, 0)],
    ["100 pools in one file", APP, awsWith(0, 100)],
  ];
  // The first round fills the caches of the disk and of compiled code. Taking turns spreads any other load evenly.
  const rounds = times(RUNS + 1, () => cases.map(([, command, envsDir]) => measure(command, envsDir))).slice(1);
  const median = (index: number, key: keyof Sample): number =>
    rounds.map((round) => round[index]?.[key] ?? NaN).sort((a, b) => a - b)[Math.floor(RUNS / 2)] ?? NaN;
  const cell = (index: number, key: keyof Sample, unit: string): string =>
    `${median(index, key).toFixed(0)} ${unit} (${(median(index, key) / median(0, key)).toFixed(1)}x)`;

  console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, median of ${RUNS} runs.\n`);
  console.log("| Case | Wall time | CPU time | Peak memory |\n| --- | --: | --: | --: |");
  cases.forEach(([name], index) => {
    console.log(
      `| ${name} | ${cell(index, "wallMs", "ms")} | ${cell(index, "cpuMs", "ms")} | ${cell(index, "peakMiB", "MiB")} |`,
    );
  });
}

try {
  if (Number.isInteger(RUNS) && RUNS > 0) main();
  else throw new Error("Give the number of runs, as in: npm run bench -- 3");
} finally {
  rmSync(scratch, { recursive: true });
}
