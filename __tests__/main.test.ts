import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clone, contentsOf, exec, ROOT } from "./support/cli";

const APP = JSON.parse(readFileSync(join(ROOT, "cdktf.json"), "utf8")).app;

const runApp = (cwd: string, env = {}) => exec("sh", ["-c", APP], cwd, env);
const output = (dir: string) => contentsOf(join(dir, "cdktf.out"));

let one: string;
let before: Record<string, string>;
beforeAll(async () => {
  one = clone("one");
  expect((await runApp(one)).code).toBe(0);
  before = output(one);
}, 300_000);

test("another clone, run by tsx with none of our tuning, gives the same bytes", async () => {
  const two = clone("another name/deeper");
  const elsewhere = { TZ: "Asia/Tokyo", LC_ALL: "tr_TR.UTF-8", AWS_REGION: "us-east-1" };
  await exec(process.execPath, ["--require", "tsx/cjs", "main.ts"], two, elsewhere);
  expect(Object.keys(before)).toEqual(
    expect.arrayContaining(["stacks/aws/cdk.tf.json", "stacks/af-south-1/cdk.tf.json"]),
  );
  expect(output(two)).toEqual(before);
}, 300_000);

test("an edit to lib/ takes effect at once, even one that keeps the file's size and time", async () => {
  expect(readdirSync(join(one, "node_modules/.cache/cdktf-clusters"))).toHaveLength(1);
  const file = join(one, "lib/terraform/pins.ts");
  const { atime, mtime } = statSync(file);
  writeFileSync(file, readFileSync(file, "utf8").replace("Put the old value back", "Put the OLD value back"));
  utimesSync(file, atime, mtime);
  await runApp(one);
  expect(output(one)["stacks/aws/cdk.tf.json"]).toContain("Put the OLD value back");
  expect(JSON.stringify(output(one)).replaceAll("the OLD value", "the old value")).toBe(JSON.stringify(before));
}, 300_000);

test("a bad file changes no output", async () => {
  const earlier = output(one);
  const aws = join(one, "envs/aws.tfvars");
  writeFileSync(aws, readFileSync(aws, "utf8").replace("max_size       = 5", "max_size = 6"));
  writeFileSync(join(one, "envs/zz.tfvars"), 'cluster_name = "x\n');
  const failure = await runApp(one);
  expect(failure.code).toBe(1);
  expect(failure.stderr).toMatch(/^error: envs\/zz.tfvars: line 1: [^\n]+\n$/);
  expect(output(one)).toEqual(earlier);
}, 300_000);

test("npx clusters, the command that messages print, runs in a clone", async () => {
  const { stdout } = await exec("npx", ["--offline", "clusters", "describe", "aws"], ROOT, {
    npm_config_cache: join(one, "npm-cache"),
  });
  expect(stdout).toContain("## Cluster `demo-aws`");
}, 300_000);
