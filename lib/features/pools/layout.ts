import { sortedUnique } from "../../core/collections";
import { poolKinds } from "../../modules/aws/rules/instance-choice";
import type { AwsSpec, ClusterSpec } from "../../spec/cluster";
import type { PlacedPool } from "../../spec/layout";

type PoolKind = "Auto Scaling group" | "managed node group" | "Karpenter";

export function placePools(pools: ClusterSpec["pools"], kind: PoolKind, aws?: AwsSpec): PlacedPool[] {
  // A group prefers its first instance type, so its order is kept. Karpenter ignores the order.
  const listed = (types: readonly string[]): string => (kind === "Karpenter" ? sortedUnique(types) : types).join(", ");
  return Object.entries(pools).map(([name, pool]) => ({
    name,
    kind,
    types: [
      `${pool.instanceTypes ? "" : pool.instanceFamilies ? "family " : "category "}${listed(poolKinds(pool))}`,
      ...(pool.instanceCpus ? [`of ${listed(pool.instanceCpus.map(String))} vCPUs`] : []),
      ...((pool.capacityTypes ?? []).length > 1 ? ["as spot or on demand"] : []),
    ].join(" "),
    spot: pool.spot,
    min: pool.minSize ?? 0,
    max: pool.maxSize,
    limits: pool.limits,
    zones: pool.availabilityZones ?? aws?.availabilityZones ?? [],
    volumeGiB: pool.rootVolumeSizeGiB,
    settings: pool,
  }));
}
