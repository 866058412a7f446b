import type { Taint } from "../../core/kubernetes";
import type { PoolNodes } from "./pool";

export const GPU_RESOURCE = "nvidia.com/gpu";

const GPU_LABELS = {
  // This label makes Cluster Autoscaler wait for a node to report its GPUs instead of launching another node.
  "k8s.amazonaws.com/accelerator": "nvidia",
  // The device plugin's chart selects nodes by this label.
  "nvidia.com/gpu.present": "true",
};

/** Keeps pods that request no GPU off the node, so that the node can be removed when its GPU work is done. */
const GPU_TAINT: Taint = { key: GPU_RESOURCE, value: "present", effect: "NoSchedule" };

/** Returns whether a type or Karpenter category has NVIDIA GPUs: the G and P families, except AMD's g4ad. */
export function hasNvidiaGpu(typeOrCategory: string): boolean {
  return /^(?!g4ad)(g|gr|p)(\d|$)/.test(typeOrCategory);
}

/** The one family of the category `g` that has no NVIDIA GPU. */
export const AMD_GPU_FAMILY = "g4ad";

/** Returns the accelerator vendor of a type or category, if it needs a device plugin that this project lacks. */
export function otherAccelerator(typeOrCategory: string): string | undefined {
  if (typeOrCategory.startsWith(AMD_GPU_FAMILY)) return "AMD";
  if (/^(inf|trn)(\d|$)/.test(typeOrCategory)) return "AWS Neuron";
  return /^dl(\d|$)/.test(typeOrCategory) ? "Gaudi or Qualcomm" : undefined;
}

/**
 * Returns the categories that a pool lists but must not launch. Karpenter would launch one for a pod that requests its
 * accelerator. Without a device plugin the node never initialises, so nothing removes it until it expires.
 */
export function strayCategories(categories: readonly string[]): string[] {
  const accelerated = categories.filter((category) => hasNvidiaGpu(category) || otherAccelerator(category));
  if (accelerated.length < categories.length) return accelerated;
  return categories.every(hasNvidiaGpu) ? [] : categories.filter(hasNvidiaGpu);
}

/** Adds the NVIDIA labels and taint to a pool. The pool's own labels and taints take precedence. */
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

/** Validates that a Talos image has one NVIDIA driver and the container toolkit of the same branch. */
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
