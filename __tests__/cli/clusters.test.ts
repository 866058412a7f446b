import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { instance, plan } from "./review/plans";

const dir = mkdtempSync(join(tmpdir(), "clusters-"));
afterAll(() => rmSync(dir, { recursive: true }));

function clusters(args: string[], input?: string | Buffer, nodeArgs: string[] = []) {
  const command = [...nodeArgs, "loader/clusters.js", ...args];
  return spawnSync(process.execPath, command, { cwd: join(__dirname, "../.."), input, encoding: "utf8" });
}

function file(name: string, text: string) {
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

const outage = JSON.stringify(plan([instance("cp-01", "delete")]));

test("review exits 0 on a harmless plan in a file", () => {
  const { status, stdout } = clusters([
    "review",
    file("plan.json", JSON.stringify(plan([instance("wn-01", "create")]))),
  ]);
  expect(stdout).toContain("Worker `wn-01` is added.");
  expect(status).toBe(0);
});

test.each(["utf8", "utf16le"] as const)("review exits 2 on an outage, read from standard input as %s", (encoding) => {
  const { status, stdout } = clusters(["review", "-"], Buffer.from(`\ufeff${outage}`, encoding));
  expect(stdout).toMatch(/^## Cluster review: loss and outage\n/);
  expect(status).toBe(2);
});

test.each([
  ["is a binary plan file", "PK\x03\x04"],
  ["is empty", ""],
  ["is cut short", '{"resource_changes": [{"user_data": SECRET'],
  ["is the log that", '{"@level":"info"}\n{"@level":"info"}\n'],
  ["is not JSON", "Terraform will perform SECRET"],
])("review says that its input %s, without quoting it", (words, input) => {
  const { status, stdout, stderr } = clusters(["review", "-"], input);
  expect(stderr).toMatch(new RegExp(`^error: standard input: ${words}.*terraform show -json.*\n$`));
  expect(stderr).not.toContain("SECRET");
  expect([status, stdout]).toEqual([1, ""]);
});

test.each([
  [[], "Usage: clusters"],
  [["reveiw"], "Did you mean review?"],
  [["review", "absent.json"], "absent.json: cannot be read (ENOENT)"],
  [["sweep", "broken", "--timeout", "soon"], "whole number of seconds"],
  [["sweep", "absent", "--envs", dir], 'has no environment "absent"; use one of broken'],
  [["sweep", "broken", "--envs", dir], "broken.tfvars: cluster_name"],
  [["sweep", "envs/metal.tfvars"], "envs/metal.tfvars: has no region"],
])("%j exits 1 with a message", (args, words) => {
  file("broken.tfvars", 'environment = "dev"\n');
  const { status, stderr } = clusters(args);
  expect(stderr).toContain(words);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(status).toBe(1);
});

test("a subcommand's libraries are loaded only when it runs", () => {
  const probe = file("probe.js", 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));');
  const { stdout, stderr } = clusters(["--help"], undefined, ["--require", probe]);
  expect(stdout).toMatch(/review[^]*sweep/);
  expect(stderr).toContain("node_modules/commander");
  expect(stderr).not.toMatch(/node_modules\/(@aws-sdk|@cdktf|cdktf|zod)\//);
});
