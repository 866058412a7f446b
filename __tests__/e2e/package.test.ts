import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../support/folders";
import { must, run } from "./rig";
import { Terraform } from "./rig/terraform";
import { CHECKOUT } from "./rig/tools";
import { PROJECTS } from "./support/installed";
import { describeInstalled } from "./support/installed-tests";

/** The manual's example of a stack of one's own. */
const OWN_STACK = /```ts\n([^]*?)```/.exec(readFileSync(join(CHECKOUT, "docs/library.md"), "utf8"))![1]!;

const PRINT_PROVIDERS = `console.log(JSON.stringify(Object.keys(require.cache).flatMap((file) => /@cdktf.(provider-.*).index.js/.exec(file)?.[1] ?? []).sort()))`;
const USE_SQS = `new Sqs(new (require("cdktf").TerraformStack)(require("cdktf").Testing.app(), "s"), "sqs", { clusterName: "a", environment: "b" })`;

describeInstalled.each(Object.entries(PROJECTS))("installed from %s", (_, { dir, platform }) => {
  const npm = (...args: string[]) => must(run("npm", args, { cwd: dir }));
  const bin = (name: string, ...args: string[]) => run(join(dir, "node_modules/.bin", name), args, { cwd: dir });

  test("the new project synthesizes, as cdktf does, and passes its test", async () => {
    await npm("run", "synth");
    await npm("test");
    await must(bin("jest", "--ci"));
    await must(bin("cdktf", "synth", "--output", "by-cdktf"));
    await must(bin("clusters", "synth", "--check", "--out", "by-cdktf"));
    await npm("run", "check");
    expect((await must(run("npx", ["--offline", "clusters", "describe", platform], { cwd: dir }))).stdout).toContain(
      "```mermaid",
    );
  });

  test("a stack of the user's own has valid types, and Terraform validates it", async () => {
    writeFileSync(join(dir, "own.ts"), OWN_STACK);
    await npm("run", "typecheck");
    const env = { CDKTF_OUTDIR: folderWith() };
    await must(run("node", ["--require", "cdktf-clusters/register", "own.ts"], { cwd: dir, env }));
    const cli = new Terraform(join(env.CDKTF_OUTDIR, "stacks/shop"), folderWith(), () => ({ env: {}, settings: {} }));
    const { stdout } = await must(cli.run("terraform", ["validate", "-json"]));
    expect(JSON.parse(stdout)).toMatchObject({ valid: true, diagnostics: [] });
  });

  test.each([
    ["commonjs", 'const { Sqs } = require("cdktf-clusters")'],
    ["commonjs", 'const { Sqs } = require("cdktf-clusters/modules/aws/sqs")'],
    [
      "module",
      'import { Sqs } from "cdktf-clusters"; import { createRequire } from "node:module"; const require = createRequire(`${process.cwd()}/`)',
    ],
  ])("a construct loads only its own provider modules: %s, %s", async (type, load) => {
    const args = [`--input-type=${type}`, "--eval", [load, USE_SQS, PRINT_PROVIDERS].join(";")];
    expect(JSON.parse((await must(run("node", args, { cwd: dir }))).stdout)).toEqual(["provider-aws/lib/sqs-queue"]);
  });
});
