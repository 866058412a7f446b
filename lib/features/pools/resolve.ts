import { mapValues } from "../../core/collections";
import { parseTaint, type Taint } from "../../core/kubernetes";
import { poolKinds } from "../../modules/aws/rules/instance-choice";
import { hasNvidiaGpu, withGpus } from "../../modules/pools/gpu";
import type { Autoscaler, WorkerPool } from "../../modules/pools/pool";
import type { ClusterSpec, PoolSpec } from "../../spec/cluster";
import type { Fields, Setting } from "../../spec/setting";
import type { PoolsVariables, PoolVariables } from "./variables";

export function resolveTaints(written: Setting<readonly string[]>): Setting<Taint[]> {
  return written.map((taints) => taints.flatMap((taint) => parseTaint(taint) ?? []));
}

/** A platform's defaults for the settings that a pool leaves unset. */
export interface PoolDefaults extends Pick<WorkerPool, "extensions" | "kernelArgs" | "shrinksEagerly"> {
  readonly rootVolumeSizeGiB: Setting<number> | number;
  /** Returns the limit on pods that follows for a pool from the cluster's other settings. */
  readonly impliedMaxPods?: (pool: PoolVariables) => number | undefined;
}

function resolvePool(pool: Setting<PoolVariables>, defaults: PoolDefaults): PoolSpec {
  const architecture = pool.at("architecture");
  const resolved = pool.resolve({
    ...pool.pick(
      "instance_types",
      "instance_categories",
      "min_generation",
      "instance_families",
      "instance_cpus",
      "capacity_types",
      "availability_zones",
    ),
    ...pool.pick("min_size", "max_size", "limits", "labels", "ami_version", "max_pods", "patches"),
    architecture: architecture.map((value) => (Array.isArray(value) ? undefined : value)),
    architectures: architecture.map((value) => (Array.isArray(value) ? value : undefined)),
    spot: pool.at("spot").map((spot) => spot || pool.value.capacity_types?.join() === "spot"),
    impliedMaxPods: defaults.impliedMaxPods?.(pool.value),
    kernelArgs: pool.at("kernel_args").or(defaults.kernelArgs),
    ...pool.pick("consolidation_policy", "consolidate_after", "expire_after", "termination_grace_period"),
    taints: resolveTaints(pool.at("taints")),
    startupTaints: resolveTaints(pool.at("startup_taints")),
    scaleUpAt: pool.at("scale_up_at").ifSet((at) => at.resolve(at.pick("memory_percent", "cpu_percent"))),
    amiId: pool.at("talos_ami"),
    extensions: pool.at("talos_extensions").or(defaults.extensions),
    rootVolumeSizeGiB: pool.at("root_volume_size").or(defaults.rootVolumeSizeGiB),
    shrinksEagerly: defaults.shrinksEagerly,
  });
  const kinds = poolKinds(resolved);
  return kinds.length > 0 && kinds.every(hasNvidiaGpu) ? withGpus(resolved) : resolved;
}

/** Treats a pool as a group. A missing size, already reported by `poolConflicts`, is NaN to avoid a second error. */
function asGroup(pool: PoolSpec): PoolSpec & WorkerPool {
  const { instanceTypes = [], minSize = NaN, maxSize = NaN } = pool;
  return { ...pool, instanceTypes, minSize, maxSize };
}

export function resolvePools(
  v: Setting<PoolsVariables>,
  defaults: PoolDefaults,
): Fields<ClusterSpec, "autoscaler" | "groups" | "nodePools"> & { pools: Setting<ClusterSpec["pools"]> } {
  const autoscaler = v.at("autoscaler").or<Autoscaler>("cluster-autoscaler");
  const pools = v.at("worker_pools").each((pool) => resolvePool(pool, defaults));
  const isKarpenter = autoscaler.value === "karpenter";
  return {
    autoscaler,
    pools,
    groups: isKarpenter ? {} : mapValues(pools.value, asGroup),
    nodePools: isKarpenter ? pools.value : {},
  };
}
