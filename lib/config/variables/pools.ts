import type { z } from "zod";
import { mapValues } from "../../core/collections";
import { hasNvidiaGpu, withGpus } from "../../core/gpu";
import type { Thresholds } from "../../core/headroom";
import { CONSOLIDATION_POLICIES, type KarpenterPool } from "../../core/karpenter";
import { formatTaint, parseTaint, TAINT_EFFECTS } from "../../core/kubernetes";
import { dnsLabelRule } from "../../core/names";
import { AUTOSCALERS, type Autoscaler, type PoolNodes, type WorkerPool } from "../../core/pools";
import type { VariablesOf } from "../platform";
import { flag, list, map, number, object, oneOf, set, text, type Schema } from "../types";
import { zones } from "./aws";

const taint = text(
  (written) =>
    parseTaint(written) ? undefined : `write key=value:Effect or key:Effect, with one of ${TAINT_EFFECTS.join(", ")}`,
  (written) => {
    const parsed = parseTaint(written);
    return parsed ? formatTaint(parsed) : written;
  },
);

const duration = text(undefined, (written) => written.replace(/^never$/i, "Never"));

/** The settings that only Karpenter can honour. */
export const karpenterSettings = {
  instance_categories: set(text())
    .optional()
    .describe("Karpenter: instead of types, the letters before their generation, such as `m` for m5 and m7g."),
  min_generation: number().optional().describe("Karpenter: the oldest generation of the categories."),
  limits: object({
    cpu: number().optional().describe("In vCPUs."),
    memory: text().optional().describe("With a unit, as in `256Gi`."),
    gpu: number().optional().describe("NVIDIA GPUs."),
  })
    .optional()
    .describe("Karpenter: the most that the pool's nodes may have between them."),
  consolidation_policy: oneOf(CONSOLIDATION_POLICIES)
    .optional()
    .describe("Karpenter: which nodes may be removed to save money. Defaults to `WhenEmptyOrUnderutilized`."),
  consolidate_after: duration
    .optional()
    .describe("Karpenter: how long after its pods last changed a node may go, or `Never`. Defaults to `5m`."),
  expire_after: duration
    .optional()
    .describe("Karpenter: the age at which a node is replaced, or `Never`. Defaults to `720h`."),
  termination_grace_period: duration
    .optional()
    .describe("Karpenter: how long a drain may take before the remaining pods are deleted. Defaults to `10m`."),
};

/** The settings of a pool on every platform. Which of them are required depends on the autoscaler. */
export const poolSettings = {
  instance_types: list(text())
    .optional()
    .describe("Types of one architecture. Cluster Autoscaler requires them, of one size, and prefers the first."),
  min_size: number().optional().describe("The fewest nodes. Cluster Autoscaler requires it; Karpenter takes only 0."),
  max_size: number()
    .optional()
    .describe("The most nodes. Cluster Autoscaler requires it, and equal to `min_size` it fixes the pool's size."),
  architecture: oneOf(["amd64", "arm64"]).optional().describe("Defaults to that of the types, or to `amd64`."),
  spot: flag().default(false).describe("Launches spot instances."),
  labels: map(text()).default({}).describe("Node labels."),
  taints: set(taint).default([]).describe("Node taints, as `key=value:Effect` or `key:Effect`."),
  startup_taints: set(taint)
    .default([])
    .describe("Taints that a node starts with and a DaemonSet removes. The autoscaler waits for that."),
  availability_zones: zones.optional().describe("Some of the cluster's zones. Defaults to all of them."),
  root_volume_size: number().optional().describe("In GiB. Defaults to the cluster's `root_volume_size`."),
  scale_up_at: object({
    memory_percent: number().optional().describe("From 30 to 95."),
    cpu_percent: number().optional().describe("From 30 to 95."),
  })
    .optional()
    .describe("Grows the pool when pods request more than this share of it, before any has to wait."),
  ...karpenterSettings,
};

/** A pool, with the settings that one platform or another adds. */
export type PoolVariables = VariablesOf<typeof poolSettings> & {
  readonly talos_ami?: string;
  readonly talos_extensions?: string[];
  readonly ami_version?: string;
};

export interface PoolsVariables {
  readonly autoscaler: Autoscaler;
  readonly worker_pools: Readonly<Record<string, PoolVariables>>;
}

export function workerPools<Shape extends z.ZodRawShape>(settings: Shape): Schema<Record<string, VariablesOf<Shape>>> {
  return map(object(settings)).default({}).describe("Pools of workers that scale by themselves, by name.");
}

export const removePools = set(text(dnsLabelRule))
  .default([])
  .describe(
    "Pools that may be destroyed with all their nodes: dropped, renamed, replaced or given to the other autoscaler.",
  );

export function autoscalerVariable(usual: Autoscaler): Schema<Autoscaler> {
  return oneOf(AUTOSCALERS).default(usual).describe("What scales the pools.");
}

export function thresholdsOf({ scale_up_at: at }: PoolVariables): Thresholds | undefined {
  return at && { memoryPercent: at.memory_percent, cpuPercent: at.cpu_percent };
}

export function isGpuPool(pool: PoolVariables): boolean {
  const kinds = pool.instance_types ?? pool.instance_categories ?? [];
  return kinds.length > 0 && kinds.every(hasNvidiaGpu);
}

function nodesOf(pool: PoolVariables, rootVolumeSizeGiB?: number): PoolNodes {
  const nodes = {
    scaleUpAt: thresholdsOf(pool),
    spot: pool.spot,
    labels: pool.labels,
    taints: pool.taints.flatMap((written) => parseTaint(written) ?? []),
    startupTaints: pool.startup_taints.flatMap((written) => parseTaint(written) ?? []),
    availabilityZones: pool.availability_zones,
    amiId: pool.talos_ami,
    extensions: pool.talos_extensions,
    rootVolumeSizeGiB: pool.root_volume_size ?? rootVolumeSizeGiB,
  };
  return isGpuPool(pool) ? withGpus(nodes) : nodes;
}

/** The pools under Cluster Autoscaler, and none under Karpenter. One that lacks a required setting is left out. */
export function groupPools(v: PoolsVariables, rootVolumeSizeGiB?: number): Record<string, WorkerPool> {
  const pools = mapValues(v.autoscaler === "cluster-autoscaler" ? v.worker_pools : {}, (pool, name) => {
    const { instance_types: instanceTypes, min_size: minSize, max_size: maxSize } = pool;
    if (!instanceTypes || minSize === undefined || maxSize === undefined) return [];
    return [[name, { ...nodesOf(pool, rootVolumeSizeGiB), instanceTypes, minSize, maxSize }] as const];
  });
  return Object.fromEntries(Object.values(pools).flat());
}

/** The pools under Karpenter, and none under Cluster Autoscaler. */
export function karpenterPools(v: PoolsVariables, rootVolumeSizeGiB?: number): Record<string, KarpenterPool> {
  return mapValues(v.autoscaler === "karpenter" ? v.worker_pools : {}, (pool) => ({
    ...nodesOf(pool, rootVolumeSizeGiB),
    instanceTypes: pool.instance_types,
    instanceCategories: pool.instance_categories,
    minGeneration: pool.min_generation,
    architecture: pool.architecture,
    limits: pool.limits,
    maxSize: pool.max_size,
    consolidationPolicy: pool.consolidation_policy,
    consolidateAfter: pool.consolidate_after,
    expireAfter: pool.expire_after,
    terminationGracePeriod: pool.termination_grace_period,
    amiVersion: pool.ami_version,
  }));
}

/** Every pool, whichever autoscaler has it. */
export function scalingPools(v: PoolsVariables): Record<string, WorkerPool | KarpenterPool> {
  return { ...groupPools(v), ...karpenterPools(v) };
}

export function poolAddonNeeds(
  v: PoolsVariables,
  system: "talos" | "eks",
): Record<"spotHandler" | "devicePlugin" | "headroom", boolean> {
  const pools = Object.values(v.worker_pools);
  return {
    // Karpenter and EKS's managed groups drain their own spot nodes.
    spotHandler: system === "talos" && v.autoscaler === "cluster-autoscaler" && pools.some(({ spot }) => spot),
    devicePlugin: pools.some(isGpuPool),
    headroom: pools.some(({ scale_up_at }) => scale_up_at),
  };
}
