// This comes first, as it watches the modules that the others load.
import { sampleConstructs } from "../support/constructs";

import { Fn, TerraformOutput, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import * as lib from "../../lib";
import { BoundProvider } from "../../lib/terraform/providers/block";
import { newApp, printedBy, stackInAws, synthApp } from "../support/apps";
import { EKS } from "../support/eks";
import { AWS } from "../support/variables";

const identity = { clusterName: "mine", environment: "dev" };
const zones = { availabilityZones: ["eu-west-1a", "eu-west-1b"] };
const versions = { talosVersion: "1.13.9", kubernetesVersion: "1.34.1" };

/** The providers that the manual asks a stack to declare. Any other must come with the construct. */
const DECLARED = ["helm", "kubernetes", "proxmox", "azurerm", "azuread"];

test("every construct, given what another stack made, refers to that stack only by value, or refuses", async () => {
  const [tried, refused] = [new Set<string>(), new Set<string>()];
  for (const { app, constructs } of await sampleConstructs()) {
    const copies = constructs.flatMap(({ name, Class, props }, index) => {
      const key = `${name}-${Object.keys(props).filter((prop) => props[prop])}`;
      if (tried.has(key)) return [];
      tried.add(name).add(key);
      const stack = stackInAws(app, `copy-${index}`);
      for (const provider of DECLARED) new BoundProvider(stack, provider, `x/${provider}`, "1");
      try {
        new Class(stack, "it", props);
        return [[name, stack.node.id] as const];
      } catch (error) {
        expect(error).toMatchObject({
          name: "InputError",
          message: expect.stringMatching(/is in the stack cluster, .*put both in one/),
        });
        refused.add(name);
        app.node.tryRemoveChild(stack.node.id);
        return [];
      }
    });
    let stacks: ReturnType<typeof synthApp> = {};
    printedBy(() => (stacks = synthApp(app)));
    const exported = Object.keys(stacks.cluster!.json.output);
    for (const [name, id] of copies) {
      const { json, text, danglingReferences, addresses, after } = stacks[id]!;
      const dependencies = text.match(/"depends_on":\[[^\]]*\]/g) ?? [];
      const read = [...text.matchAll(/\.outputs\.([\w-]+)/g)].map((match) => match[1]);
      const providers = addresses.map((address) => /^(?:data\.)?([a-z]+)/.exec(address)![1]!);
      expect({
        name,
        dangling: danglingReferences,
        remote: dependencies.filter((list) => list.includes("remote_state")),
        unexported: read.filter((output) => !exported.includes(output!)),
        undeclared: providers.filter(
          (provider) => provider !== "terraform" && !json.terraform.required_providers[provider],
        ),
        unordered: read.length > 0 && !after.includes("cluster"),
      }).toEqual({ name, dangling: [], remote: [], unexported: [], undeclared: [], unordered: false });
    }
    expect(stacks.cluster!.danglingReferences).toEqual([]);
  }
  expect([...refused].sort()).toEqual(["OmniCluster", "TalosCluster"]);
  const isUntried = ([name, value]: [string, any]) =>
    value?.prototype instanceof Construct &&
    !tried.has(name) &&
    !/Stack|Providers?$/.test(name.replace("NodeProvider", ""));
  // These are deprecated adapters of constructs that were tried.
  expect(
    Object.entries(lib)
      .filter(isUntried)
      .map(([name]) => name)
      .sort(),
  ).toEqual(["Addon", "RemoteClusterAutoscaler"]);
});

test("a dependency in another stack orders the stacks, even if no value is read from it", () => {
  const app = newApp();
  const { queue } = new lib.Sqs(stackInAws(app, "first"), "sqs", identity);
  const network = {
    vpcId: "vpc-1",
    internalLoadBalancer: true,
    loadBalancerSubnetIds: ["a"],
    loadBalancerSecurityGroupId: "b",
  };
  new lib.LoadBalancer(stackInAws(app, "second"), "api", { ...identity, network, dependsOn: [queue] });
  const { first, second } = synthApp(app);
  expect([second!.after, second!.only("aws_lb").depends_on, first!.json.output]).toEqual([["first"], [], undefined]);
});

test("a machine config stays sensitive in another stack, which can read nothing else of the secrets", () => {
  const app = newApp();
  const [first, second] = [stackInAws(app, "first"), stackInAws(app, "second")];
  const nodes = lib.countedNodes(1, 0);
  const network = new lib.Network(first, "network", { ...identity, ...zones });
  const configs = new lib.TalosConfigs(first, "talos", {
    ...identity,
    ...versions,
    platform: "aws",
    endpointHost: "a.corp.net",
    nodes,
  });
  const pool = { instanceTypes: ["t3.large"], minSize: 0, maxSize: 1 };
  const launch = {
    ...identity,
    network,
    images: new lib.TalosImages(second, "image", { ...versions, region: "eu-west-1" }),
  };
  new lib.Compute(second, "compute", { ...launch, nodes, machineConfigs: configs.nodeConfigs });
  new lib.Asg(second, "asg", { ...launch, pools: { p: { ...pool, machineConfig: configs.poolConfig("p", pool) } } });
  const stacks = synthApp(app);
  const reads = stacks.second!.text.match(/[\w(]*data\.terraform_remote_state\.[\w-]+\.outputs\.[\w-]*talos[\w-]*/g)!;
  expect(reads.length).toBeGreaterThan(1);
  expect(reads.filter((read) => !read.includes("sensitive(data."))).toEqual([]);
  const values = Object.values<any>(stacks.first!.json.output).map(({ value }) => value);
  expect(values.filter((value) => value.includes("talos")).sort()).toEqual([
    expect.stringMatching(/^\$\{local\.talos_export_node_cp-01_\w+\}$/),
    expect.stringMatching(/^\$\{local\.talos_export_pool_p_\w+\}$/),
  ]);
});

test("an exported value passes through a stack that was prepared before it was asked for, and into a function", () => {
  const app = newApp();
  const [first, second, third] = ["first", "second", "third"].map((name) => stackInAws(app, name)) as TerraformStack[];
  const network = new lib.Network(first!, "network", { ...identity, ...zones });
  const images = new lib.TalosImages(second!, "image", { ...versions, region: "eu-west-1" });
  const { nodes } = new lib.Compute(second!, "compute", {
    ...identity,
    network,
    images,
    nodes: lib.countedNodes(1, 0),
  });
  for (const stack of [second!, third!])
    new TerraformOutput(stack, "address", { value: Fn.upper(nodes["cp-01"]!.privateIp) });
  const stacks = synthApp(app);
  expect(stacks.second!.json.output.address.value).toMatch(
    /^\$\{upper\(try\(aws_instance\.\w+\["cp-01"\]\.private_ip, ""\)\)\}$/,
  );
  expect(stacks.third!.json.output.address.value).toMatch(
    /^\$\{upper\(data\.terraform_remote_state\.[\w-]+\.outputs\.[\w-]+\)\}$/,
  );
  expect(stacks.third!.after).toEqual(["second"]);
});

test("a node group in another stack asks EKS for its size, and not the cluster's state", () => {
  const app = newApp();
  const { cluster } = new lib.EksStack(app, lib.defineEnvironment("shop", { ...EKS, platform: "eks" }));
  const stack = stackInAws(app, "more");
  const role = new lib.EksNodeRole(stack, "role", { cluster, name: "more" });
  new lib.ManagedNodeGroup(stack, "more", {
    cluster,
    role,
    name: "more",
    instanceTypes: ["t3.large"],
    minSize: 0,
    maxSize: 9,
  });
  const { more } = synthApp(app);
  expect(more!.all("data.aws_eks_node_groups")).toHaveLength(1);
  expect(more!.only("data.aws_eks_node_group").for_each).not.toContain("remote_state");
});

test("another stack reads the state with the backend's settings as they are written", () => {
  const app = newApp();
  const backend = { s3: { bucket: "state", key: "a${b}" } };
  const { sqs } = new lib.TalosAwsStack(app, lib.defineEnvironment("shop", { ...AWS, backend }));
  new TerraformOutput(stackInAws(app, "more"), "queue", { value: sqs.arn });
  const { config } = synthApp(app).more!.only("data.terraform_remote_state");
  expect(config).toMatchObject({ bucket: "state", key: "a$${b}", region: "eu-west-1" });
});
