import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { folderWith } from "./support/folders";

const ROOT = join(__dirname, "..");
const APP = JSON.parse(readFileSync(join(ROOT, "cdktf.json"), "utf8")).app;

/** A copy of the project in a folder of its own. */
function clone(name: string) {
  const dir = join(folderWith(), name);
  for (const part of ["cdktf.json", "package.json", "tsconfig.json", "main.ts", "lib", "envs"]) {
    cpSync(join(ROOT, part), join(dir, part), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
  return dir;
}

const runApp = (cwd: string, env = {}) =>
  promisify(execFile)("sh", ["-c", APP], { cwd, env: { ...process.env, ENVS_DIR: "", ...env } });

function output(dir: string) {
  const out = join(dir, "cdktf.out");
  const files = readdirSync(out, { recursive: true, encoding: "utf8" }).filter((file) =>
    statSync(join(out, file)).isFile(),
  );
  return Object.fromEntries(files.sort().map((file) => [file, readFileSync(join(out, file), "utf8")]));
}

test("two clones give the same bytes, and a bad file changes none of them", async () => {
  const [one, two] = [clone("one"), clone("another name/deeper")];
  await Promise.all([runApp(one), runApp(two, { TZ: "Asia/Tokyo", LC_ALL: "tr_TR.UTF-8", AWS_REGION: "us-east-1" })]);
  const before = output(one);
  expect(Object.keys(before)).toEqual(
    expect.arrayContaining(["stacks/aws/cdk.tf.json", "stacks/af-south-1/cdk.tf.json"]),
  );
  expect(output(two)).toEqual(before);

  const aws = join(one, "envs/aws.tfvars");
  writeFileSync(aws, readFileSync(aws, "utf8").replace("max_size       = 5", "max_size = 6"));
  writeFileSync(join(one, "envs/zz.tfvars"), 'cluster_name = "x\n');
  const failure = await runApp(one).catch((error) => error);
  expect(failure.code).toBe(1);
  expect(failure.stderr).toMatch(/^error: envs\/zz.tfvars: line 1: [^\n]+\n$/);
  expect(output(one)).toEqual(before);
}, 120_000);
