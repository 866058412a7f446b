import { TerraformVariable, type TerraformStack } from "cdktf";
import { Asg, Compute, countedNodes, Ebs, Iam, LoadBalancer, Network, Sqs, TalosImages } from "../../../lib";
import { Template } from "../../support/template";

const identity = { clusterName: "mine", environment: "dev" };
const network = {
  privateSubnetIds: { "eu-west-1a": "subnet-a", "eu-west-1b": "subnet-b" },
  securityGroupIds: { "control-plane": "sg-c", worker: "sg-w" },
};
const balancerNetwork = {
  vpcId: "vpc-1",
  internalLoadBalancer: true,
  loadBalancerSubnetIds: ["subnet-a"],
  loadBalancerSecurityGroupId: "sg-l",
};
const images = (stack: TerraformStack) =>
  new TalosImages(stack, "images", { talosVersion: "1.12.11", region: "eu-west-1" });
const pool = { instanceTypes: ["t3.large"], minSize: 0, maxSize: 2, machineConfig: "version: v1alpha1" };
const volume = { role: "worker", instanceId: "i-1", availabilityZone: "eu-west-1a", sizeGiB: 10 } as const;

test.each<[string, (stack: TerraformStack) => unknown]>([
  ["aws_vpc", (stack) => new Network(stack, "x", { ...identity, availabilityZones: ["eu-west-1a"] })],
  [
    "aws_instance",
    (stack) => new Compute(stack, "x", { ...identity, nodes: countedNodes(1, 1), network, images: images(stack) }),
  ],
  ["aws_ebs_volume", (stack) => new Ebs(stack, "x", { ...identity, volumes: { a: volume } })],
  ["aws_iam_role", (stack) => new Iam(stack, "x", { ...identity, region: "eu-west-1" })],
  ["aws_sqs_queue", (stack) => new Sqs(stack, "x", identity)],
  [
    "aws_lb_listener",
    (stack) => new LoadBalancer(stack, "x", { ...identity, network: balancerNetwork }).serve({ a: volume }),
  ],
  [
    "aws_autoscaling_group",
    (stack) => new Asg(stack, "x", { ...identity, pools: { p: pool }, network, images: images(stack) }),
  ],
])("the construct that makes %s stands alone in a stock stack", (type, build) => {
  const template = Template.alone(build);
  expect(template.all(type).length).toBeGreaterThan(0);
  expect(Object.keys(template.json.provider)).toEqual(["aws"]);
  expect(template.danglingReferences).toEqual([]);
});

test("a construct reports all of its problems together, by path and prop", () => {
  const pools = { p: { ...pool, minSize: 3, instanceTypes: ["t2.large"] } };
  expect(() =>
    Template.alone(
      (stack) => new Asg(stack, "workers", { ...identity, clusterName: "a b", pools, network, images: images(stack) }),
    ),
  ).toThrow(
    [
      'own/workers: clusterName = "a b": use letters, digits and hyphens, with no hyphen at either end',
      'own/workers: pools.p.instanceTypes[0] = "t2.large": Talos does not run on t2 instances; use a family such as t3 or m6i',
      "own/workers: pools.p.maxSize = 2: below the minimum of 3; raise it or lower the minimum",
    ].join("\n"),
  );
});

test.each<[string, (stack: TerraformStack) => unknown]>([
  ["availabilityZones", (stack) => new Network(stack, "x", { ...identity, availabilityZones: [] })],
  [
    "nodes.a.rootVolumeSizeGiB",
    (stack) =>
      new Compute(stack, "x", {
        ...identity,
        nodes: { a: { role: "worker", rootVolumeSizeGiB: 5 } },
        network,
        images: images(stack),
      }),
  ],
  ["volumes.a.sizeGiB", (stack) => new Ebs(stack, "x", { ...identity, volumes: { a: { ...volume, sizeGiB: -1 } } })],
  ["region", (stack) => new Iam(stack, "x", { ...identity, region: "ireland" })],
  ["environment", (stack) => new Sqs(stack, "x", { ...identity, environment: "a b" })],
  [
    "healthCheck.threshold",
    (stack) => new LoadBalancer(stack, "x", { ...identity, network: balancerNetwork, healthCheck: { threshold: 0 } }),
  ],
])("a bad %s is refused", (prop, build) => {
  expect(() => Template.alone(build)).toThrow(`own/x: ${prop}`);
});

test("a value that only Terraform will know is passed on unvalidated", () => {
  const template = Template.alone((stack) => {
    const variable = (name: string) => new TerraformVariable(stack, name, {});
    const pools = { p: { ...pool, amiId: variable("ami").stringValue, maxSize: variable("most").numberValue } };
    new Asg(stack, "x", {
      ...identity,
      tags: { Team: variable("team").stringValue },
      pools,
      network,
      images: images(stack),
    });
  });
  expect(template.only("aws_launch_template")).toMatchObject({ image_id: "${var.ami}", tags: { Team: "${var.team}" } });
  expect(template.only("aws_autoscaling_group").max_size).toBe("${var.most}");
});

test("a machine config given as text stays text", () => {
  const pools = { p: { ...pool, machineConfig: 'a: "${b}"\n' } };
  const template = Template.alone(
    (stack) => new Asg(stack, "x", { ...identity, pools, network, images: images(stack) }),
  );
  expect(template.only("aws_launch_template").user_data).toBe('${base64gzip("a: \\"$${b}\\"\\n")}');
});
