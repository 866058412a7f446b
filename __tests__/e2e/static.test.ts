import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { runInit } from "../../lib/cli/init/run";
import { environmentFiles, stackNameOf } from "../../lib/config/files";
import { folderWith } from "../support/folders";
import { describeUpstream } from "../support/upstream";
import { must, Rig, run, shippedVariables } from "./rig";
import { CHECKOUT } from "./rig/tools";
import { companyVariables } from "./support/company";

/** Check ids, each with its reason and the blocks that it is waived for. */
const WAIVERS: Record<string, { blocks: string[]; because: string; unless?: string }> = parse(
  readFileSync(join(CHECKOUT, "checkov-waivers.yml"), "utf8"),
);

/** Has OpenTofu validate a file's stack, and gives that stack as checkov can read it. */
async function validated(name: string, variables: string) {
  const rig = await Rig.start({ name, variables, engine: "tofu" });
  try {
    const { stdout } = await must(rig.tofu(["validate", "-json"]));
    expect(JSON.parse(stdout)).toMatchObject({ valid: true, diagnostics: [] });
    // checkov's JSON reader crashes on a plain string in the terraform block, and on moved blocks.
    const terraform = { ...rig.stack.terraform, required_version: undefined };
    return JSON.stringify({ ...rig.stack, terraform, moved: undefined }, null, 2);
  } finally {
    await rig.stop();
  }
}

/** checkov's findings, as "id block". */
async function findingsIn(stacks: Record<string, string>) {
  const args = ["--framework", "terraform_json", "--skip-download", "--soft-fail", "--output", "json"];
  const { summary, results } = JSON.parse(
    (await must(run("checkov", ["--directory", folderWith(stacks), ...args]))).stdout,
  );
  expect(summary).toMatchObject({ parsing_errors: 0 });
  expect(summary.passed).toBeGreaterThan(100);
  const found = results.failed_checks.map(({ check_id, resource }: any) => `${check_id} ${resource.split(".")[1]}`);
  return [...new Set<string>(found)].sort();
}

const waived = (applies: (waiver: (typeof WAIVERS)[string]) => unknown) =>
  Object.entries(WAIVERS).flatMap(([id, waiver]) =>
    applies(waiver) ? waiver.blocks.map((block) => `${id} ${block}`) : [],
  );

describeUpstream("the shipped stacks", () => {
  const stacks: Record<string, string> = {};

  test.each(environmentFiles(join(CHECKOUT, "envs")).map(stackNameOf))("OpenTofu validates %s", async (name) => {
    stacks[`${name}/cdk.tf.json`] = await validated(name, shippedVariables(name));
  });

  test("checkov finds exactly what is waived", async () => {
    expect(await findingsIn(stacks)).toEqual(waived(({ because }) => because).sort());
  });

  test("in a company's account, checkov finds nothing that a variable answers, and nothing new", async () => {
    const ofCompany: Record<string, string> = {};
    for (const name of ["company-talos", "company-eks"])
      ofCompany[`${name}/cdk.tf.json`] = await validated(name, JSON.stringify(await companyVariables(name)));
    const stillWaived = waived(({ unless }) => !unless);
    expect((await findingsIn(ofCompany)).filter((finding) => !stillWaived.includes(finding))).toEqual([]);
  });
});

test("actionlint accepts this repository's workflow, and the one that init writes", async () => {
  const project = folderWith();
  jest.spyOn(console, "log").mockImplementation(() => undefined);
  runInit(project, { platform: "aws", package: "git+https://git.example.com/cdktf-clusters.git" });
  const workflows = [join(CHECKOUT, ".github/workflows/ci.yml"), join(project, ".github/workflows/clusters.yml")];
  expect(await run("actionlint", workflows)).toMatchObject({ code: 0, stdout: "" });
});
