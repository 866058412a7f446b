import type { VariablesOf } from "../../config/types";
import { valuesAt } from "../../modules/talos/config-patch";
import type { FixedNode, TalosSpec } from "../../spec/cluster";
import type { Fields, Setting } from "../../spec/setting";
import { resolveTaints, type PoolDefaults } from "../pools/resolve";
import type { talosNodeSettings, TalosVariables } from "./variables";

export function resolveTalos(
  v: Setting<TalosVariables & { talos_ami?: string }>,
  ofPlatform: Fields<TalosSpec, "controlPlaneCount" | "scheduleOnControlPlanes">,
): TalosSpec {
  return v.resolve({
    ...v.pick("talos_version", "cluster_endpoint_host", "pod_cidr", "service_cidr", "cni", "kernel_args"),
    ...v.pick("control_plane_patches", "worker_patches", "remove_secret_patches"),
    patches: v.at("config_patches"),
    extensions: v.at("talos_extensions"),
    amiId: v.at("talos_ami"),
    kubespan: v.at("enable_kubespan"),
    ...ofPlatform,
  });
}

export function talosNodeFields(
  node: Setting<VariablesOf<typeof talosNodeSettings>>,
): Fields<FixedNode, "labels" | "taints" | "patches"> {
  return { ...node.pick("labels", "patches"), taints: resolveTaints(node.at("taints").or([])) };
}

/** Returns a function for the limit on pods that the user's patches give a pool's nodes, if they set one. */
export function patchedMaxPods({
  config_patches,
  worker_patches,
}: TalosVariables): NonNullable<PoolDefaults["impliedMaxPods"]> {
  return (pool) => {
    const patches = [...config_patches, ...worker_patches, ...(pool.patches ?? [])];
    // The kubelet's flag takes precedence over its config file.
    const [limit] = ["extraArgs.max-pods", "extraConfig.maxPods"].flatMap((setting) =>
      patches.flatMap((patch) => valuesAt(patch, `machine.kubelet.${setting}`)).slice(-1),
    );
    return Number.isInteger(Number(limit)) && Number(limit) > 0 ? Number(limit) : undefined;
  };
}
