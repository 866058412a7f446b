import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { App } from "cdktf";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ClusterStack, KarpenterNodePool, KubernetesObjects, Sqs, type KarpenterPool } from "../../../lib";
import { NETWORK_TYPES } from "../../../lib/cli/review/network";
import { STATELESS_TYPES } from "../../../lib/cli/review/stateless";
import { STORE_TYPES } from "../../../lib/cli/review/stores";
import { groupTags } from "../../../lib/modules/aws/rules/groups";
import { describeUpstream, upstreamDir } from "../../support/upstream";
import { must, Rig } from "../rig";
import type { Values } from "../rig/stand-in/values";
import { review } from "../support/plans";

const REGION = "eu-west-1";
const IDENTITY = { clusterName: "shop", environment: "prod" };
const SOURCES: Record<string, string> = {
  ...Object.fromEntries(
    ["aws", "azuread", "azurerm", "helm", "kubernetes", "null", "random"].map((name) => [name, `hashicorp/${name}`]),
  ),
  proxmox: "bpg/proxmox",
};

const providerOf = (type: string) => type.split("_")[0]!;
const requiring = (...names: string[]) => ({
  terraform: { required_providers: Object.fromEntries(names.map((name) => [name, { source: SOURCES[name] }])) },
});
const ON_AWS = { ...requiring("aws"), provider: { aws: { region: REGION } } };

let rig: Rig;
let schemas: Values;

async function initialize(stack: Values) {
  rig.project.writeStackFile("cdk.tf.json", stack);
  await must(rig.terraform(["init"]));
}

const stateFile = () => join(rig.project.dir, "terraform.review.tfstate");

beforeAll(async () => {
  rig = await Rig.start({ name: "review", stack: ON_AWS });
  await initialize(requiring(...Object.keys(SOURCES)));
  const { stdout } = await must(rig.terraform(["providers", "schema", "-json"]));
  const providers = Object.values<Values>(JSON.parse(stdout).provider_schemas);
  schemas = Object.assign({}, ...providers.map((provider) => provider.resource_schemas));
});
afterEach(() => rmSync(stateFile(), { force: true }));
afterAll(() => rig?.stop());

/** A state with one resource at each address, as an earlier apply might have left it. */
function writeState(attributes: Record<string, object>) {
  const resources = Object.entries(attributes).map(([address, values]) => {
    const [type, name] = address.split(".") as [string, string];
    const instances = [{ schema_version: schemas[type].version, attributes: values }];
    const provider = `provider["registry.terraform.io/${SOURCES[providerOf(type)]}"]`;
    return { mode: "managed", type, name, provider, instances };
  });
  writeFileSync(stateFile(), JSON.stringify({ version: 4, serial: 1, lineage: "review", resources }));
}

/** The review of Terraform's plan for a stack, with its lines by heading. */
async function reviewOf(stack: Values, args: string[] = []) {
  rig.project.writeStackFile("cdk.tf.json", stack);
  const plan = await rig.plan(args);
  expect(plan.error).toBeUndefined();
  const { markdown, exitCode } = review(plan);
  const [heading, ...parts] = markdown.split("\n### ").map((part) => part.trim().split(/\n+(?:- )?/));
  return { heading: heading![0], exitCode, ...Object.fromEntries(parts.map(([title, ...lines]) => [title, lines])) };
}

/** Synthesizes constructs into the rig's folder, and gives the stack. */
function synthesized(build: (stack: ClusterStack) => void): Values {
  const app = new App({ outdir: join(rig.project.dir, "cdktf.out") });
  build(new ClusterStack(app, "review"));
  app.synth();
  const stack = JSON.parse(readFileSync(join(rig.project.stackDir, "cdk.tf.json"), "utf8"));
  return { ...stack, ...requiring(...Object.keys(stack.provider)) };
}

test("every type that the review lists is in its provider's schema", () => {
  const listed = [...STORE_TYPES.keys(), ...NETWORK_TYPES.keys(), ...STATELESS_TYPES];
  expect(listed.filter((type) => providerOf(type) in SOURCES && !(type in schemas))).toEqual([]);
  expect(new Set(listed).size).toBe(listed.length);
});

test("destroying any store of AWS or Kubernetes is a loss", async () => {
  const types = [...STORE_TYPES.keys()].filter((type) => ["aws", "kubernetes"].includes(providerOf(type)));
  const idIn = (type: string) => ("id" in schemas[type].block.attributes ? { id: "a" } : {});
  writeState(Object.fromEntries(types.map((type) => [`${type}.a`, idIn(type)])));
  const result = await reviewOf({ ...ON_AWS, ...requiring("aws", "kubernetes") }, ["-refresh=false"]);
  expect(result).toEqual({
    heading: "## Cluster review: loss",
    exitCode: 2,
    Lost: expect.arrayContaining(types.map((type) => expect.stringContaining(`\`${type}.a\` is destroyed.`))),
  });
});

test("destroying what the review does not know is a possible loss", async () => {
  writeState({ "aws_appconfig_application.a": { id: "a" }, "aws_iam_role.a": { id: "a" } });
  expect(await reviewOf(ON_AWS, ["-refresh=false"])).toEqual({
    heading: "## Cluster review: possible loss",
    exitCode: 2,
    "Not understood": [expect.stringContaining("`aws_appconfig_application.a` is destroyed.")],
    Removed: ["`aws_iam_role.a` is destroyed."],
  });
});

test("a queue that is replaced is a loss", async () => {
  const stack = synthesized((scope) => {
    new AwsProvider(scope, "aws", { region: REGION });
    new Sqs(scope, "sqs", { ...IDENTITY, protection: { enabled: false } });
  });
  const queues = Object.keys(stack.resource.aws_sqs_queue).map((name) => `aws_sqs_queue.${name}`);
  const earlier = { id: "https://sqs.example.com/123456789012/old", name: "old", region: REGION };
  writeState(Object.fromEntries(queues.map((address) => [address, earlier])));
  const replaced = expect.stringMatching(/is replaced for a change of .*`name`.* The messages in it go with it/);
  expect(await reviewOf(stack, ["-refresh=false"])).toMatchObject({ exitCode: 2, Lost: [replaced, replaced] });
});

test("a new range for the VPC, and the loss of every pool, are outages", async () => {
  const pool = (name: string) => ({
    name,
    min_size: 1,
    max_size: 3,
    wait_for_capacity_timeout: "0",
    vpc_zone_identifier: ["${aws_subnet.a.id}"],
    launch_template: { id: "${aws_launch_template.a.id}" },
    tag: Object.entries(
      groupTags({ clusterName: "shop", environment: "test" }, name, {
        instanceTypes: ["t3.large"],
        minSize: 1,
        maxSize: 3,
      }),
    ).map(([key, value]) => ({ key, value, propagate_at_launch: false })),
  });
  const stack = (cidr_block: string, ...pools: string[]) => ({
    ...ON_AWS,
    resource: {
      aws_vpc: { a: { cidr_block } },
      aws_subnet: { a: { vpc_id: "${aws_vpc.a.id}", cidr_block } },
      aws_launch_template: { a: { image_id: "ami-0a1b2c3d", instance_type: "t3.large" } },
      aws_autoscaling_group: pools[0] && Object.fromEntries(pools.map((name) => [name, pool(name)])),
    },
  });
  rig.project.writeStackFile("cdk.tf.json", stack("10.0.0.0/16", "batch", "general"));
  await rig.apply();

  expect(await reviewOf(stack("10.1.0.0/16", "batch", "general"))).toMatchObject({
    heading: "## Cluster review: outage",
    Outage: [expect.stringContaining("`aws_subnet.a` is replaced"), expect.stringContaining("`aws_vpc.a` is replaced")],
  });
  expect(await reviewOf(stack("10.0.0.0/16", "general"))).toMatchObject({
    exitCode: 0,
    Removed: ["Pool `batch` is destroyed. That terminates 1 node, undrained."],
  });
  expect(await reviewOf(stack("10.0.0.0/16"))).toMatchObject({
    exitCode: 2,
    Outage: ["Every worker goes down at once: `batch` and `general`."],
  });
});

describeUpstream("in a cluster", () => {
  const POOL = { instanceCategories: ["m"], limits: { cpu: 10 } };
  const PLACE = { subnetIds: { "eu-west-1a": "subnet-1" }, securityGroupId: "sg-1", instanceProfileName: "nodes" };
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "login" } };

  const stack = (pools: Record<string, KarpenterPool>, withSecret = true) =>
    synthesized((scope) => {
      new HelmProvider(scope, "helm", { kubernetes: { configPath: rig.kubernetes.kubeconfig } });
      for (const [name, pool] of Object.entries(pools)) {
        new KarpenterNodePool(scope, name, { ...IDENTITY, ...PLACE, ...pool, name });
      }
      if (withSecret) new KubernetesObjects(scope, "login", { name: "login", objects: { secret } });
    });

  test("Karpenter's pools speak of their nodes, and a release's Secret is a loss", async () => {
    await rig.kubernetes.boot("v1.34.1");
    await must(rig.kubectl(["apply", "--server-side", "--filename", join(upstreamDir()!, "karpenter/crds")]));
    rig.project.writeStackFile("cdk.tf.json", stack({ a: POOL, b: POOL, c: POOL }));
    await rig.apply();

    const edited = stack({ a: { ...POOL, limits: { cpu: 20 } }, b: { ...POOL, instanceCategories: ["c"] } });
    expect(await reviewOf(edited)).toMatchObject({
      exitCode: 0,
      Changed: [expect.stringMatching(/^Karpenter pool `karpenter-pool-a` .* Running nodes stay/)],
      Replaced: [expect.stringMatching(/^Karpenter pool `karpenter-pool-b` .* replaces, in turn, its nodes/)],
      Removed: [expect.stringMatching(/^Karpenter pool `karpenter-pool-c` .* terminates all its nodes/)],
    });
    expect(await reviewOf(stack({}, false))).toMatchObject({
      heading: "## Cluster review: loss and outage",
      Outage: [expect.stringMatching(/^Every worker goes down at once/)],
      Lost: [expect.stringContaining("`login` is destroyed. That deletes 1 Secret")],
    });
  });
});
