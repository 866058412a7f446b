import type { Taint } from "../../core/kubernetes";
import type { ConfigPatch } from "./config-patch";
import { selectorFields, type Disk } from "./disks";

/** Sets the image for `talosctl upgrade`. The default would be the plain image of the provider's Talos version. */
export function installerPatch(image: string): ConfigPatch {
  return { machine: { install: { image } } };
}

/**
 * Makes a node on AWS take its name from the instance metadata. Talos would prefer the name in its DHCP lease, but the
 * cloud controller finds an instance only by its id or private DNS name. On AWS, Talos calls the first interface eth0.
 */
export const METADATA_HOSTNAME_PATCH: ConfigPatch = {
  apiVersion: "v1alpha1",
  kind: "DHCPv4Config",
  name: "eth0",
  ignoreHostname: true,
};

/** Sets a worker's labels and taints. The taints are set at registration, as a worker may not change them later. */
export function schedulingPatch(labels: Readonly<Record<string, string>>, taints: readonly Taint[]): ConfigPatch {
  const registerWithTaints = taints.map(({ key, value, effect }) => ({ key, ...(value && { value }), effect }));
  return {
    machine: { nodeLabels: labels, ...(taints.length > 0 && { kubelet: { extraConfig: { registerWithTaints } } }) },
  };
}

/** Sets a control plane's labels and taints, which Talos keeps up to date with an administrator's permissions. */
export function controlPlaneSchedulingPatch(
  labels: Readonly<Record<string, string>>,
  taints: readonly Taint[],
): ConfigPatch {
  const nodeTaints = Object.fromEntries(taints.map(({ key, value = "", effect }) => [key, `${value}:${effect}`]));
  return { machine: { nodeLabels: labels, ...(taints.length > 0 && { nodeTaints }) } };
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

/** Selects a virtual disk by exact size, since device names have no fixed order and instance stores must not match. */
export function diskOfSize(sizeGiB: number): string {
  return `!system_disk && disk.size == ${sizeGiB}u * GiB`;
}

/** Selects a disk that has any of these sizes. A size of 0 means no disk, so the result may be `undefined`. */
export function anyDiskOfSize(sizesGiB: readonly number[]): string | undefined {
  const sizes = [...new Set(sizesGiB)].filter(Boolean).sort((a, b) => a - b);
  return sizes.map(diskOfSize).join(" || ") || undefined;
}

/** Sets the disk that Talos erases and installs itself on. The generated config would use /dev/sda. */
export function installDiskPatch(disk: Disk): ConfigPatch {
  if (typeof disk === "string") return { machine: { install: { disk } } };
  return {
    machine: { install: { disk: { $patch: "delete" }, diskSelector: Object.fromEntries(selectorFields(disk)) } },
  };
}

/** The one file outside /var that a config may create. Talos merges it into containerd's configuration. */
export const CRI_CUSTOMIZATION = "/etc/cri/conf.d/20-customization.part";

export const NVIDIA_RUNTIME = {
  table: '[plugins."io.containerd.cri.v1.runtime".containerd]',
  setting: 'default_runtime_name = "nvidia"',
};

/** With this admission plugin, a pod that asks for a GPU tolerates a GPU node's taint. */
export const GPU_ADMISSION_PLUGIN = "ExtendedResourceToleration";

export function admissionPluginsPatch(plugins: readonly string[]): ConfigPatch {
  return { cluster: { apiServer: { extraArgs: { "enable-admission-plugins": plugins.join(",") } } } };
}

/** Sets whether CoreDNS sends its queries for outside names to Talos's resolver on the host. */
export function dnsForwardingPatch(forwardKubeDNSToHost: boolean): ConfigPatch {
  return { machine: { features: { hostDNS: { forwardKubeDNSToHost } } } };
}

/** Loads the driver, and makes NVIDIA's runtime the default, so that a pod needs no runtime class. */
export const GPU_PATCH: ConfigPatch = {
  machine: {
    kernel: { modules: ["nvidia", "nvidia_uvm", "nvidia_drm", "nvidia_modeset"].map((name) => ({ name })) },
    sysctls: { "net.core.bpf_jit_harden": "1" },
    files: [{ op: "create", path: CRI_CUSTOMIZATION, content: `${NVIDIA_RUNTIME.table}\n${NVIDIA_RUNTIME.setting}\n` }],
  },
};
