import { hasNoWorkers, type TalosAwsVariables } from "../config/platforms/talos-aws/variables";
import type { NodeRole } from "../core/nodes";
import { KUBESPAN_PATCH } from "../core/talos/kubespan";
import type { ConfigPatch } from "../core/talos/patches";
import { dataVolumePatch, diskOfSize, rolePatches } from "../modules/talos/patches";

/** The patches of Talos on AWS, for a tool that generates the configs in the talos provider's place. */

/** They go first. That tool sees to the certificates' names and the installer image. */
export function clusterPatches(v: TalosAwsVariables, role: NodeRole): ConfigPatch[] {
  const patches = rolePatches(role, {
    certificateNames: [],
    cni: v.cni,
    podCidr: v.pod_cidr,
    serviceCidr: v.service_cidr,
    externalCloudProvider: v.enable_ccm,
    scheduleOnControlPlanes: hasNoWorkers(v),
  });
  return v.enable_kubespan ? [...patches, KUBESPAN_PATCH] : patches;
}

/** Mounts the data volume of any of `nodes`. */
export function dataVolumePatches(nodes: readonly { readonly dataVolumeSizeGiB: number }[]): ConfigPatch[] {
  const sizes = [...new Set(nodes.map((node) => node.dataVolumeSizeGiB))].filter(Boolean).sort((a, b) => a - b);
  return sizes.length > 0 ? [dataVolumePatch(sizes.map(diskOfSize).join(" || "))] : [];
}

/** They go last. */
export function userPatches(v: TalosAwsVariables, role: NodeRole): ConfigPatch[] {
  return [...v.config_patches, ...(role === "worker" ? v.worker_patches : v.control_plane_patches)];
}
