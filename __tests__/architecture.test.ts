/** Follows the steps of docs/architecture.md in a copy of the project. */
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { clone, contentsOf, exec, ROOT } from "./support/cli";
import { GOLDEN } from "./support/golden";
import { HYBRID } from "./support/hybrid";
import { policiesOf, simulate } from "./support/iam";
import { METAL, PROXMOX } from "./support/on-premises";
import { Template } from "./support/template";
import { AWS, shipped } from "./support/variables";

const page = readFileSync(join(ROOT, "docs/architecture.md"), "utf8");
const [definition, variable] = [...page.matchAll(/^ *```ts\n([^]*?)^ *```/gm)].map((match) => match[1]!);

let dir: string;
const run = (...args: string[]) => exec(process.execPath, ["loader/clusters.js", ...args], dir);
const stack = (name: string) =>
  new Template(JSON.parse(readFileSync(join(dir, "cdktf.out/stacks", name, "cdk.tf.json"), "utf8")));

function edit(file: string, before: string, after: string, imported = "") {
  const text = readFileSync(join(dir, file), "utf8");
  expect(text).toContain(before);
  writeFileSync(join(dir, file), imported + text.replace(before, after));
}

beforeAll(async () => {
  dir = clone();
  writeFileSync(join(dir, "lib/modules/addons/example-controller.ts"), definition!);
  const addon = 'import { exampleController } from "../../modules/addons/example-controller";\n';
  edit("lib/features/addons/list.ts", "  spotHandler,\n", "  exampleController,\n  spotHandler,\n", addon);
  edit("lib/features/addons/variables.ts", "  return {\n", `  return {\n${variable}`);

  cpSync(join(dir, "lib/platforms/metal"), join(dir, "lib/platforms/rack"), { recursive: true });
  edit("lib/platforms/rack/variables.ts", "  nodes: map(", "  aisle: text(),\n  nodes: map(");
  edit(
    "lib/platforms/index.ts",
    "proxmox, metal }",
    "proxmox, metal, rack }",
    'import { metal as rack } from "./rack";\n',
  );

  const on = { enable_example: true };
  const files = {
    talos: { ...AWS, ...on, addons: { "example-controller": { version: "2.0.0" } } },
    eks: { ...(await shipped("eks")), ...on },
    hybrid: { ...HYBRID, ...on, cluster_name: "hybrid" },
    rack: { ...METAL, platform: "rack", aisle: "b", cluster_name: "rack" },
  };
  cpSync(join(dir, "envs/aws.tfvars"), join(dir, "aws.tfvars"));
  rmSync(join(dir, "envs"), { recursive: true });
  mkdirSync(join(dir, "envs"));
  cpSync(join(dir, "aws.tfvars"), join(dir, "envs/aws.tfvars"));
  for (const [name, variables] of Object.entries(files)) {
    writeFileSync(join(dir, `envs/${name}.tfvars.json`), JSON.stringify(variables));
  }
  expect(await run("synth")).toEqual(expect.objectContaining({ code: 0 }));
}, 300_000);

describe("an add-on that is added in three files", () => {
  const ACTION = "ec2:DescribeHosts";
  const valuesIn = (name: string) => parse(stack(name).release("example-controller").values[0]);

  test("uses the control planes' role on Talos, opens its port, and takes overrides", async () => {
    const talos = stack("talos");
    const verdicts = await Promise.all(
      Object.keys(talos.blocks("aws_iam_role")).map(async (role) => [
        role,
        await simulate(policiesOf(talos, role), ACTION),
      ]),
    );
    expect(verdicts.filter(([, verdict]) => verdict === "Allowed")).toEqual([
      [expect.stringMatching(/control/), "Allowed"],
    ]);
    expect(valuesIn("talos").hostNetwork).toBe(true);
    expect(talos.release("example-controller").version).toBe("2.0.0");
    expect(talos.all("aws_vpc_security_group_ingress_rule").filter((rule) => rule.from_port === 9555)).toHaveLength(1);
  });

  test("has a role of its own on EKS, bound before the chart is installed", async () => {
    const eks = stack("eks");
    const [name, association] = Object.entries(eks.blocks("aws_eks_pod_identity_association")).find(
      ([, { service_account }]) => service_account === valuesIn("eks").serviceAccount.name,
    )!;
    expect(await simulate(policiesOf(eks, /aws_iam_role\.(\w+)/.exec(association.role_arn)![1]!), ACTION)).toBe(
      "Allowed",
    );
    expect(eks.release("example-controller").depends_on).toContain(`aws_eks_pod_identity_association.${name}`);
  });

  test("has an access key for the pools' region on premises", () => {
    expect(valuesIn("hybrid").envFrom).toEqual([{ secretRef: { name: "example-aws-key" } }]);
    const policies = [...stack("hybrid").all("aws_iam_user_policy"), ...stack("hybrid").all("aws_iam_policy")];
    expect(policies.filter(({ policy }) => policy.includes(ACTION))).toEqual([
      expect.objectContaining({ policy: expect.stringContaining('"aws:RequestedRegion":"eu-west-1"') }),
    ]);
  });

  test("is refused where there is no AWS to use", async () => {
    writeFileSync(
      join(dir, "site.tfvars.json"),
      JSON.stringify({ ...PROXMOX, addons: { "example-controller": { version: "2.0.0" } }, enable_example: true }),
    );
    const { stderr } = await run("describe", "site", "--envs", ".");
    expect(stderr).toMatch(/example-controller.*there are no worker_pools/);
  });

  test("changes nothing for a file that does not ask for it", () => {
    expect(contentsOf(join(dir, "cdktf.out/stacks/aws"))["cdk.tf.json"]).toBe(
      contentsOf(join(GOLDEN, "output/aws"))["cdk.tf.json"],
    );
  });

  test("refers only to what the stack declares", () => {
    expect(["talos", "eks", "hybrid"].flatMap((name) => stack(name).danglingReferences)).toEqual([]);
  });
});

describe("a platform that is added as one folder and one entry", () => {
  test("is synthesized and described", async () => {
    expect(stack("rack").all("talos_machine_bootstrap")).toHaveLength(1);
    expect((await run("describe", "rack")).stdout).toContain("Servers of your own");
  });

  test("is known to the messages of the others", async () => {
    const { stderr } = await run("synth", "talos", "--var", "aisle=b");
    expect(stderr).toContain('remove it, or set platform = "rack"');
  });
});
