import { TALOS_GPU_PATCH } from "../../core/gpu";
import type { Cni, Taint } from "../../core/kubernetes";
import type { NodeRole } from "../../core/nodes";
import { poolLabels, registeredTaints, type PoolNodes } from "../../core/pools";
import type { ConfigPatch } from "../../core/talos/patches";

/** The patches that turn Talos's generated config into this cluster's. */

export interface ClusterSettings {
  /** Names, besides a node's own, by which its Talos API and the Kubernetes API are reached. */
  readonly certificateNames: readonly string[];
  readonly cni: Cni;
  readonly podCidr: string;
  readonly serviceCidr: string;
  readonly externalCloudProvider: boolean;
  readonly scheduleOnControlPlanes: boolean;
}

export function rolePatches(role: NodeRole, settings: ClusterSettings): ConfigPatch[] {
  const { certificateNames: certSANs, cni, podCidr, serviceCidr } = settings;
  const controlPlane = role === "control-plane";
  const patches: (ConfigPatch | false)[] = [
    { cluster: { network: { podSubnets: [podCidr], serviceSubnets: [serviceCidr] } } },
    certSANs.length > 0 && { machine: { certSANs }, ...(controlPlane && { cluster: { apiServer: { certSANs } } }) },
    // A pod that asks for a GPU then tolerates a GPU node's taint. Always on, so that adding a pool restarts no API server.
    controlPlane && {
      cluster: { apiServer: { extraArgs: { "enable-admission-plugins": "ExtendedResourceToleration" } } },
    },
    cni !== "flannel" && { cluster: { network: { cni: { name: "none" } } } },
    // Cilium takes over kube-proxy's work.
    cni === "cilium" && controlPlane && { cluster: { proxy: { disabled: true } } },
    // The cloud controller finds a node's instance by its full private DNS name.
    settings.externalCloudProvider && {
      cluster: { externalCloudProvider: { enabled: true } },
      machine: { kubelet: { registerWithFQDN: true } },
    },
    settings.scheduleOnControlPlanes &&
      controlPlane && {
        cluster: { allowSchedulingOnControlPlanes: true },
        machine: { nodeLabels: { "node.kubernetes.io/exclude-from-external-load-balancers": { $patch: "delete" } } },
      },
  ];
  return patches.filter((patch) => patch !== false);
}

/** What `talosctl upgrade` installs. Left alone, it would be the plain image of the provider's own Talos version. */
export function installerPatch(image: string): ConfigPatch {
  return { machine: { install: { image } } };
}

/**
 * Makes a node on AWS take its name from the instance metadata. Talos would prefer the name in its DHCP lease, and the
 * cloud controller finds an instance only by its id or its private DNS name. Talos calls the first interface eth0 there.
 */
export const METADATA_HOSTNAME_PATCH: ConfigPatch = {
  apiVersion: "v1alpha1",
  kind: "DHCPv4Config",
  name: "eth0",
  ignoreHostname: true,
};

/** A worker may not change its taints once it has joined, so they go in at registration. */
export function schedulingPatch(labels: Readonly<Record<string, string>>, taints: readonly Taint[]): ConfigPatch {
  const registerWithTaints = taints.map(({ key, value, effect }) => ({ key, ...(value && { value }), effect }));
  return {
    machine: { nodeLabels: labels, ...(taints.length > 0 && { kubelet: { extraConfig: { registerWithTaints } } }) },
  };
}

/** What sets a pool's workers apart from the others, besides their image. */
export function poolPatches(
  name: string,
  pool: Pick<PoolNodes, "labels" | "spot" | "taints" | "startupTaints" | "gpu">,
): ConfigPatch[] {
  return [schedulingPatch(poolLabels(name, pool), registeredTaints(pool)), ...(pool.gpu ? [TALOS_GPU_PATCH] : [])];
}

/** Formats the disk that the CEL expression `match` selects, and mounts it at /var/mnt/data. */
export function dataVolumePatch(match: string): ConfigPatch {
  return {
    apiVersion: "v1alpha1",
    kind: "UserVolumeConfig",
    name: "data",
    provisioning: { diskSelector: { match }, minSize: "512MiB", grow: true },
  };
}

/** Selects a virtual disk by its exact size, since device names follow no fixed order and instance stores must not match. */
export function diskOfSize(sizeGiB: number): string {
  return `!system_disk && disk.size == ${sizeGiB}u * GiB`;
}
