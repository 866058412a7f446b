import { ACCOUNT, policiesOf, simulate } from "../../support/iam";
import { describeUpstream, readUpstream } from "../../support/upstream";
import { AWS, synth } from "../../support/variables";

const POOLS = { worker_count: 0, worker_pools: { p: { instance_types: ["t3.large"], min_size: 0, max_size: 3 } } };
const ours = synth({ ...AWS, ...POOLS });
const theirs = synth({ ...AWS, ...POOLS, cluster_name: "test-2" });
const controlPlane = policiesOf(ours, "iam_control-plane");

const resourceTags = (tags: [string, string][]) =>
  Object.fromEntries(tags.map(([key, value]) => [`aws:ResourceTag/${key}`, value]));

describe.each(["autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup"])("%s", (action) => {
  /** The call against a stack's group, with the tags that the stack really gives it. */
  const on = (policies: object[], template: typeof ours) => {
    const { name, tag } = template.only("aws_autoscaling_group");
    const arn = `arn:aws:autoscaling:eu-west-1:${ACCOUNT}:autoScalingGroup:0b5c:autoScalingGroupName/${name}`;
    return simulate(policies, action, arn, resourceTags(tag.map(({ key, value }: any) => [key, value])));
  };

  test("is allowed to control planes on their own groups only", async () => {
    expect([await on(controlPlane, ours), await on(controlPlane, theirs)]).toEqual(["Allowed", "ImplicitlyDenied"]);
  });

  test("is denied to workers on both", async () => {
    const worker = policiesOf(ours, "iam_worker");
    expect([await on(worker, ours), await on(worker, theirs)]).toEqual(["ImplicitlyDenied", "ImplicitlyDenied"]);
  });
});

const ELB = `arn:aws:elasticloadbalancing:eu-west-1:${ACCOUNT}`;
const BALANCER = `${ELB}:loadbalancer/net/k8s-a/1`;
const GROUP = `arn:aws:ec2:eu-west-1:${ACCOUNT}:security-group/sg-1`;

describe.each([
  ["the cloud controller", (cluster: string) => [`kubernetes.io/cluster/${cluster}`, "owned"]],
  ["the load balancer controller", (cluster: string) => ["elbv2.k8s.aws/cluster", cluster]],
])("%s", (_, tagFor) => {
  test.each<[string, string, string, object?]>([
    ["elasticloadbalancing:CreateLoadBalancer", BALANCER, "Request"],
    [
      "elasticloadbalancing:AddTags",
      BALANCER,
      "Request",
      { "elasticloadbalancing:CreateAction": "CreateLoadBalancer" },
    ],
    ["elasticloadbalancing:CreateListener", BALANCER, "Resource"],
    ["elasticloadbalancing:DeleteListener", `${ELB}:listener/net/k8s-a/1/2`, "Resource"],
    ["elasticloadbalancing:RegisterTargets", `${ELB}:targetgroup/k8s-a/1`, "Resource"],
    ["elasticloadbalancing:DeleteLoadBalancer", BALANCER, "Resource"],
    ["ec2:CreateSecurityGroup", GROUP, "Request"],
    ["ec2:CreateTags", GROUP, "Request", { "ec2:CreateAction": "CreateSecurityGroup" }],
    ["ec2:AuthorizeSecurityGroupIngress", GROUP, "Resource"],
  ])("may call %s for this cluster alone", async (action, resource, kind, more = {}) => {
    const as = (cluster: string) => {
      const [key, value] = tagFor(cluster);
      return simulate(controlPlane, action, resource, { [`aws:${kind}Tag/${key}`]: value!, ...more });
    };
    expect([await as("test"), await as("test-2")]).toEqual(["Allowed", "ImplicitlyDenied"]);
  });
});

test("no controller can delete the API load balancer, adopt a stranger's group or rewrite user data", async () => {
  const own = resourceTags(Object.entries(ours.only("aws_lb").tags));
  expect(await simulate(controlPlane, "elasticloadbalancing:DeleteLoadBalancer", BALANCER, own)).toBe(
    "ImplicitlyDenied",
  );
  const adopt = { "aws:RequestTag/kubernetes.io/cluster/test": "owned" };
  expect(await simulate(controlPlane, "ec2:CreateTags", GROUP, adopt)).toBe("ImplicitlyDenied");
  const instance = `arn:aws:ec2:eu-west-1:${ACCOUNT}:instance/i-1`;
  expect(await simulate(controlPlane, "ec2:ModifyInstanceAttribute", instance)).toBe("ImplicitlyDenied");
});

test.each<[object, string[]]>([
  [{}, ["test-cloud-controller", "test-load-balancer-controller"]],
  [{ enable_lb_controller: false, ...POOLS }, ["test-cloud-controller", "test-cluster-autoscaler"]],
  [{ enable_ccm: false }, []],
])("policies follow the switches %j", (variables, names) => {
  expect(
    synth({ ...AWS, ...variables })
      .all("aws_iam_policy")
      .map(({ name }) => name),
  ).toEqual(names);
});

test("workers get Systems Manager's policy on request, and nothing else ever", () => {
  const ofWorkers = (variables: object) =>
    synth({ ...AWS, ...POOLS, ...variables })
      .all("aws_iam_role_policy_attachment")
      .filter(({ role }) => role.includes("iam_worker"))
      .map(({ policy_arn }) => policy_arn);
  expect(ofWorkers({})).toEqual([]);
  const china = { region: "cn-north-1", availability_zones: ["cn-north-1a"], enable_ssm: true };
  expect(ofWorkers(china)).toEqual(["arn:aws-cn:iam::aws:policy/AmazonSSMManagedInstanceCore"]);
});

test("the longest cluster name fits IAM's limits", () => {
  const template = synth({ ...AWS, ...POOLS, cluster_name: "n".repeat(48) });
  expect(template.all("aws_iam_role").map(({ name }) => name.length <= 64)).toEqual([true, true]);
  expect(template.all("aws_iam_policy").map(({ policy }) => policy.length <= 6144)).toEqual([true, true, true]);
});

describeUpstream("against upstream's policies", () => {
  const actionsOf = (policy: any): string[] => policy.Statement.flatMap((statement: any) => statement.Action);
  const lacking = (name: string, file: string) => {
    const granted = actionsOf(JSON.parse(ours.at(`aws_iam_policy.iam_control-plane_${name}`).policy));
    const covers = (action: string) =>
      granted.some((own) => own === action || (own.endsWith("*") && action.startsWith(own.slice(0, -1))));
    return [...new Set(actionsOf(JSON.parse(readUpstream(file))))].filter((action) => !covers(action));
  };

  test("the load balancer controller lacks nothing", () => {
    expect(lacking("load-balancer-controller", "aws-load-balancer-controller/iam_policy.json")).toEqual([]);
  });

  test("the autoscaler lacks only the call for EKS", () => {
    expect(lacking("cluster-autoscaler", "cluster-autoscaler/iam-policy.json")).toEqual(["eks:DescribeNodegroup"]);
  });

  test("the cloud controller lacks only what served routes, volumes and groups", () => {
    const missing = lacking("cloud-controller", "aws-cloud-controller-manager/iam-policy-control-plane.json");
    expect(
      missing.filter((action) => !/Route$|Volumes?$|^kms:|^autoscaling:|ModifyInstanceAttribute/.test(action)),
    ).toEqual([]);
  });
});
