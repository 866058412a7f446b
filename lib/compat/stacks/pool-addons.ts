import type { Construct } from "constructs";
import { filterValues } from "../../core/collections";
import { installAddons } from "../../features/addons/build";
import type { PoolsVariables } from "../../features/pools/variables";
import { headroom } from "../../modules/addons/headroom";
import { nvidiaDevicePlugin } from "../../modules/addons/nvidia-device-plugin";
import type { Placement } from "../../modules/addons/pods";
import type { AddonSequence } from "../../modules/addons/sequence";
import { spotHandler } from "../../modules/addons/spot-handler";
import type { NodeSystem } from "../../modules/aws/allocatable";
import { specFrom } from "../spec";

/** @deprecated Use `SpotHandler`, `NvidiaDevicePlugin` and `Headroom`. */
export function addPoolAddons(
  scope: Construct,
  v: PoolsVariables,
  sequence: AddonSequence,
  system: NodeSystem,
  placement?: Placement,
): void {
  const spec = specFrom({ ...v, nodes: {} }, system === "eks" ? "eks" : "aws");
  const addons = filterValues(spec.addons, (_, name) =>
    [spotHandler, nvidiaDevicePlugin, headroom].some(({ chart }) => chart.name === name),
  );
  installAddons({ ...spec, addons }, { scope, sequence, placement }, "workloads");
}
