import type { NodeRole } from "../../../core/nodes";
import {
  assemblePatches,
  patchesOnly,
  type ClusterPatchSettings,
  type PoolSettings,
} from "../../../modules/talos/assembler";
import type { ConfigPatch } from "../../../modules/talos/config-patch";

export { dataVolumePatch, diskOfSize, installerPatch, schedulingPatch } from "../../../modules/talos/patches";

/** @deprecated These are props of `TalosConfigs`. */
export type ClusterSettings = Required<
  Pick<
    ClusterPatchSettings,
    "certificateNames" | "cni" | "podCidr" | "serviceCidr" | "externalCloudProvider" | "scheduleOnControlPlanes"
  >
>;

/** @deprecated `TalosConfigs` applies these patches itself. */
export function rolePatches(role: NodeRole, settings: ClusterSettings): ConfigPatch[] {
  return patchesOnly(assemblePatches(settings, { role }).role);
}

/** @deprecated `TalosConfigs.poolConfig` applies these patches itself. */
export function poolPatches(name: string, pool: PoolSettings): ConfigPatch[] {
  return patchesOnly(assemblePatches({}, { role: "worker", pool: { ...pool, name } }).machine);
}
