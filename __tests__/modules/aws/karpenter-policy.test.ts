import { karpenterTags } from "../../../lib/modules/aws/rules/karpenter";
import { EKS } from "../../support/eks";
import { ACCOUNT, policiesOf, simulate } from "../../support/iam";
import { AWS, synth } from "../../support/variables";

const NODE_ROLE = `arn:aws:iam::${ACCOUNT}:role/node`;
const QUEUE = `arn:aws:sqs:eu-west-1:${ACCOUNT}:test-interruptions`;
const ec2 = (type: string) => `arn:aws:ec2:eu-west-1:${type === "image" ? "" : ACCOUNT}:${type}/id-0123`;

/** Ours, and those that Karpenter adds to all that it launches. */
const tagsOf = (cluster: string) => ({
  ...karpenterTags({ clusterName: cluster, environment: "dev" }, "general"),
  [`kubernetes.io/cluster/${cluster}`]: "owned",
  "eks:eks-cluster-name": cluster,
  "karpenter.sh/nodepool": "general",
  "karpenter.k8s.aws/ec2nodeclass": "general",
});
const as = (kind: "RequestTag" | "ResourceTag", tags: Record<string, string>) =>
  Object.fromEntries(Object.entries(tags).map(([key, value]) => [`aws:${kind}/${key}`, value]));

describe.each([
  { platform: "EKS", variables: EKS, role: "karpenter_role", nodeRole: "karpenter_node_role" },
  {
    platform: "Talos",
    variables: { ...AWS, autoscaler: "karpenter" },
    role: "iam_control-plane",
    nodeRole: "iam_worker",
  },
])("Karpenter's policy on $platform", ({ platform, variables, role, nodeRole }) => {
  /** As Terraform would fill it in. */
  const policyOf = (more = {}, node = NODE_ROLE, queue = QUEUE) =>
    JSON.stringify(
      policiesOf(synth({ ...variables, ...more }), role).find(({ Statement }) => Statement[0].Sid === "LaunchWith"),
    )
      .replace(`\${aws_iam_role.${nodeRole}.arn}`, node)
      .replace("${aws_sqs_queue.interruptions.arn}", queue);
  const policies = [JSON.parse(policyOf())];
  const verdict = (action: string, resource: string, context = {}) => simulate(policies, action, resource, context);

  test.each([
    ["ec2:CreateLaunchTemplate", "launch-template"],
    ...["fleet", "instance", "volume"].map((type) => ["ec2:CreateFleet", type]),
    ...["instance", "volume", "network-interface"].map((type) => ["ec2:RunInstances", type]),
  ])("%s makes a %s only with this cluster's tags", async (action, type) => {
    const tagging = { "ec2:CreateAction": action!.slice(4) };
    for (const [cluster, expected] of Object.entries({ test: "Allowed", other: "ImplicitlyDenied" })) {
      const requested = as("RequestTag", tagsOf(cluster));
      expect(await verdict(action!, ec2(type!), requested)).toBe(expected);
      expect(await verdict("ec2:CreateTags", ec2(type!), { ...requested, ...tagging })).toBe(expected);
    }
    expect(await verdict(action!, ec2(type!))).toBe("ImplicitlyDenied");
  });

  test.each(["image", "subnet", "security-group"])("a launch may use any %s", async (type) => {
    expect(await verdict("ec2:RunInstances", ec2(type))).toBe("Allowed");
  });

  test.each([
    ["ec2:TerminateInstances", "instance"],
    ["ec2:DeleteLaunchTemplate", "launch-template"],
    ["ec2:RunInstances", "launch-template"],
  ])("%s reaches only its own %s", async (action, type) => {
    const fixedNode = { "kubernetes.io/cluster/test": "owned" };
    const verdicts = [tagsOf("test"), tagsOf("other"), fixedNode, {}].map((tags) =>
      verdict(action, ec2(type), as("ResourceTag", tags)),
    );
    expect(await Promise.all(verdicts)).toEqual(["Allowed", ...Array(3).fill("ImplicitlyDenied")]);
  });

  test("it may name its own instance, and cannot adopt another by tagging it", async () => {
    const tag = (has: Record<string, string>, adds: Record<string, string>) =>
      verdict("ec2:CreateTags", ec2("instance"), {
        ...as("ResourceTag", has),
        ...as("RequestTag", adds),
        "aws:TagKeys": Object.keys(adds),
      });
    expect(await tag(tagsOf("test"), { "karpenter.sh/nodeclaim": "general-abcde" })).toBe("Allowed");
    expect(await tag({}, tagsOf("test"))).toBe("ImplicitlyDenied");
  });

  test("it passes the node role to EC2, and nothing else", async () => {
    const pass = (arn: string, service: string) => verdict("iam:PassRole", arn, { "iam:PassedToService": service });
    expect(await pass(NODE_ROLE, "ec2.amazonaws.com")).toBe("Allowed");
    expect(await pass(`${NODE_ROLE}-admin`, "ec2.amazonaws.com")).toBe("ImplicitlyDenied");
    expect(await pass(NODE_ROLE, "lambda.amazonaws.com")).toBe("ImplicitlyDenied");
  });

  test("it reads its own queue, and EKS only on EKS", async () => {
    expect(await verdict("sqs:ReceiveMessage", QUEUE)).toBe("Allowed");
    expect(await verdict("sqs:ReceiveMessage", `${QUEUE}-2`)).toBe("ImplicitlyDenied");
    expect(await verdict("eks:DescribeCluster", `arn:aws:eks:eu-west-1:${ACCOUNT}:cluster/test`)).toBe(
      platform === "EKS" ? "Allowed" : "ImplicitlyDenied",
    );
  });

  test("it fits a managed policy with the longest name, region and partition", () => {
    const [name, region] = ["n".repeat(48), "us-gov-northeast-1"];
    const text = policyOf(
      { cluster_name: name, region, availability_zones: [`${region}a`, `${region}b`] },
      `arn:aws-us-gov:iam::${ACCOUNT}:role/${"r".repeat(64)}`,
      `arn:aws-us-gov:sqs:${region}:${ACCOUNT}:${name}-interruptions`,
    );
    expect(text).not.toMatch(/\$\{|arn:aws:/);
    expect(text.length).toBeLessThanOrEqual(6144);
  });
});

test("Cluster Autoscaler on EKS describes its own cluster's groups only", async () => {
  const policies = policiesOf(synth({ ...EKS, autoscaler: "cluster-autoscaler" }), "autoscaler_role");
  const describe = (cluster: string) =>
    simulate(policies, "eks:DescribeNodegroup", `arn:aws:eks:eu-west-1:${ACCOUNT}:nodegroup/${cluster}/batch/0b5c`);
  expect([await describe("test"), await describe("test-2")]).toEqual(["Allowed", "ImplicitlyDenied"]);
});
