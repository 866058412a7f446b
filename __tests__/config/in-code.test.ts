import { TerraformStack, TerraformVariable } from "cdktf";
import { join } from "node:path";
import {
  ClusterStack,
  createStack,
  defineEnvironment,
  InputError,
  loadEnvironmentFiles,
  printWarnings,
  SharedVpc,
  TalosAwsStack,
} from "../../lib";
import { newApp, printedBy, stackInAws, synthApp } from "../support/apps";
import { EKS } from "../support/eks";
import { sampleVariables } from "../support/samples";
import { misuseIn, probesOf } from "../support/tokens";
import { AWS, ENVS, errors, shipped, synth } from "../support/variables";

const NEEDED = "synth needs this value, and a token has none until Terraform runs; give the value itself";
const variable = () => new TerraformVariable(new TerraformStack(newApp(), "own"), "it", {});

describe("tokens", () => {
  test("a token in any variable is passed on whole, or refused by name", async () => {
    const [tried, taken, faults] = [new Set<string>(), new Set<string>(), [] as string[]];
    for (const variables of await sampleVariables()) {
      for (const { kind, path, original, data } of probesOf(variables)) {
        const key = `${variables.platform} ${variables.talos_management} ${kind}`;
        if (tried.has(key)) continue;
        tried.add(key);
        const refusal = errors(data);
        if (refusal.length > 0) {
          const isClear = (line: string) => line.startsWith(String(path[0])) && line.endsWith(`: ${NEEDED}`);
          if (!refusal.every(isClear)) faults.push(`${kind}: ${refusal.join("; ")}`);
          continue;
        }
        taken.add(kind);
        const { text } = synth(data);
        const fault = misuseIn(text, original) ?? (!text.includes("var.probe") && "the token is not in the output");
        if (fault) faults.push(`${kind}: ${fault}`);
      }
    }
    expect(faults).toEqual([]);
    const lists = [
      "existing_vpc.private_subnet_ids",
      "existing_vpc.public_subnet_ids",
      "allowed_admin_cidrs",
      "site_cidrs",
      "admin_role_arns",
    ];
    const values = ["existing_vpc.vpc_id", "vpc_cidr", "talos_ami", "etcd_backup.bucket", "tags.CostCentre"];
    expect([...taken]).toEqual(expect.arrayContaining([...values, ...lists, ...lists.map((name) => `${name}.*`)]));
  });

  test.each([
    ["enable_ssm", () => ({ enable_ssm: variable().booleanValue })],
    ["worker_pools", () => ({ worker_pools: variable().value })],
    ["platform", () => ({ platform: variable().stringValue })],
    ["backend.s3.bucket", () => ({ backend: { s3: { bucket: variable().stringValue } } })],
  ])("a token for %s is refused", (name, more) => {
    expect(errors({ ...AWS, ...more() })).toEqual([`${name}: ${NEEDED}`]);
  });

  test("a token cannot name a node", () => {
    const nodes = { [variable().stringValue]: { role: "control-plane" } };
    expect(errors({ ...AWS, nodes })).toEqual([
      "nodes: a key is a token, and synth needs the keys of this map; give the key itself",
    ]);
  });

  test("on EKS, Terraform decides from the admin ranges whether there is a public endpoint", () => {
    const { vpc_config } = synth({ ...EKS, allowed_admin_cidrs: variable().listValue }).only("aws_eks_cluster");
    expect(vpc_config.endpoint_public_access).toMatch(/^\$\{length\(\[for range in var\.it : range if !can\(regex/);
    expect(vpc_config.public_access_cidrs).toMatch(/ : null\}$/);
  });

  test("a cluster goes into a VPC of the same app, whose subnets belong to no cluster", () => {
    const app = newApp();
    const vpc = new SharedVpc(stackInAws(app, "network"), "vpc", {
      name: "shared",
      environment: "dev",
      availabilityZones: ["eu-west-1b", "eu-west-1a"],
    });
    createStack(app, defineEnvironment("shop", { ...AWS, ...vpc.variables }));
    const { network, shop } = synthApp(app);
    expect([shop!.after, shop!.all("aws_vpc")]).toEqual([["network"], []]);
    expect(shop!.only("data.aws_vpc").id).toContain("terraform_remote_state");
    expect(network!.all("aws_subnet")).toHaveLength(4);
    expect(network!.text).not.toContain("kubernetes.io/cluster/");
  });
});

describe("collisions", () => {
  async function besideProduction(name: string, variables: object) {
    const app = newApp();
    const [production] = await loadEnvironmentFiles([join(ENVS, "production.tfvars")]);
    createStack(app, production!);
    try {
      new TalosAwsStack(app, defineEnvironment(name, { ...AWS, ...variables }));
      return [];
    } catch (error) {
      return (error as InputError).lines.map((line) => line.replace(`${ENVS}/`, ""));
    }
  }

  test("an environment in code cannot take a file's state, names or stack", async () => {
    const backend = { local: { path: "../../../terraform.production.tfstate" } };
    expect(
      await besideProduction("shop", { backend, cluster_name: "Demo-Production", environment: "production" }),
    ).toEqual([
      expect.stringMatching(/^shop: backend: production.tfvars also has the state local/),
      expect.stringMatching(
        /^shop: cluster_name: production.tfvars also has the AWS names that begin with demo-production; /,
      ),
      expect.stringMatching(
        /^shop: environment: production.tfvars also has the queue production-events in eu-west-1; /,
      ),
    ]);
    expect(await besideProduction("Production", {})).toEqual([
      "Production: its name: production.tfvars also has the stack production; change one of them",
    ]);
    expect(await besideProduction("shop", {})).toEqual([]);
  });

  test.each(["eks", "proxmox", "metal"])("nor another's on %s", async (name) => {
    const [app, variables] = [newApp(), await shipped(name)];
    createStack(app, defineEnvironment("first", variables));
    expect(() => createStack(app, defineEnvironment("second", variables))).toThrow(
      /^second: (cluster_name|nodes): first also has /,
    );
  });

  test("two accounts may each have a cluster of one name", () => {
    const app = newApp();
    for (const id of ["111111111111", "222222222222"])
      createStack(app, defineEnvironment(id, { ...AWS, aws_account_id: id }));
    expect(printedBy(() => expect(Object.keys(synthApp(app))).toHaveLength(2))).toEqual([]);
  });

  test("two stacks of one's own cannot share a state", () => {
    const [app, backend] = [newApp(), { type: "s3", config: { bucket: "state", key: "shop" } }];
    new ClusterStack(app, "first", { backend });
    expect(() => new ClusterStack(app, "second", { backend })).toThrow(
      "second: backend: first also has the state s3://state/shop",
    );
  });
});

test("a synth prints the warnings that the program did not, once", () => {
  const app = newApp();
  const [quiet, printed] = ["quiet", "printed"].map((name) =>
    defineEnvironment(name, { ...AWS, cluster_name: name, environment: name, allowed_admin_cidrs: ["0.0.0.0/0"] }),
  );
  const lines = printedBy(() => {
    printWarnings([printed!]);
    for (const environment of [quiet!, printed!]) createStack(app, environment);
    app.synth();
  });
  expect(lines).toEqual(
    ["printed", "quiet"].map((name) =>
      expect.stringMatching(`^warning: ${name}: allowed_admin_cidrs: 0.0.0.0/0 opens`),
    ),
  );
});

test("a name that no stack can have is refused, and an awkward one warned of", () => {
  for (const name of ["", "my shop", "a/b", "..", "a*"])
    expect(() => defineEnvironment(name, AWS)).toThrow("this is the stack's name; use letters");
  expect(defineEnvironment("shop+eu", AWS).warnings).toEqual([expect.stringContaining("this is the stack's name")]);
});

test("a stack's class refuses an environment that another manages", () => {
  const environment = defineEnvironment("shop", { ...AWS, talos_management: "manual" });
  expect(() => new TalosAwsStack(newApp(), environment)).toThrow(
    'shop: talos_management = "manual": TalosAwsStack builds "terraform"; use createStack',
  );
});
