import { Command } from "commander";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addSynth } from "../../lib/cli/synth/command";
import { InputError } from "../../lib/core/problems";
import { clusters, contentsOf, ROOT } from "../support/cli";
import { folderWith } from "../support/folders";
import { Template } from "../support/template";
import { AWS, errors } from "../support/variables";

const file = (name: string, more = {}) => JSON.stringify({ ...AWS, cluster_name: name, environment: name, ...more });

/** Two environments and no app, so that synth runs in this process. */
function project(more: Record<string, string> = {}) {
  const dir = folderWith({ "envs/a.tfvars.json": file("a"), "envs/b.tfvars.json": file("b"), ...more });
  const out = join(dir, "out");
  const synth = async (...args: string[]) => {
    let printed = "";
    const print = (text: unknown) => Boolean((printed += `${text}\n`));
    const spies = [
      jest.spyOn(console, "log").mockImplementation(print),
      jest.spyOn(console, "error").mockImplementation(print),
      jest.spyOn(process.stdout, "write").mockImplementation(print),
    ];
    const [program, cwd] = [new Command().exitOverride(), process.cwd()];
    addSynth(program);
    process.chdir(dir);
    try {
      await program.parseAsync(["synth", "--out", "out", ...args], { from: "user" });
      return { printed };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { printed, error: error.message };
    } finally {
      process.chdir(cwd);
      spies.forEach((spy) => spy.mockRestore());
    }
  };
  const stack = (name: string) => new Template(JSON.parse(contentsOf(out)[`stacks/${name}/cdk.tf.json`]!));
  const write = (name: string, text: string) => writeFileSync(join(dir, name), text);
  return { dir, out, synth, stack, write };
}

const nodesOf = (stack: Template) => stack.only("aws_instance").for_each;

test("only the named stack is written, and the manifest keeps the others", async () => {
  const { out, synth, stack, write } = project();
  await synth("b");
  const before = contentsOf(out);
  expect(Object.keys(before)).toEqual(["manifest.json", "stacks/b/cdk.tf.json"]);
  write("envs/b.tfvars.json", file("b", { worker_count: 1 }));
  expect(await synth("envs/a.tfvars.json", "--var", "worker_count=0")).toEqual({ printed: "Wrote out/stacks/a\n" });
  expect(Object.keys(nodesOf(stack("a")))).toEqual(["cp-01", "cp-02", "cp-03"]);
  expect(contentsOf(out)["stacks/b/cdk.tf.json"]).toBe(before["stacks/b/cdk.tf.json"]);
  expect(Object.keys(JSON.parse(contentsOf(out)["manifest.json"]!).stacks)).toEqual(["a", "b"]);
});

test.each([
  [["--var", "worker_count=1", "--var-file", "more.tfvars"], 2],
  [["-var-file=more.tfvars", "-var", "worker_count=1"], 1],
  [["-var=worker_count=1", "-var-file", "more.tfvars", "--var=worker_count=4"], 4],
])("of %j the last wins", async (args, workers) => {
  const { synth, stack } = project({ "more.tfvars": 'worker_count = 2\nworker_instance_type = "m6i.large"' });
  await synth(...args, "a");
  expect(Object.keys(nodesOf(stack("a")))).toHaveLength(3 + workers);
  expect(nodesOf(stack("a"))["wn-01"].instance_type).toBe("m6i.large");
});

test("text is taken as it stands, and a map is HCL that replaces the file's", async () => {
  const { synth, stack } = project({ "envs/a.tfvars.json": file("a", { tags: { Old: "x" } }) });
  await synth("a", "--var", "project=x=1 y", "--var", 'tags={ New = "y" }');
  const { tags } = stack("a").only("aws_vpc");
  expect([tags.Project, tags.New, tags.Old]).toEqual(["x=1 y", "y", undefined]);
});

test.each([
  [["c"], 'there is no stack "c"; use one of a, b'],
  [["c", "--var", "worker_count=1"], 'there is no environment "c"'],
  [["other/a.tfvars"], "add --envs other"],
  [["a", "--var", "worker_count"], "--var: write NAME=VALUE"],
  [["a", "--var", "worker_count=many"], 'envs/a.tfvars.json with --var: worker_count = "many"'],
  [["a", "--var", "worker_cuont=1"], "did you mean worker_count?"],
  [["a", "--var", "availability_zones=[eu-west-1a]"], "in quotes for the shell"],
  [["a", "--var", "api_token=hunter2"], "--var: api_token: looks like a secret"],
  [["a", "--var-file", "absent.tfvars"], "absent.tfvars: ENOENT"],
  [["a", "--var", "cluster_name=b"], "also has the AWS names that begin with b"],
  [["a", "--out", "envs/a.tfvars.json"], "is a file; name a folder"],
])("%j is refused, and changes nothing", async (args, words) => {
  const { dir, synth } = project({ "out/stacks/a/cdk.tf.json": "{}" });
  const before = contentsOf(dir);
  const { error } = await synth(...args);
  expect(error).toContain(words);
  expect(error).not.toContain("hunter2");
  expect(contentsOf(dir)).toEqual(before);
});

test("a stack that cannot be written leaves the others as they were", async () => {
  const { out, synth } = project({ "out/stacks/a/cdk.tf.json": "{}", "out/stacks/b": "in the way" });
  const before = contentsOf(out);
  expect((await synth()).error).toContain("nothing was changed");
  expect(contentsOf(out)).toEqual(before);
});

test("a broken file stops only a synth that includes it", async () => {
  const { synth } = project({ "envs/b.tfvars.json": "{" });
  expect((await synth("a")).printed).toMatch(/^warning: envs\/b.tfvars.json: has errors.*\nWrote/);
  expect((await synth()).error).toContain("envs/b.tfvars.json: line 1");
});

test("--check finds edits, leftovers and stacks with no file, and passes over Terraform's files", async () => {
  const { dir, out, synth, write } = project();
  await synth();
  write("out/stacks/a/.terraform.lock.hcl", "lock");
  rmSync(join(out, "manifest.json"));
  expect(await synth("--check")).toEqual({ printed: "out is up to date\n" });

  write("envs/a.tfvars.json", file("a", { worker_instance_type: "m6i.large" }));
  mkdirSync(join(out, "stacks/a/files"));
  write("out/stacks/a/files/old.txt", "left over\n");
  rmSync(join(dir, "envs/b.tfvars.json"));
  const before = contentsOf(out);
  const { printed, error } = await synth("--check");
  expect(printed).toMatch(/^\+ +"instance_type": "m6i.large"/m);
  expect(printed).toContain("-left over");
  expect(error).toMatch(/^out is stale.*\nout\/stacks\/b: has no environment/);
  expect(contentsOf(out)).toEqual(before);

  await synth();
  expect(Object.keys(contentsOf(join(out, "stacks")))).toEqual([
    "a/.terraform.lock.hcl",
    "a/cdk.tf.json",
    "b/cdk.tf.json",
  ]);
});

test("the project's own app runs, with its additions, its context and the overrides", async () => {
  const main = readFileSync(join(ROOT, "main.ts"), "utf8")
    .replace('"./lib"', JSON.stringify(join(ROOT, "lib")))
    .replace("createStack(app, environment)", '$&.output("own", "Ours", app.node.getContext("team"))');
  const app = `node --require ${JSON.stringify(join(ROOT, "register.js"))} app/main.ts`;
  const settings = JSON.stringify({ app, output: "out", context: { team: "blue" } });
  const { dir, stack } = project({ "app/main.ts": main, "cdktf.json": settings });
  symlinkSync(join(ROOT, "node_modules"), join(dir, "app/node_modules"));
  expect(await clusters(dir, "synth", "a", "-var", "worker_count=0")).toMatchObject({ code: 0, stderr: "" });
  expect(stack("a").json.output.own.value).toBe("blue");
  expect(Object.keys(nodesOf(stack("a")))).toHaveLength(3);
  expect(await clusters(dir, "synth", "a", "--check")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("wn-05"),
  });
}, 300_000);

test("a mistyped setting is not also reported as missing", () => {
  const worker_pools = { general: { instance_types: ["t3.large"], min_size: "abc", max_size: 2 } };
  expect(errors({ ...AWS, worker_count: 0, worker_pools })).toEqual([expect.stringContaining('min_size = "abc"')]);
});
