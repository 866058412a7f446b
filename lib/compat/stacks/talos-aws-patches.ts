import type { NodeRole } from "../../core/nodes";
import { assemblePatches, patchesOnly } from "../../modules/talos/assembler";
import type { ConfigPatch } from "../../modules/talos/config-patch";
import { anyDiskOfSize, dataVolumePatch } from "../../modules/talos/patches";
import { patchSettings } from "../../features/talos/machines";
import type { TalosAwsVariables } from "../../platforms/talos-aws/variables";
import { specFrom } from "../spec";

/** @deprecated Use `createStack`, or the constructs. */
export function clusterPatches(v: TalosAwsVariables, role: NodeRole): ConfigPatch[] {
  const layers = assemblePatches(patchSettings(specFrom(v)), { role });
  return patchesOnly(layers.role, layers.mesh);
}

/** @deprecated Use `dataVolumePatch` and `diskOfSize`. */
export function dataVolumePatches(nodes: readonly { readonly dataVolumeSizeGiB: number }[]): ConfigPatch[] {
  const match = anyDiskOfSize(nodes.map((node) => node.dataVolumeSizeGiB));
  return match ? [dataVolumePatch(match)] : [];
}

/** @deprecated Use the lists of patches in `environment.spec.talos`. */
export function userPatches(v: TalosAwsVariables, role: NodeRole): ConfigPatch[] {
  return [...assemblePatches(specFrom(v).talos, { role }).user];
}
