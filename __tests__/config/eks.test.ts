import { EITHER_POOL, EKS, KARPENTER_POOL } from "../support/eks";
import { AWS, errors, synth, warnings } from "../support/variables";

const TALOS = { ...AWS, worker_count: 0 };
const pool = (settings: object) => ({ worker_pools: { p: settings } });
const onlyError = (start: string, rest = "") => [
  expect.stringMatching(new RegExp(`^${escape(start)}.*${escape(rest)}`)),
];
const escape = (text: string) => text.replace(/[^\w\s]/g, "\\$&");
const ranges = (count: number) => Array.from({ length: count }, (_, index) => `8.8.${index}.0/24`);

test("the least file has no warning", () => expect(warnings(EKS)).toEqual([]));

test.each(["v1.34", "1.34.1", "V1.34.9", 1.34])("version %j means 1.34", (kubernetes_version) => {
  expect(synth({ ...EKS, kubernetes_version }).text).toBe(synth(EKS).text);
});

test.each<[object, string, string]>([
  [{ kubernetes_version: 1.3 }, "kubernetes_version = 1.3", "in quotes"],
  [{ kubernetes_version: "1.34.x" }, "kubernetes_version", "write one of"],
  [{ availability_zones: ["eu-west-1a", "eu-west-1a"] }, "availability_zones", "two zones"],
  [{ allowed_admin_cidrs: ranges(41) }, "allowed_admin_cidrs", "40 public"],
  [{ service_cidr: "8.8.0.0/16" }, "service_cidr", "10.0.0.0/8"],
  [{ vpc_cidr: "172.20.0.0/16" }, "service_cidr", "overlaps"],
  [{ admin_role_arns: ["arn:aws:sts::111122223333:assumed-role/a/me"] }, "admin_role_arns[0]", "session"],
  [{ admin_role_arns: ["admin"] }, "admin_role_arns[0]", "not the ARN"],
  [{ log_retention_days: 45 }, "log_retention_days", "30, 60"],
  [{ system_nodes: { min_size: 0 } }, "system_nodes.min_size", "1 or more"],
  [{ system_nodes: { max_size: 1 } }, "system_nodes.max_size", "below the minimum"],
  [{ system_nodes: { instance_types: ["t3a.small"] } }, "system_nodes.instance_types[0]", "t3.medium"],
  [{ root_volume_size: 10 }, "root_volume_size", "20"],
  [{ worker_pools: { system: KARPENTER_POOL } }, "worker_pools.system", "system_nodes"],
  [{ remove_nodes: ["wn-01"] }, "remove_nodes", "no fixed nodes"],
  [{ rebuild_nodes: ["wn-01"] }, "rebuild_nodes", "not a declared"],
  [{ talos_version: "v1.12.11" }, "talos_version", 'platform "eks"'],
  [pool({ ...KARPENTER_POOL, talos_ami: "ami-0aaaabbbb" }), "worker_pools.p.talos_ami", "unknown name"],
  [pool({ ...KARPENTER_POOL, ami_version: "20260801" }), "worker_pools.p.ami_version", "v20260801"],
  [pool({ ...EITHER_POOL, instance_types: ["t3.micro"] }), "worker_pools.p.instance_types[0]", "4 pods"],
  [{ eks_addons: { coredns: { version: "1.12.1" } } }, "eks_addons.coredns.version", "eksbuild"],
  [{ addons: { "cluster-autoscaler": { version: "9.0.0" } } }, "addons.cluster-autoscaler", "not installed"],
])("refuses %j", (edit, start, rest) => expect(errors({ ...EKS, ...edit })).toEqual(onlyError(start, rest)));

test.each<[object, string]>([
  [{ labels: { "node.kubernetes.io/role": "a" } }, "this prefix"],
  [{ labels: { empty: "" } }, "empty value"],
  [{ labels: { [`corp.example/${"k".repeat(60)}`]: "a" } }, "63 characters"],
  [{ max_size: 0 }, "1 or more"],
  [{ ami_version: "latest" }, "cannot honour"],
])("a managed group refuses %j", (edit, message) => {
  expect(errors({ ...EKS, autoscaler: "cluster-autoscaler", ...pool({ ...EITHER_POOL, ...edit }) })).toEqual(
    onlyError("worker_pools.p.", message),
  );
});

describe.each([
  ["EKS", EKS],
  ["Talos", TALOS],
])("on %s", (_, base) => {
  const karpenter = { ...base, autoscaler: "karpenter" };
  const groups = { ...base, autoscaler: "cluster-autoscaler" };

  test("one pool serves both autoscalers", () => {
    const same = pool({
      ...EITHER_POOL,
      architecture: "amd64",
      spot: true,
      labels: { a: "b" },
      taints: ["c:NoSchedule"],
    });
    expect([errors({ ...karpenter, ...same }), errors({ ...groups, ...same })]).toEqual([[], []]);
  });

  test.each(
    Object.entries({
      instance_categories: ["m"],
      min_generation: 5,
      limits: { cpu: 4 },
      consolidation_policy: "WhenEmpty",
      consolidate_after: "1m",
      expire_after: "Never",
      termination_grace_period: "1h",
    }),
  )("Cluster Autoscaler refuses %s", (setting, value) => {
    expect(errors({ ...groups, ...pool({ ...EITHER_POOL, [setting]: value }) })).toEqual(
      onlyError(`worker_pools.p.${setting}`, "cannot honour"),
    );
  });

  test.each(Object.keys(EITHER_POOL))("Cluster Autoscaler needs %s", (setting) => {
    expect(errors({ ...groups, ...pool({ ...EITHER_POOL, [setting]: null }) })).toEqual(
      onlyError(`worker_pools.p.${setting}: missing`),
    );
  });

  test.each([karpenter, groups])("a stated architecture must be the types' under $autoscaler", (variables) => {
    expect(errors({ ...variables, ...pool({ ...EITHER_POOL, architecture: "arm64" }) })).toEqual(
      onlyError("worker_pools.p.architecture", "m6i.large is amd64"),
    );
  });

  test.each<[object, string, string]>([
    [{ min_size: 1 }, "min_size", "no minimum"],
    [{ limits: null }, "limits", "no bound"],
    [{ limits: { gpu: 1 } }, "limits", "no bound"],
    [{ limits: null, max_size: 3 }, "limits", "no bound"],
    [{ limits: { memory: 64 } }, "limits.memory", "unit"],
    [{ limits: { cpu: -1 } }, "limits.cpu", "whole number"],
    [{ instance_categories: null }, "instance_types", "missing"],
    [{ instance_categories: [] }, "instance_categories", "list a category"],
    [{ instance_categories: ["m5"] }, "instance_categories", "not a category"],
    [{ instance_types: ["m5.large"] }, "instance_categories", "one of the two"],
    [{ instance_categories: null, instance_types: ["m5.large"], min_generation: 5 }, "min_generation", "categories"],
    [{ instance_categories: null, instance_types: ["m5.large", "m7g.large"] }, "instance_types", "architecture"],
    [{ expire_after: "30d" }, "expire_after", '"720h"'],
    [{ expire_after: "30s" }, "expire_after", "15m"],
    [{ consolidate_after: 30 }, "consolidate_after", '"30s"'],
    [{ termination_grace_period: "Never" }, "termination_grace_period", "duration"],
    [{ labels: { "karpenter.sh/nodepool": "x" } }, "labels", "keeps this prefix"],
    [{ taints: ["karpenter.sh/unregistered:NoExecute"] }, "taints", "keeps this prefix"],
    [{ taints: ["a=1:NoSchedule", "a=2:NoSchedule"] }, "taints", "two values"],
    [{ availability_zones: ["eu-west-1f"] }, "availability_zones", "not among"],
    [{ root_volume_size: 5 }, "root_volume_size", "whole number"],
  ])("Karpenter refuses %j", (edit, setting, message) => {
    expect(errors({ ...karpenter, ...pool({ ...KARPENTER_POOL, ...edit }) })).toEqual(
      onlyError(`worker_pools.p.${setting}`, message),
    );
  });

  test.each<[object, string, string]>([
    [{ tags: { "eks:eks-cluster-name": "x" } }, "tags", "choose another"],
    [{ tags: Object.fromEntries(ranges(39).map((key) => [key, "x"])) }, "tags", "remove 1"],
    [{ addons: { karpenter: { version: "1.15.0" } } }, "addons.karpenter.version", "one version"],
    [{ addons: { "karpenter-crd": { enabled: false } } }, "addons.karpenter-crd.enabled", "CRDs"],
  ])("Karpenter refuses settings elsewhere: %#", (edit, start, message) => {
    expect(errors({ ...karpenter, ...pool(KARPENTER_POOL), ...edit })).toEqual(onlyError(start, message));
  });

  test("a pool respelt is the same stack", () => {
    const written = (instance_types: string[], expire_after: string, cpu: unknown) =>
      synth({ ...karpenter, ...pool({ instance_types, expire_after, limits: { cpu } }) }).json.locals;
    expect(written(["m5.large", "c5.large", "m5.large"], "never", "8")).toEqual(
      written(["c5.large", "m5.large"], "Never", 8),
    );
  });
});

describe("Karpenter on Talos", () => {
  const base = { ...TALOS, autoscaler: "karpenter", ...pool(KARPENTER_POOL) };

  test.each<[object, string, string]>([
    [{ enable_ccm: false }, "enable_ccm", "recognises no node"],
    [
      { talos_ami: "ami-0aaaabbbbccccdddd", ...pool({ ...KARPENTER_POOL, architecture: "arm64" }) },
      "talos_ami",
      "cannot boot both",
    ],
    [{ worker_patches: [{ machine: { env: { A: "a".repeat(13000) } } }] }, "worker_patches", "cannot zip"],
  ])("refuses %#", (edit, start, message) => expect(errors({ ...base, ...edit })).toEqual(onlyError(start, message)));
});
