import type { Taint } from "./kubernetes";
import type { PoolNodes } from "./pools";
import type { ConfigPatch } from "./talos/patches";

export const GPU_RESOURCE = "nvidia.com/gpu";

const GPU_LABELS = {
  // Cluster Autoscaler waits for such a node to report its GPUs, instead of starting another meanwhile.
  "k8s.amazonaws.com/accelerator": "nvidia",
  // The device plugin's chart selects nodes by this.
  "nvidia.com/gpu.present": "true",
};

/** Keeps pods that ask for no GPU off the node, so that it can go when its work is done. */
const GPU_TAINT: Taint = { key: GPU_RESOURCE, value: "present", effect: "NoSchedule" };

/** The G and P families, less g4ad, whose GPUs are AMD's. It takes a type, or a Karpenter category such as `g`. */
export function hasNvidiaGpu(typeOrCategory: string): boolean {
  return /^(?!g4ad)(g|gr|p)(\d|$)/.test(typeOrCategory);
}

/** The one family of the category `g` that has no NVIDIA GPU. */
export const AMD_GPU_FAMILY = "g4ad";

/** The maker or kind of a type's or category's accelerators, where those need a device plugin that we do not install. */
export function otherAccelerator(typeOrCategory: string): string | undefined {
  if (typeOrCategory.startsWith(AMD_GPU_FAMILY)) return "AMD";
  if (/^(inf|trn)(\d|$)/.test(typeOrCategory)) return "AWS Neuron";
  return /^dl(\d|$)/.test(typeOrCategory) ? "Gaudi or Qualcomm" : undefined;
}

/**
 * The categories that a pool lists but must not launch. Karpenter would launch one for a pod that asks for its
 * accelerator, and with no device plugin the node never initialises, so nothing removes it before it expires.
 */
export function strayCategories(categories: readonly string[]): string[] {
  const accelerated = categories.filter((category) => hasNvidiaGpu(category) || otherAccelerator(category));
  if (accelerated.length < categories.length) return accelerated;
  return categories.every(hasNvidiaGpu) ? [] : categories.filter(hasNvidiaGpu);
}

/** A pool of NVIDIA instances, with the labels and the taint that it needs. Its own take precedence. */
export function withGpus<Pool extends PoolNodes>(pool: Pool): Pool {
  const { labels, taints = [] } = pool;
  return {
    ...pool,
    gpu: true,
    labels: { ...GPU_LABELS, ...labels },
    taints: taints.some(({ key }) => key === GPU_RESOURCE) ? taints : [...taints, GPU_TAINT],
  };
}

const DRIVER = /^siderolabs\/(?:nvidia-open-gpu-kernel-modules|nonfree-kmod-nvidia)-(lts|production)$/;

/** A Talos image needs a driver, and the container toolkit of the same branch. */
export function gpuExtensionsRule(extensions: readonly string[]): string | undefined {
  const branches = extensions.flatMap((name) => DRIVER.exec(name)?.[1] ?? []);
  const [branch = "production"] = branches;
  if (branches.length > 1) return "lists two NVIDIA drivers; keep one";
  const toolkit = `siderolabs/nvidia-container-toolkit-${branch}`;
  const missing = [
    ...(branches.length === 0 ? [`siderolabs/nvidia-open-gpu-kernel-modules-${branch}`] : []),
    ...(extensions.includes(toolkit) ? [] : [toolkit]),
  ];
  return missing.length > 0
    ? `Talos cannot use the pool's GPUs without NVIDIA's extensions; add ${missing.map((name) => `"${name}"`).join(" and ")}`
    : undefined;
}

/** Loads the driver, and makes NVIDIA's runtime the default, so that a pod needs no runtime class. */
export const TALOS_GPU_PATCH: ConfigPatch = {
  machine: {
    kernel: { modules: ["nvidia", "nvidia_uvm", "nvidia_drm", "nvidia_modeset"].map((name) => ({ name })) },
    sysctls: { "net.core.bpf_jit_harden": "1" },
    files: [
      {
        op: "create",
        path: "/etc/cri/conf.d/20-customization.part",
        content: '[plugins."io.containerd.cri.v1.runtime".containerd]\ndefault_runtime_name = "nvidia"\n',
      },
    ],
  },
};
