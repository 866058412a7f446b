/** Programs that users write, in a project that `clusters init` made around the packed library. */
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stacksIn } from "../support/apps";
import { addressesIn, RELEASED, releasedAddresses } from "../support/released";
import { must, run } from "./rig";
import { AppRig, exampleProgram } from "./rig/app-rig";
import { Moto } from "./rig/aws/moto";
import { CHECKOUT } from "./rig/tools";
import { PROJECTS } from "./support/installed";
import { copyOf, describeInstalled } from "./support/installed-tests";

const project = PROJECTS.tarball.dir;
const EXAMPLES = readdirSync(join(CHECKOUT, "examples")).map((file) => file.replace(/\.ts$/, ""));

/** Each line that the compiler must refuse says so, and tsc fails if one is accepted. */
const TYPES = `import { App } from "cdktf";
import { createStack, defineEnvironment, EksStack, ProxmoxStack, TalosAwsStack, type AsgPool, type TalosConfigs } from "cdktf-clusters";

const app = new App();
const common = { cluster_name: "a", environment: "b", region: "eu-west-1", availability_zones: ["eu-west-1a"], kubernetes_version: "1.34.1" };
const talos = { ...common, talos_version: "1.13.9" };
const pool = { instance_types: ["t3.large"], min_size: 0, max_size: 1 };

new TalosAwsStack(app, defineEnvironment("a", { ...talos, cni: "flannel", worker_pools: { pool } }));
new TalosAwsStack(app, defineEnvironment("a", { ...talos, worker_count: process.env.WORKERS }));
new EksStack(app, defineEnvironment("a", { ...common, platform: "eks" }));
createStack(app, defineEnvironment("a", { ...common, platform: "eks" })).cluster.connections;
export const configFor = (configs: TalosConfigs, { instanceTypes, minSize, maxSize }: AsgPool) =>
  configs.poolConfig("a", { instanceTypes, minSize, maxSize });

${[
  "{ clustr_name: 3 }",
  '{ ...talos, clustr_name: "a" }',
  "{ ...talos, cluster_name: 3 }",
  '{ ...talos, worker_count: "three" }',
  '{ ...talos, cni: "cillium" }',
  '{ ...talos, platform: "gke" }',
  '{ ...common, platform: "eks", talos_version: "1.13.9" }',
  '{ ...talos, vip: "10.0.0.1" }',
  '{ ...talos, allowed_admin_cidrs: "10.0.0.0/8" }',
  "{ ...talos, worker_pools: { a: { ...pool, max_sise: 3 } } }",
  '{ ...talos, nodes: { a: { role: "master" } } }',
]
  .map((variables) => `// @ts-expect-error\ndefineEnvironment("a", ${variables});`)
  .join("\n")}
// @ts-expect-error
new ProxmoxStack(app, defineEnvironment("a", talos));
`;

const IN_CODE = `import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import type { App, TerraformStack } from "cdktf";
import { ClusterStack, createStack, defineEnvironment, SharedVpc, type Environment } from "cdktf-clusters";

export function addStacks(app: App, environments: readonly Environment[]): TerraformStack[] {
  const network = new ClusterStack(app, "network");
  new AwsProvider(network, "aws", { region: "eu-west-1" });
  const vpc = new SharedVpc(network, "vpc", { name: "shared", environment: "dev", availabilityZones: ["eu-west-1a"] });
  const shop = defineEnvironment("shop", {
    ...vpc.variables,
    cluster_name: process.env.CLUSTER ?? "shop",
    environment: "shop",
    region: "eu-west-1",
    talos_version: "1.12.11",
    kubernetes_version: "1.34.1",
    allowed_admin_cidrs: ["0.0.0.0/0"],
    worker_count: 1,
  });
  return [...environments, shop].map((environment) => createStack(app, environment));
}
`;

describeInstalled("the library", () => {
  test("the examples and a program of the first release compile, and misspelt variables do not", async () => {
    const cwd = copyOf(project);
    for (const name of EXAMPLES)
      cpSync(join(cwd, `node_modules/cdktf-clusters/examples/${name}.ts`), join(cwd, `${name}.ts`));
    cpSync(join(RELEASED, "1/program.ts"), join(cwd, "released.ts"));
    for (const [file, text] of Object.entries({ "types.ts": TYPES, "stacks.ts": IN_CODE }))
      writeFileSync(join(cwd, file), text);
    await must(run("npm", ["run", "typecheck"], { cwd }));

    await must(run("node", ["--require", "cdktf-clusters/register", "released.ts"], { cwd }));
    const today = addressesIn(join(cwd, "cdktf.out"));
    expect(releasedAddresses("1").filter((line) => !today.includes(line))).toEqual([]);
  });

  test.each(EXAMPLES)("Terraform validates each stack of examples/%s.ts", async (name) => {
    const rig = await AppRig.start({ program: exampleProgram(name), project });
    try {
      expect(Object.keys(rig.stacks).length).toBeGreaterThan(1);
      for (const stack of Object.keys(rig.stacks)) {
        const { stdout } = await rig.terraform(stack, ["validate", "-json"]);
        expect([stack, JSON.parse(stdout).diagnostics]).toEqual([stack, []]);
      }
    } finally {
      await rig.stop();
    }
  });

  describe("an environment in code", () => {
    let cwd: string, aws: Moto;
    const clusters = (args: string, env = {}) =>
      run(join(cwd, "node_modules/.bin/clusters"), args.split(" "), { cwd, env: { ...aws.env, ...env } });

    beforeAll(async () => {
      cwd = copyOf(project);
      writeFileSync(join(cwd, "stacks.ts"), IN_CODE);
      aws = new Moto(cwd, { region: "eu-west-1" });
      await aws.start([{ talosVersion: "1.12.11" }]);
      aws.addProfile();
    });
    afterAll(() => aws?.stop());

    test("is synthesized with overrides, and with its own warnings alone", async () => {
      const { stderr } = await must(clusters("synth shop --var worker_count=2"));
      expect(stderr).toContain("warning: shop: allowed_admin_cidrs: 0.0.0.0/0 opens");
      expect(stderr).not.toContain("aws.tfvars");
      expect(Object.keys(stacksIn(join(cwd, "cdktf.out")).shop!.only("aws_instance").for_each)).toContain("wn-02");
      expect((await clusters("synth network --var worker_count=2")).stderr).toContain(
        'there is no environment "network"; use one of aws, shop',
      );
    });

    test("cannot take a file's cluster name", async () => {
      const { code, stderr } = await clusters("synth", { CLUSTER: "demo-aws" });
      expect([code, stderr]).toEqual([
        1,
        expect.stringContaining("error: shop: cluster_name: envs/aws.tfvars also has the AWS names"),
      ]);
      expect((await clusters("describe shop", { CLUSTER: "a b" })).stderr).toMatch(
        /the app in cdktf.json failed[^]*shop: cluster_name = "a b"/,
      );
    });

    test("is described, checked, swept and given its image", async () => {
      const described = await must(clusters("describe shop"));
      expect([described.stdout, described.stderr]).toEqual([expect.stringMatching(/^## Cluster `shop`[^]*wn-01/), ""]);
      expect((await must(clusters("check"))).stdout).toMatch(/^aws: valid for .*\nshop: valid for cp-01/);
      expect((await must(clusters("image import shop"))).stdout).toContain("Talos v1.12.11 amd64: Sidero publishes it");
      expect((await clusters("sweep shop")).stderr).toContain(
        "existing_vpc.vpc_id is a token, which only Terraform can resolve; add --vpc",
      );
      expect((await must(clusters("sweep shop --vpc vpc-0aaaaaaaaaaaaaaaa"))).stdout).toMatch(/nothing/i);
      expect((await clusters("describe shoq")).stderr).toBe(
        'error: envs: has no environment "shoq"; use one of aws, shop\n',
      );
    });

    test.each(["status shop", "credentials shop", "upgrade shop", "node reboot shop wn-01", "etcd backup shop"])(
      "%s looks for its state",
      async (args) => {
        expect((await clusters(args)).stderr).toContain("shop: Terraform has not run in cdktf.out/stacks/shop");
      },
    );

    test("needs no folder of files", async () => {
      rmSync(join(cwd, "envs"), { recursive: true });
      writeFileSync(
        join(cwd, "main.ts"),
        'import { App } from "cdktf";\nimport { addStacks } from "./stacks";\nconst app = new App();\naddStacks(app, []);\napp.synth();\n',
      );
      expect((await must(clusters("describe shop"))).stdout).toContain("## Cluster `shop`");
      expect((await must(clusters("check"))).stdout).toMatch(/^shop: valid for/);
    });
  });
});
