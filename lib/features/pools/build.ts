import { Token } from "cdktf";
import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { KarpenterNodePool, type KarpenterNodePoolProps, type TalosBoot } from "../../modules/addons/karpenter/pool";
import { InstanceTypeFacts } from "../../modules/aws/launch-checks";
import type { KarpenterPool, PoolLimits } from "../../modules/aws/rules/karpenter";
import type { ClusterIdentity } from "../../modules/aws/rules/tags";
import { hcl } from "../../terraform/expressions";
import { poolGuard } from "./guards";

export interface NodePoolSetting extends Pick<
  KarpenterNodePoolProps,
  "subnetIds" | "securityGroupId" | "instanceProfileName" | "avoidUnfitTypes" | "followsImpliedMaxPods" | "dependsOn"
> {
  /** Returns the image and machine config that a pool boots. It is set only on Talos. */
  readonly image?: (pool: KarpenterPool, name: string) => TalosBoot;
}

/**
 * Returns a pool's limits. Karpenter can exceed a node limit in one burst of launches, so a maximum size also becomes a
 * CPU limit. The lookup of the instance types also fails the plan if the region lacks one of them.
 */
function boundedLimits(scope: Construct, { instanceTypes, maxSize, limits }: KarpenterPool): PoolLimits | undefined {
  if (!instanceTypes) return limits;
  const types = new InstanceTypeFacts(scope, "types", instanceTypes).describe(instanceTypes);
  if (maxSize === undefined) return limits;
  const full = hcl`${maxSize} * max(${types}[*].default_vcpus...)`;
  return { ...limits, cpu: Token.asNumber(limits?.cpu === undefined ? full : hcl`min(${limits.cpu}, ${full})`) };
}

export function addNodePools(
  stack: Construct,
  identity: ClusterIdentity,
  pools: Readonly<Record<string, KarpenterPool>>,
  { image, ...setting }: NodePoolSetting,
): Record<string, KarpenterNodePool> {
  const dependsOn = [...(setting.dependsOn ?? []), ...poolGuard(stack, "karpenter_guard")];
  return mapValues(pools, (pool, name) => {
    const scope = new Construct(stack, `node_pool_${name}`);
    const own = { name, limits: boundedLimits(scope, pool), talos: image?.(pool, name), dependsOn };
    return new KarpenterNodePool(scope, "Resource", { ...identity, ...pool, ...setting, ...own });
  });
}
