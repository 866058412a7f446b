import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { parse } from "yaml";
import { runInit } from "../../lib/cli/init/run";
import { loadEnvironments } from "../../lib/environments/load";
import { PLATFORMS } from "../../lib/platforms";
import { contentsOf, ROOT } from "../support/cli";
import { folderWith } from "../support/folders";

const SOURCE = "git+https://git.example.com/cdktf-clusters.git";

function init(dir: string, platform = "aws") {
  const lines: string[] = [];
  for (const stream of ["log", "error"] as const)
    jest.spyOn(console, stream).mockImplementation((line) => lines.push(line));
  runInit(dir, { platform, package: SOURCE });
  return lines.join("\n");
}
afterEach(() => jest.restoreAllMocks());

test.each(Object.keys(PLATFORMS))("a project on %s has one valid environment", async (platform) => {
  const dir = join(folderWith(), "new/project");
  init(dir, platform);
  expect(await loadEnvironments(join(dir, "envs"))).toMatchObject([{ name: platform, platform }]);
});

test("the production example comes with the file that it extends", async () => {
  const dir = folderWith();
  init(dir, "production");
  expect(await loadEnvironments(join(dir, "envs"))).toMatchObject([
    { name: "production", spec: { talos: { talosVersion: "1.13.9" } } },
  ]);
});

test("the workflow runs only scripts that the project has", () => {
  const dir = folderWith();
  init(dir);
  const files = contentsOf(dir);
  const { scripts, dependencies } = JSON.parse(files["package.json"]!);
  const steps = parse(files[".github/workflows/clusters.yml"]!).jobs.check.steps;
  const used = steps.flatMap(({ run = "" }) => /^npm run (\w+)/.exec(run)?.[1] ?? []);
  expect(used.map((name: string) => scripts[name])).toEqual(["tsc", "clusters synth --check"]);
  expect(dependencies["cdktf-clusters"]).toBe(SOURCE);
});

test("git ignores state and plans, and takes the stacks", () => {
  const dir = folderWith();
  init(dir);
  execFileSync("git", ["init", "--quiet"], { cwd: dir });
  const inStack = (names: string[]) => names.map((name) => `cdktf.out/stacks/aws/${name}`);
  const secret = [
    ...["terraform.aws.tfstate", "terraform.aws.tfstate.backup", "kubeconfig", "cdktf.out/manifest.json"],
    ...inStack(["plan", "plan.json", "errored.tfstate", ".terraform/terraform.tfstate"]),
  ];
  const kept = inStack(["cdk.tf.json", ".terraform.lock.hcl", "files/dnsmasq.conf", "charts/objects/Chart.yaml"]);
  const ignored = spawnSync("git", ["check-ignore", ...secret, ...kept, "envs/aws.tfvars"], { cwd: dir });
  expect(String(ignored.stdout).trim().split("\n")).toEqual(secret);
});

test.each([
  [{ "main.ts": "mine", "envs/aws.tfvars": "mine" }, "aws", /main.ts: exists.*\n.*aws.tfvars: exists/],
  [{ envs: "a file" }, "aws", /nothing was changed/],
  [{ "package.json": "{" }, "aws", /package.json: .*JSON/],
  [{}, "gcp", /--platform gcp: use one of .*aws/],
])("in a folder with %j, init on %s writes nothing", (files, platform, message) => {
  const dir = folderWith(files);
  expect(() => init(dir, platform)).toThrow(message);
  expect(contentsOf(dir)).toEqual(files);
});

test("a package.json and a .gitignore are kept, and what they lack is printed", () => {
  const own = { "package.json": '{ "devDependencies": { "jest": "29" } }', ".gitignore": "mine\n" };
  const dir = folderWith(own);
  const printed = init(dir);
  expect(contentsOf(dir)).toMatchObject({ ...own, "main.ts": expect.any(String) });
  expect(printed).toMatch(/npm pkg set .*'scripts.synth=clusters synth'.*devDependencies.typescript=/);
  expect(printed).not.toContain("devDependencies.jest=");
  expect(printed).toContain("*.tfstate");
});

test("init loads none of the peer dependencies, which npx does not always install", () => {
  const dir = folderWith({
    "loaded.js": 'process.on("exit", () => console.log(Object.keys(require.cache).join("\\n")))',
  });
  const args = [join(ROOT, "loader/clusters.js"), "init", join(dir, "new"), "--package", SOURCE];
  const loaded = String(
    execFileSync(process.execPath, ["--require", join(dir, "loaded.js"), ...args], { stdio: "pipe" }),
  );
  expect(loaded).toContain("cli/init/run");
  expect(loaded).not.toMatch(/node_modules.(constructs|cdktf|@cdktf.provider)/);
});
