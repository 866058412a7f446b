import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { runInit } from "../../lib/cli/init/run";
import { environmentFiles, stackNameOf } from "../../lib/config/files";
import { folderWith } from "../support/folders";
import { describeUpstream } from "../support/upstream";
import { must, Rig, run, shippedVariables } from "./rig";
import { CHECKOUT } from "./rig/tools";

/** Check ids, each with its reason and the blocks that it is waived for. */
const WAIVERS: Record<string, { blocks: string[]; because: string }> = parse(
  readFileSync(join(CHECKOUT, "checkov-waivers.yml"), "utf8"),
);

describeUpstream("the shipped stacks", () => {
  const stacks: Record<string, string> = {};

  test.each(environmentFiles(join(CHECKOUT, "envs")).map(stackNameOf))("OpenTofu validates %s", async (name) => {
    const rig = await Rig.start({ name, variables: shippedVariables(name), engine: "tofu" });
    try {
      // checkov's JSON reader crashes on a plain string in the terraform block, and on moved blocks.
      const terraform = { ...rig.stack.terraform, required_version: undefined };
      stacks[`${name}/cdk.tf.json`] = JSON.stringify({ ...rig.stack, terraform, moved: undefined }, null, 2);
      const { stdout } = await must(rig.tofu(["validate", "-json"]));
      expect(JSON.parse(stdout)).toMatchObject({ valid: true, diagnostics: [] });
    } finally {
      await rig.stop();
    }
  });

  test("checkov finds exactly what is waived", async () => {
    const args = ["--framework", "terraform_json", "--skip-download", "--soft-fail", "--output", "json"];
    const { summary, results } = JSON.parse(
      (await must(run("checkov", ["--directory", folderWith(stacks), ...args]))).stdout,
    );
    expect(summary).toMatchObject({ parsing_errors: 0 });
    expect(summary.passed).toBeGreaterThan(100);
    const found = new Set<string>(
      results.failed_checks.map(({ check_id, resource }: any) => `${check_id} ${resource.split(".")[1]}`),
    );
    const waived = Object.entries(WAIVERS).flatMap(([id, { blocks, because }]) =>
      because ? blocks.map((block) => `${id} ${block}`) : [],
    );
    expect([...found].sort()).toEqual(waived.sort());
  });
});

test("actionlint accepts this repository's workflow, and the one that init writes", async () => {
  const project = folderWith();
  jest.spyOn(console, "log").mockImplementation(() => undefined);
  runInit(project, { platform: "aws", package: "git+https://git.example.com/cdktf-clusters.git" });
  const workflows = [join(CHECKOUT, ".github/workflows/ci.yml"), join(project, ".github/workflows/clusters.yml")];
  expect(await run("actionlint", workflows)).toMatchObject({ code: 0, stdout: "" });
});
