import fc from "fast-check";
import { parse } from "yaml";
import { idleNodes, placeholderRate, placeholdersPerNode } from "../../lib/modules/pools/thresholds";
import { strayValues } from "../support/helm-values";
import type { Template } from "../support/template";
import { describeUpstream } from "../support/upstream";
import { AWS, errors, shipped, synth, warnings } from "../support/variables";

const [SCALER, HANDLER, PLUGIN] = [
  "cluster-proportional-autoscaler",
  "aws-node-termination-handler",
  "nvidia-device-plugin",
];
const EKS = { ...AWS, platform: "eks", talos_version: null, kubernetes_version: "1.34" };
const TALOS = { ...AWS, worker_count: 0 };
const AT_70 = { scale_up_at: { memory_percent: 70 } };
const NVIDIA = [
  "siderolabs/nvidia-open-gpu-kernel-modules-production",
  "siderolabs/nvidia-container-toolkit-production",
];
const GPU = { instance_types: ["g5.xlarge"], talos_ami: "ami-0000aaaa", talos_extensions: NVIDIA };

function file(base: object, autoscaler: string, pool: object) {
  const { talos_version, ...rest } = base as any;
  const sizes = autoscaler === "karpenter" ? { limits: { cpu: 100 } } : { min_size: 1, max_size: 9 };
  return {
    ...rest,
    ...(talos_version && { talos_version }),
    autoscaler,
    worker_pools: { p: { instance_types: ["m6i.large"], ...sizes, ...pool } },
  };
}
const groups = (pool: object) => file(TALOS, "cluster-autoscaler", pool);
const karpenter = (pool: object) => file(TALOS, "karpenter", pool);
const placeholders = (template: Template) => template.json.locals.headroom_pool_p_objects.placeholders.spec;

describe.each([
  ["Talos", TALOS, "node-role.kubernetes.io/control-plane"],
  ["EKS", EKS, "cdktf-clusters/pool"],
])("on %s", (system, base, fixedNodeLabel) => {
  describe.each(["cluster-autoscaler", "karpenter"])("under %s", (autoscaler) => {
    test("one line gives placeholders that keep to their pool, and a scaler that runs outside it", () => {
      const template = synth(file(base, autoscaler, { ...AT_70, taints: ["a=b:NoExecute"] }));
      expect(placeholders(template)).not.toHaveProperty("replicas");
      expect(placeholders(template).template.spec).toMatchObject({
        nodeSelector: { "cdktf-clusters/pool": "p" },
        tolerations: [{ key: "a", operator: "Exists", effect: "NoExecute" }],
        containers: [{ resources: { requests: { memory: expect.stringContaining("type.memory_size") } } }],
      });
      const { options, nodeSelector } = template.values(SCALER);
      expect(options).toEqual({
        namespace: "headroom",
        target: "deployment/p",
        nodeLabels: { "cdktf-clusters/pool": "p" },
      });
      expect(Object.keys(nodeSelector)).toEqual([fixedNodeLabel]);
      expect(Object.values(nodeSelector)).not.toContain("p");
      expect(template.text.includes("scaledownutilizationthreshold")).toBe(autoscaler === "cluster-autoscaler");
      expect(template.danglingReferences).toEqual([]);
    });

    test("a spot pool gets the handler only where nothing else drains it", () => {
      const template = synth(file(base, autoscaler, { spot: true }));
      expect(Boolean(template.release(HANDLER))).toBe(system === "Talos" && autoscaler === "cluster-autoscaler");
    });

    test("a GPU pool gets its taint, its labels and the device plugin", () => {
      const template = synth(file(base, autoscaler, system === "Talos" ? GPU : { instance_types: GPU.instance_types }));
      expect(template.values(PLUGIN).tolerations).toEqual([{ operator: "Exists" }]);
      for (const text of ["nvidia.com/gpu.present", "k8s.amazonaws.com/accelerator", "present"])
        expect(template.text).toContain(text);
      expect(template.text.includes("nvidia_uvm")).toBe(system === "Talos");
    });
  });
});

test("a plain pool gets none of this", () => {
  const template = synth(groups({}));
  expect([SCALER, HANDLER, PLUGIN].map((chart) => template.release(chart))).toEqual([undefined, undefined, undefined]);
  expect(template.text).not.toMatch(/headroom|scaledown|nvidia/);
});

test("the spot handler is on the host's network of exactly the spot nodes", async () => {
  const template = synth(await shipped("aws"));
  const { daemonsetNodeSelector, useHostNetwork, enableSqsTerminationDraining } = template.values(HANDLER);
  expect([useHostNetwork, enableSqsTerminationDraining]).toEqual([true, false]);
  const labels = (pool: string) => parse(template.json.locals[`talos_pool_${pool}_patches`][0]).machine.nodeLabels;
  expect(labels("batch")).toMatchObject(daemonsetNodeSelector);
  expect(labels("general")).not.toMatchObject(daemonsetNodeSelector);
});

test("a GPU pool's own taint for the GPU replaces ours", () => {
  const { tag } = synth(groups({ ...GPU, taints: ["nvidia.com/gpu=true:NoSchedule"] })).only("aws_autoscaling_group");
  expect(tag.filter(({ key }: any) => key.includes("/taint/")).map(({ value }: any) => value)).toEqual([
    "true:NoSchedule",
  ]);
});

test("the scaler asks for a quarter of a placeholder less for each node, rounded up, at any size", () => {
  for (const percent of [30, 50, 70, 75, 95]) {
    const { nodesPerReplica } = synth(groups({ scale_up_at: { cpu_percent: percent } })).values(SCALER).config.linear;
    const perNode = placeholdersPerNode({ cpuPercent: percent });
    const sizes = Array.from({ length: 5000 }, (_, index) => index + 1);
    expect(
      sizes.filter((nodes) => Math.ceil(nodes / nodesPerReplica) !== nodes * perNode - Math.floor(nodes / 4)),
    ).toEqual([]);
  }
});

test("at any threshold an evenly loaded pool stops growing within a node or 10% of its ideal size", () => {
  const cases = [
    fc.integer({ min: 30, max: 95 }),
    fc.integer({ min: 1, max: 200 }),
    fc.integer({ min: 0, max: 100 }),
    fc.integer({ min: 0, max: 10 }),
  ] as const;
  const holds = fc.property(...cases, (percent, loaded, loadPercent, daemonPercent) => {
    const perNode = placeholdersPerNode({ memoryPercent: percent });
    const rate = placeholderRate({ memoryPercent: percent });
    const used = Math.max(loadPercent, daemonPercent);
    const absorbs = (usedPercent: number) => Math.floor(((100 - usedPercent) * perNode) / (100 - percent));
    expect(absorbs(daemonPercent)).toBeGreaterThan(perNode);
    let added = 0;
    while (loaded * absorbs(used) + added * absorbs(daemonPercent) < Math.ceil((loaded + added) * rate)) added++;
    const ideal = (loaded * used + added * daemonPercent) / percent;
    if (added > 0) expect(loaded + added).toBeLessThanOrEqual(Math.ceil(ideal * 1.1));
    expect(loaded + added).toBeGreaterThanOrEqual(ideal / (1 + 1 / 48) - 1e-9);
  });
  fc.assert(holds, { seed: 6, numRuns: 500 });
});

test.each<[object, string]>([
  [groups({ scale_up_at: {} }), "worker_pools.p.scale_up_at: names no threshold"],
  [
    groups({ scale_up_at: { memory_percent: 0.7 } }),
    "scale_up_at.memory_percent = 0.7: this is a percentage, not a fraction",
  ],
  [groups({ scale_up_at: { cpu_percent: 10 } }), "scale_up_at.cpu_percent = 10: DaemonSets alone could pass it"],
  [
    groups({ scale_up_at: { memory_percent: 100 } }),
    "leaves no room for a pod to start in; use a whole number from 30 to 95",
  ],
  [groups({ scale_up_at: { memory: 70 } }), "memory_percent"],
  [groups({ ...AT_70, max_size: 1 }), "the pool cannot grow"],
  [karpenter({ ...AT_70, instance_types: null, instance_categories: ["m"] }), "list instance_types of one size"],
  [karpenter({ ...AT_70, instance_types: ["m5.large", "m5.xlarge"] }), "list types of one size only"],
  [karpenter({ ...AT_70, consolidation_policy: "WhenEmpty" }), "the pool could not shrink"],
  [{ ...groups(AT_70), addons: { [SCALER]: { enabled: false } } }, "scale_up_at cannot work without it"],
  [{ ...groups({}), addons: { [HANDLER]: { version: "0.27.0" } } }, "no Auto Scaling group launches spot instances"],
  [groups({ ...GPU, talos_extensions: null }), `add "${NVIDIA[0]}" and "${NVIDIA[1]}"`],
  [
    groups({ ...GPU, talos_extensions: ["siderolabs/nonfree-kmod-nvidia-lts", NVIDIA[1]] }),
    'add "siderolabs/nvidia-container-toolkit-lts"',
  ],
  [
    groups({ ...GPU, instance_types: ["g4dn.xlarge", "m5.xlarge"] }),
    "g4dn.xlarge has an NVIDIA GPU and m5.xlarge has none",
  ],
])("refusal %#", (variables, message) => {
  expect(errors(variables)).toEqual([expect.stringContaining(message)]);
});

test("a pool that cannot shrink to its minimum says so", () => {
  expect(warnings(groups(AT_70))).toEqual([]);
  expect(warnings(groups({ ...AT_70, min_size: 0 }))).toEqual([expect.stringContaining("never shrinks below 1")]);
  expect(warnings(karpenter(AT_70))).toEqual([expect.stringContaining("never shrinks below 1")]);
  expect([51, 50, 34, 33].map((percent) => idleNodes({ memoryPercent: 90, cpuPercent: percent }))).toEqual([
    1, 2, 2, 3,
  ]);
});

describeUpstream("against upstream's charts", () => {
  test.each([SCALER, HANDLER])("%s has every value that we set", async (chart) => {
    expect(strayValues(chart, synth(await shipped("aws")).values(chart))).toEqual([]);
  });
});
