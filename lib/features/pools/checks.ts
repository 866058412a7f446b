import { eachEntry, given, problem, under, warning, type Problem } from "../../core/problems";
import { eksInstanceTypeRule, eksRootVolumeRule, managedGroupProblems } from "../../modules/aws/eks/rules";
import { groupProblems, groupTagCountRule, groupTags, managedGroupTags } from "../../modules/aws/rules/groups";
import { architectureProblems } from "../../modules/aws/rules/instance-choice";
import { alikeTypesRule, instanceTypeRule, talosInstanceTypeRule } from "../../modules/aws/rules/instance-types";
import { karpenterPoolProblems } from "../../modules/aws/rules/karpenter";
import { gpuExtensionsRule, hasNvidiaGpu, otherAccelerator, strayCategories } from "../../modules/pools/gpu";
import type { Autoscaler } from "../../modules/pools/pool";
import { idleNodes, thresholdProblems } from "../../modules/pools/thresholds";
import type { ClusterSpec, PoolSpec, TalosSpec } from "../../spec/cluster";

/** A /24, less the addresses that the CNI keeps. */
const ADDRESSES_PER_NODE = 250;

function thresholdFit(pool: PoolSpec, autoscaler: Autoscaler): string | false | undefined {
  const types = pool.instanceTypes;
  if (pool.minSize !== undefined && pool.minSize === pool.maxSize)
    return "the pool cannot grow; raise max_size, or remove this";
  // Under Cluster Autoscaler, the validation of the group already covers the remaining cases.
  if (autoscaler !== "karpenter") return undefined;
  if (!types) return "placeholders are sized from the instance type; list instance_types of one size";
  if (!types.some(instanceTypeRule) && alikeTypesRule(types))
    return "placeholders are sized from the instance type; list types of one size only";
  return (
    pool.consolidationPolicy === "WhenEmpty" &&
    'a node with placeholders is never empty, so the pool could not shrink; use consolidation_policy = "WhenEmptyOrUnderutilized"'
  );
}

function scaleUpProblems(pool: PoolSpec, autoscaler: Autoscaler): Problem[] {
  if (!pool.scaleUpAt) return [];
  const faults = [
    ...thresholdProblems(pool.scaleUpAt),
    ...given(["autoscaler"], problem([], thresholdFit(pool, autoscaler))),
  ];
  if (faults.length > 0) return faults;
  const idle = idleNodes(pool.scaleUpAt);
  return warning(
    [],
    idle > (pool.minSize ?? 0) &&
      `spare room needs a node to be on, so this pool never shrinks below ${idle}, whatever its minimum; to let it empty, remove this`,
  );
}

function gpuProblems({ instanceTypes, instanceFamilies, gpu, extensions }: PoolSpec, talos?: TalosSpec): Problem[] {
  const types = instanceTypes ?? instanceFamilies ?? [];
  const [withGpu, without] = [types.find(hasNvidiaGpu), types.find((type) => !hasNvidiaGpu(type))];
  return [
    ...problem(
      [instanceTypes ? "instanceTypes" : "instanceFamilies"],
      withGpu && without && `${withGpu} has an NVIDIA GPU and ${without} has none; give each its own pool`,
    ),
    ...given(
      ["talos_extensions"],
      problem(["extensions"], gpu && talos && gpuExtensionsRule(extensions ?? talos.extensions)),
    ),
  ];
}

function acceleratorAdvice({
  instanceTypes,
  instanceFamilies,
  instanceCategories: categories = [],
}: PoolSpec): Problem[] {
  const types = instanceTypes ?? instanceFamilies;
  const stray = types ? [] : strayCategories(categories);
  const unserved = (types ?? categories).find((kind) => otherAccelerator(kind) && !stray.includes(kind));
  return [
    ...warning(
      ["instanceCategories"],
      stray.length > 0 &&
        `a mixed pool gets no device plugin, so a node of ${stray.map((name) => `"${name}"`).join(" or ")} would be billed and never initialise. A new cluster launches none from this pool, but an older one still may; give each kind of accelerator its own pool`,
    ),
    ...warning(
      [instanceTypes ? "instanceTypes" : types ? "instanceFamilies" : "instanceCategories"],
      unserved &&
        `no device plugin is installed for the ${otherAccelerator(unserved)} accelerators of ${unserved}; install one yourself, or a pod that asks for them gets a node that it cannot use`,
    ),
  ];
}

/** Validates a pool as the resource that it becomes: an Auto Scaling group, a managed node group or a NodePool. */
function autoscalerProblems({ groups, hosting, identity }: ClusterSpec, name: string, pool: PoolSpec): Problem[] {
  const group = Object.hasOwn(groups, name) ? groups[name] : undefined;
  const onEks = hosting.system === "eks";
  if (!group) {
    return [
      ...karpenterPoolProblems(name, pool, onEks ? eksInstanceTypeRule : talosInstanceTypeRule("worker")),
      ...problem(["rootVolumeSizeGiB"], onEks && eksRootVolumeRule(pool.rootVolumeSizeGiB)),
    ];
  }
  const tags = onEks ? managedGroupTags(identity.clusterName, name, group) : groupTags(identity, name, group);
  return [
    ...architectureProblems(group),
    ...(onEks ? managedGroupProblems(name, group) : groupProblems(name, group)),
    ...problem([], groupTagCountRule(tags)),
  ];
}

export function poolProblems(spec: ClusterSpec): Problem[] {
  const { pools, autoscaler, protection } = spec;
  const stillDeclared = protection.removePools.filter((name) => Object.hasOwn(pools, name));
  return [
    ...stillDeclared.flatMap((name) =>
      warning(
        ["protection", "removePools"],
        `"${name}" is still declared, and any edit may replace it while it is listed; take it off the list afterwards`,
      ),
    ),
    ...eachEntry(["pools"], pools, (pool, name) => [
      ...given(["autoscaler"], autoscalerProblems(spec, name, pool)),
      ...under(["scaleUpAt"], scaleUpProblems(pool, autoscaler)),
      ...gpuProblems(pool, spec.talos),
      ...acceleratorAdvice(pool),
      ...warning(
        ["maxPods"],
        spec.talos &&
          (pool.maxPods ?? 0) > ADDRESSES_PER_NODE &&
          `a node's /24 has addresses for about ${ADDRESSES_PER_NODE} pods, and the rest never start; lower this`,
      ),
    ]),
  ];
}
