import { eksAmiType, groupRoll } from "../../lib/modules/aws/eks/rules";
import { EKS_VERSIONS } from "../../lib/core/versions";
import { EITHER_POOL, EKS, KARPENTER_POOL } from "../support/eks";
import { strayValues } from "../support/helm-values";
import { describeUpstream } from "../support/upstream";
import { AWS, shipped, synth } from "../support/variables";

const GROUPS = { ...EKS, autoscaler: "cluster-autoscaler", worker_pools: { p: EITHER_POOL } };
const KARPENTER = { ...EKS, worker_pools: { p: KARPENTER_POOL } };
const TALOS = { ...AWS, worker_count: 0, autoscaler: "karpenter", worker_pools: { p: KARPENTER_POOL } };

const objectsOf = (variables: object) => synth(variables).json.locals.node_pool_p_objects;

test.each([GROUPS, KARPENTER, TALOS])("pairing %# refers only to what it declares", (variables) => {
  expect(synth(variables).danglingReferences).toEqual([]);
});

test.each([
  [[], { endpoint_public_access: false }, 0],
  [["10.1.0.0/16"], { endpoint_public_access: false }, 1],
  [["10.1.0.0/16", "8.8.8.0/24"], { endpoint_public_access: true, public_access_cidrs: ["8.8.8.0/24"] }, 1],
  [["0.0.0.0/0"], { endpoint_public_access: true, public_access_cidrs: ["0.0.0.0/0"] }, 0],
])("admin ranges %j open the endpoint no wider than they say", (allowed_admin_cidrs, access, rules) => {
  const template = synth({ ...EKS, allowed_admin_cidrs });
  const { endpoint_public_access, public_access_cidrs } = template.only("aws_eks_cluster").vpc_config;
  expect({ endpoint_public_access, public_access_cidrs }).toEqual(access);
  expect(template.all("aws_vpc_security_group_ingress_rule")).toHaveLength(rules);
});

test("a profile reaches the token command as one argument, and the kubeconfig command quoted", () => {
  const { provider, output } = synth({ ...EKS, aws_profile: "it's ${mine}" }).json;
  expect(provider.helm[0].kubernetes.exec.args.slice(-2)).toEqual(["--profile", "it's $${mine}"]);
  expect(provider.kubernetes[0].exec[0].args).toEqual(provider.helm[0].kubernetes.exec.args);
  expect(output.kubeconfig_command.value).toMatch(/ --profile 'it'\\''s \$\$\{mine\}'$/);
});

test("the longest cluster and pool names fit every limit, and stay distinct", () => {
  const worker_pools = Object.fromEntries(["a", "b"].map((end) => ["p".repeat(62) + end, KARPENTER_POOL]));
  const template = synth({ ...EKS, cluster_name: "n".repeat(48), worker_pools });
  const limits = {
    aws_iam_role: 64,
    aws_cloudwatch_event_rule: 64,
    aws_sqs_queue: 80,
    aws_iam_policy: 128,
    helm_release: 53,
  };
  for (const [type, limit] of Object.entries(limits)) {
    const names = template.all(type).map(({ name }) => name);
    expect(new Set(names).size).toBe(names.length);
    expect(Math.max(...names.map((name) => name.length))).toBeLessThanOrEqual(limit);
  }
});

test("an EKS add-on takes the user's version, and their values over ours", () => {
  const values = { controller: { replicaCount: 1, nodeSelector: null }, note: "${x}" };
  const template = synth({ ...EKS, eks_addons: { "aws-ebs-csi-driver": { version: "v1.50.0-eksbuild.1", values } } });
  const addon = template.at("aws_eks_addon.aws-ebs-csi-driver");
  expect(addon.addon_version).toBe("v1.50.0-eksbuild.1");
  expect(JSON.parse(addon.configuration_values)).toEqual({
    controller: { replicaCount: 1, extraVolumeTags: { Cluster: "test" } },
    note: "$${x}",
  });
});

test.each([
  [3, { max_unavailable: 1 }, "120m"],
  [10, { max_unavailable: 1 }, "260m"],
  [12, { max_unavailable_percentage: 10 }, "300m"],
  [400, { max_unavailable_percentage: 10 }, "440m"],
])("a group of up to %d nodes rolls with %j, and may take %s", (max_size, update_config, update) => {
  const template = synth({ ...GROUPS, worker_pools: { p: { ...EITHER_POOL, max_size } } });
  const group = template.at("aws_eks_node_group.pool_p");
  expect([group.update_config, group.timeouts]).toEqual([update_config, { update }]);
});

test("the timeout covers a drain of 15 minutes in every round, at any size up to the maximum", () => {
  for (let maxSize = 1; maxSize <= 450; maxSize++) {
    const { unavailable, timeoutMinutes } = groupRoll(maxSize);
    const percent = "maxUnavailablePercentage" in unavailable ? unavailable.maxUnavailablePercentage : 0;
    const rounds = (size: number) => Math.ceil(size / Math.max(1, Math.floor((size * percent) / 100)));
    const most = Math.max(...Array.from({ length: maxSize }, (_, index) => rounds(index + 1)));
    expect(timeoutMinutes).toBeGreaterThan(most * 15);
  }
});

test.each([
  ["tagged", "AmazonEBSCSIDriverPolicyV2"],
  ["all", "service-role/AmazonEBSCSIDriverPolicy"],
])("ebs_csi_volumes = %s attaches %s, at the address that it always had", (ebs_csi_volumes, policy) => {
  const address = "aws_iam_role_policy_attachment.ebs_csi_role_service-role-AmazonEBSCSIDriverPolicy";
  expect(synth({ ...EKS, ebs_csi_volumes }).at(address).policy_arn).toBe(`arn:aws:iam::aws:policy/${policy}`);
});

test("the shipped file has the newest version that we support", async () => {
  expect((await shipped("eks")).kubernetes_version).toBe(EKS_VERSIONS.at(-1));
});

test("without the load balancer controller there is no role for it", () => {
  expect(synth({ ...EKS, enable_lb_controller: false }).text).not.toMatch(/lb_controller|load-balancer/);
});

test("pools still wait for the controller's permissions when the user installs the controller", () => {
  const template = synth({ ...KARPENTER, addons: { karpenter: { enabled: false } } });
  expect(template.release("karpenter")).toBeUndefined();
  expect(template.at("helm_release.node_pool_p").depends_on).toContain("terraform_data.karpenter_provided");
});

test("the oldest generation is included, and a destroy outwaits the longest drain", () => {
  const p = { ...KARPENTER_POOL, min_generation: 3, termination_grace_period: "1h30m", ami_version: "v20260801" };
  const variables = { ...EKS, worker_pools: { p } };
  const objects = objectsOf(variables);
  expect(objects.pool.spec.template.spec.requirements).toContainEqual({
    key: "karpenter.k8s.aws/instance-generation",
    operator: "Gt",
    values: ["2"],
  });
  expect(objects.class.spec.amiSelectorTerms).toEqual([{ alias: "al2023@v20260801" }]);
  expect(synth(variables).at("helm_release.node_pool_p")).toMatchObject({ wait: true, timeout: 5700 });
});

test("the queue takes five kinds of event, from its own rules alone", () => {
  const template = synth(EKS);
  const [allow] = JSON.parse(template.only("aws_sqs_queue_policy").policy).Statement;
  const rules = Object.keys(template.blocks("aws_cloudwatch_event_rule"));
  expect(rules).toHaveLength(5);
  expect(allow.Condition.ArnEquals["aws:SourceArn"]).toEqual(
    rules.map((rule) => `\${aws_cloudwatch_event_rule.${rule}.arn}`),
  );
  expect(template.values("karpenter").settings.interruptionQueue).toBe(template.only("aws_sqs_queue").name);
});

test("Karpenter on Talos has no group and no EKS, and leaves the control planes tainted", () => {
  const template = synth(TALOS);
  expect(template.addresses.filter((address) => /aws_(eks|autoscaling|launch_template)/.test(address))).toEqual([]);
  expect(template.values("karpenter").settings.eksControlPlane).toBe(false);
  expect(template.text).not.toContain("allowSchedulingOnControlPlanes");
});

test.each([
  ["m6i.large", "AL2023_x86_64_STANDARD"],
  ["m7g.large", "AL2023_ARM_64_STANDARD"],
  ["g6.xlarge", "AL2023_x86_64_NVIDIA"],
  ["g5g.xlarge", "AL2023_ARM_64_NVIDIA"],
  ["g4ad.xlarge", "AL2023_x86_64_STANDARD"],
  ["inf2.xlarge", "AL2023_x86_64_NEURON"],
])("%s boots %s", (type, image) => expect(eksAmiType(type)).toBe(image));

describeUpstream("our values are keys of upstream's charts", () => {
  test.each<[string, object, string[]]>([
    ["karpenter", KARPENTER, ["nodeSelector"]],
    // The chart passes `strategy` on whole.
    ["karpenter", TALOS, ["nodeSelector", "strategy"]],
    ["aws-load-balancer-controller", KARPENTER, []],
    ["cluster-autoscaler", GROUPS, ["extraArgs"]],
  ])("%s, pairing %#", (chart, variables, open) => {
    expect(strayValues(chart, synth(variables).values(chart), open)).toEqual([]);
  });
});
