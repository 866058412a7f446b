import { Construct } from "constructs";
import { poolAddonNeeds, scalingPools, type PoolsVariables } from "../config/variables/pools";
import { filterValues, mapValues } from "../core/collections";
import { ON_CONTROL_PLANES, type Placement } from "../modules/addons/addon";
import { Headroom, type HeadroomPool } from "../modules/addons/headroom";
import { NvidiaDevicePlugin } from "../modules/addons/nvidia-device-plugin";
import type { AddonSequence } from "../modules/addons/sequence";
import { SpotHandler } from "../modules/addons/spot-handler";
import { allocatableOf, type NodeSystem } from "../modules/aws/allocatable";
import { InstanceTypeFacts } from "../modules/aws/launch-checks";
import { hcl } from "../terraform/expressions";
import { condition } from "../terraform/meta-arguments";

type Pool = ReturnType<typeof scalingPools>[string];

function headroomOf(scope: Construct, name: string, pool: Pool, system: NodeSystem): HeadroomPool {
  const { instanceTypes = [], scaleUpAt: thresholds = {}, taints } = pool;
  const facts = new InstanceTypeFacts(scope, `headroom_pool_${name}_types`, instanceTypes);
  const sizes = hcl`distinct([for type in ${facts.describe(instanceTypes)} : [type.default_vcpus, type.memory_size]])`;
  const oneSize = condition(
    hcl`length(${sizes}) == 1`,
    `Pool ${name}: its types differ in vCPUs or memory, and scale_up_at needs nodes of one size. Give each size its own pool.`,
  );
  return { thresholds, taints, allocatable: allocatableOf(facts, instanceTypes, system), preconditions: [oneSize] };
}

/** Installs what the pools ask for: the spot handler, the GPU device plugin and headroom. Call it after the autoscaler. */
export function addPoolAddons(
  stack: Construct,
  v: PoolsVariables & { readonly talos_version?: string },
  addons: AddonSequence,
  system: NodeSystem,
  placement: Placement = ON_CONTROL_PLANES,
): void {
  const needs = poolAddonNeeds(v, system);
  if (needs.spotHandler)
    addons.add("aws-node-termination-handler", (props) => new SpotHandler(stack, "spot_handler", props));
  if (needs.devicePlugin)
    addons.add(
      "nvidia-device-plugin",
      (props) => new NvidiaDevicePlugin(stack, "gpu_plugin", { ...props, talosVersion: v.talos_version }),
    );
  if (!needs.headroom) return;
  const pools = mapValues(
    filterValues(scalingPools(v), ({ scaleUpAt }) => Boolean(scaleUpAt)),
    (pool, name) => headroomOf(stack, name, pool, system),
  );
  new Headroom(stack, "headroom", { ...addons.propsFor("cluster-proportional-autoscaler"), pools, placement });
}
