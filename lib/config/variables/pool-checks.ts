import type { AddonOverrides } from "../../core/addons";
import { groupZoneProblems } from "../../core/aws/groups";
import { architectureProblems, karpenterTagProblems } from "../../core/karpenter";
import { problem, warning, type Problem } from "../../core/problems";
import { CHARTS, type ChartName } from "../../core/versions";
import { asVariables, type Check } from "../parse";
import type { AwsVariables } from "./aws";
import { unusedAddonProblems } from "./common";
import { karpenterSettings, type PoolsVariables, type PoolVariables } from "./pools";

/** Checks of what the chosen autoscaler can honour, on any platform that has pools. */

type Variables = AwsVariables &
  PoolsVariables & {
    readonly addons: Partial<Record<ChartName, AddonOverrides>>;
    readonly remove_pools: readonly string[];
  };

/** Runs a check of a pool's props on each pool, and names its findings after the variables. */
export function eachPool<Pool>(
  pools: Readonly<Record<string, Pool>>,
  check: (pool: Pool, name: string) => Problem[],
): Problem[] {
  return Object.entries(pools).flatMap(([name, pool]) => asVariables(["worker_pools", name], check(pool, name)));
}

export function poolZoneProblems({ worker_pools, availability_zones }: Variables): Problem[] {
  return eachPool(worker_pools, (pool) =>
    groupZoneProblems({ availabilityZones: pool.availability_zones }, availability_zones),
  );
}

const KARPENTER_ONLY = [...Object.keys(karpenterSettings), "ami_version"] as (keyof PoolVariables)[];
const GROUP_NEEDS = { instance_types: "a list, as in [ ... ]", min_size: "a number", max_size: "a number" };

function groupSettingProblems(pool: PoolVariables): Problem[] {
  return [
    ...Object.entries(GROUP_NEEDS).flatMap(([setting, wanted]) =>
      problem([setting], pool[setting as keyof PoolVariables] === undefined && `missing; set it to ${wanted}`),
    ),
    ...KARPENTER_ONLY.flatMap((setting) =>
      problem(
        [setting],
        pool[setting] !== undefined &&
          'Cluster Autoscaler cannot honour this; remove it, or set autoscaler = "karpenter"',
      ),
    ),
    ...architectureProblems({ architecture: pool.architecture, instanceTypes: pool.instance_types }),
  ];
}

function karpenterSettingProblems({ min_size }: PoolVariables): Problem[] {
  return problem(
    ["min_size"],
    Boolean(min_size) &&
      'Karpenter keeps no minimum, and launches nodes only for pods; write 0, or set autoscaler = "cluster-autoscaler"',
  );
}

function karpenterAddonProblems({ addons, worker_pools }: Variables): Problem[] {
  const { karpenter: controller = {}, "karpenter-crd": crds = {} } = addons;
  const hasPools = Object.keys(worker_pools).length > 0;
  const [controllerVersion, crdVersion] = [controller, crds].map(({ version }) => version ?? CHARTS.karpenter.version);
  return [
    ...problem(
      ["addons", "karpenter-crd", "enabled"],
      hasPools &&
        crds.enabled === false &&
        "worker_pools cannot be installed without these CRDs; remove this, or the pools",
    ),
    ...warning(
      ["addons", "karpenter", "enabled"],
      hasPools &&
        controller.enabled === false &&
        "only a running Karpenter terminates a pool's instances; keep yours installed until the pools are destroyed",
    ),
    ...problem(
      ["addons", controller.version ? "karpenter" : "karpenter-crd", "version"],
      controller.enabled !== false &&
        crds.enabled !== false &&
        controllerVersion !== crdVersion &&
        `the controller would be ${controllerVersion} and its CRDs ${crdVersion}; give karpenter and karpenter-crd one version`,
    ),
  ];
}

const NOT_CHOSEN = 'autoscaler is "cluster-autoscaler"';

export const autoscalerChecks: Check<Variables>[] = [
  (v) =>
    v.remove_pools.flatMap((name) =>
      warning(
        ["remove_pools"],
        Object.hasOwn(v.worker_pools, name) &&
          `"${name}" is still declared, and any edit may replace it while it is listed; take it off the list afterwards`,
      ),
    ),
  (v) => eachPool(v.worker_pools, v.autoscaler === "karpenter" ? karpenterSettingProblems : groupSettingProblems),
  (v) =>
    v.autoscaler === "karpenter"
      ? karpenterAddonProblems(v)
      : unusedAddonProblems(v.addons, { karpenter: NOT_CHOSEN, "karpenter-crd": NOT_CHOSEN }),
  (v) =>
    v.autoscaler === "karpenter"
      ? karpenterTagProblems({ clusterName: v.cluster_name, environment: v.environment, tags: v.tags })
      : [],
];
