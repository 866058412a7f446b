import { mapValues } from "../../core/collections";
import { parseTaint, type Taint } from "../../core/kubernetes";
import { hasNvidiaGpu, withGpus } from "../../modules/pools/gpu";
import type { Autoscaler, WorkerPool } from "../../modules/pools/pool";
import type { ClusterSpec, PoolSpec } from "../../spec/cluster";
import type { Fields, Setting } from "../../spec/setting";
import type { PoolsVariables, PoolVariables } from "./variables";

export function resolveTaints(written: Setting<readonly string[]>): Setting<Taint[]> {
  return written.map((taints) => taints.flatMap((taint) => parseTaint(taint) ?? []));
}

/** A platform's defaults for the settings that a pool leaves unset. */
export interface PoolDefaults extends Pick<WorkerPool, "extensions" | "shrinksEagerly"> {
  readonly rootVolumeSizeGiB: Setting<number> | number;
}

function resolvePool(pool: Setting<PoolVariables>, defaults: PoolDefaults): PoolSpec {
  const resolved = pool.resolve({
    ...pool.pick(
      "instance_types",
      "instance_categories",
      "min_generation",
      "architecture",
      "spot",
      "availability_zones",
    ),
    ...pool.pick("min_size", "max_size", "limits", "labels", "ami_version"),
    ...pool.pick("consolidation_policy", "consolidate_after", "expire_after", "termination_grace_period"),
    taints: resolveTaints(pool.at("taints")),
    startupTaints: resolveTaints(pool.at("startup_taints")),
    scaleUpAt: pool.at("scale_up_at").ifSet((at) => at.resolve(at.pick("memory_percent", "cpu_percent"))),
    amiId: pool.at("talos_ami"),
    extensions: pool.at("talos_extensions").or(defaults.extensions),
    rootVolumeSizeGiB: pool.at("root_volume_size").or(defaults.rootVolumeSizeGiB),
    shrinksEagerly: defaults.shrinksEagerly,
  });
  const kinds = resolved.instanceTypes ?? resolved.instanceCategories ?? [];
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
