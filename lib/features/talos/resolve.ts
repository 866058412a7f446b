import type { TalosSpec } from "../../spec/cluster";
import type { Fields, Setting } from "../../spec/setting";
import type { TalosVariables } from "./variables";

export function resolveTalos(
  v: Setting<TalosVariables & { talos_ami?: string }>,
  ofPlatform: Fields<TalosSpec, "controlPlaneCount" | "scheduleOnControlPlanes">,
): TalosSpec {
  return v.resolve({
    ...v.pick("talos_version", "cluster_endpoint_host", "pod_cidr", "service_cidr", "cni"),
    ...v.pick("control_plane_patches", "worker_patches", "remove_secret_patches"),
    patches: v.at("config_patches"),
    extensions: v.at("talos_extensions"),
    amiId: v.at("talos_ami"),
    kubespan: v.at("enable_kubespan"),
    ...ofPlatform,
  });
}
