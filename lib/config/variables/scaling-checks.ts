import type { AddonOverrides } from "../../core/addons";
import { alikeTypesRule, instanceTypeRule } from "../../core/aws/instance-types";
import { gpuExtensionsRule, hasNvidiaGpu, otherAccelerator, strayCategories } from "../../core/gpu";
import { idleNodes, thresholdProblems } from "../../core/headroom";
import { problem, warning, type Problem } from "../../core/problems";
import type { ChartName } from "../../core/versions";
import { asVariables, type Check } from "../parse";
import { unusedAddonProblems } from "./common";
import { eachPool } from "./pool-checks";
import { isGpuPool, poolAddonNeeds, thresholdsOf, type PoolsVariables, type PoolVariables } from "./pools";

/** Checks of thresholds, spot and GPUs, on any platform that has pools. */

type Variables = PoolsVariables & {
  readonly addons: Partial<Record<ChartName, AddonOverrides>>;
  readonly talos_extensions?: readonly string[];
};

export const POOL_CHARTS = ["cluster-proportional-autoscaler", "nvidia-device-plugin"] as const;

function thresholdFit(pool: PoolVariables, { autoscaler }: Variables): string | false | undefined {
  const types = pool.instance_types;
  if (pool.min_size !== undefined && pool.min_size === pool.max_size)
    return "the pool cannot grow; raise max_size, or remove this";
  // Cluster Autoscaler has refused these already.
  if (autoscaler !== "karpenter") return undefined;
  if (!types) return "placeholders are sized from the instance type; list instance_types of one size";
  if (!types.some(instanceTypeRule) && alikeTypesRule(types))
    return "placeholders are sized from the instance type; list types of one size only";
  return (
    pool.consolidation_policy === "WhenEmpty" &&
    'a node with placeholders is never empty, so the pool could not shrink; use consolidation_policy = "WhenEmptyOrUnderutilized"'
  );
}

function scaleUpProblems(pool: PoolVariables, v: Variables): Problem[] {
  const thresholds = thresholdsOf(pool);
  if (!thresholds) return [];
  const faults = [
    ...asVariables(["scale_up_at"], thresholdProblems(thresholds)),
    ...problem(["scale_up_at"], thresholdFit(pool, v)),
  ];
  if (faults.length > 0) return faults;
  const idle = idleNodes(thresholds);
  return warning(
    ["scale_up_at"],
    idle > (pool.min_size ?? 0) &&
      `spare room needs a node to be on, so this pool never shrinks below ${idle}, whatever its minimum; to let it empty, remove this`,
  );
}

function gpuProblems(pool: PoolVariables, v: Variables): Problem[] {
  const types = pool.instance_types ?? [];
  const [withGpu, without] = [types.find(hasNvidiaGpu), types.find((type) => !hasNvidiaGpu(type))];
  const extensions = pool.talos_extensions ?? v.talos_extensions;
  return [
    ...problem(
      ["instance_types"],
      withGpu && without && `${withGpu} has an NVIDIA GPU and ${without} has none; give each its own pool`,
    ),
    ...problem(["talos_extensions"], isGpuPool(pool) && extensions && gpuExtensionsRule(extensions)),
  ];
}

function acceleratorAdvice({ instance_types: types, instance_categories: categories = [] }: PoolVariables): Problem[] {
  const stray = types ? [] : strayCategories(categories);
  const unserved = (types ?? categories).find((kind) => otherAccelerator(kind) && !stray.includes(kind));
  return [
    ...warning(
      ["instance_categories"],
      stray.length > 0 &&
        `a mixed pool gets no device plugin, so a node of ${stray.map((name) => `"${name}"`).join(" or ")} would be billed and never initialise. A new cluster launches none from this pool, but an older one still may; give each kind of accelerator its own pool`,
    ),
    ...warning(
      [types ? "instance_types" : "instance_categories"],
      unserved &&
        `no device plugin is installed for the ${otherAccelerator(unserved)} accelerators of ${unserved}; install one yourself, or a pod that asks for them gets a node that it cannot use`,
    ),
  ];
}

export function scalingChecks(system: "talos" | "eks"): Check<Variables>[] {
  return [
    (v) => eachPool(v.worker_pools, (pool) => scaleUpProblems(pool, v)),
    (v) => eachPool(v.worker_pools, (pool) => gpuProblems(pool, v)),
    (v) => eachPool(v.worker_pools, acceleratorAdvice),
    (v) => {
      const needs = poolAddonNeeds(v, system);
      const scaler = "cluster-proportional-autoscaler";
      return [
        ...unusedAddonProblems(v.addons, {
          [scaler]: !needs.headroom && "no pool has scale_up_at",
          "nvidia-device-plugin": !needs.devicePlugin && "no pool has NVIDIA GPUs",
          "aws-node-termination-handler": !needs.spotHandler && "no Auto Scaling group launches spot instances",
        }),
        ...problem(
          ["addons", scaler, "enabled"],
          needs.headroom &&
            v.addons[scaler]?.enabled === false &&
            "scale_up_at cannot work without it; remove one of the two",
        ),
      ];
    },
  ];
}
