import { wholeNumberRule, type Rule } from "../problems";

export const DEFAULT_ROOT_VOLUME_GIB = 50;

const LARGEST_GP3_GIB = 65536;

/** The snapshot behind Sidero's AMIs. A root volume cannot be smaller than its snapshot. */
export const OFFICIAL_IMAGE_GIB = 20;

/** The Image Factory's raw disk for AWS, rounded up. */
export const FACTORY_IMAGE_GIB = 11;

export function rootVolumeRule(ownImage: boolean): Rule<number> {
  const smallest = ownImage ? FACTORY_IMAGE_GIB : OFFICIAL_IMAGE_GIB;
  return (size) => {
    const fault = wholeNumberRule(smallest, LARGEST_GP3_GIB)(size);
    return fault && `a root volume must hold the Talos image and fit gp3; ${fault}`;
  };
}

/** Zero means no volume. */
export const dataVolumeRule = wholeNumberRule(0, LARGEST_GP3_GIB);

/**
 * A low estimate of the ephemeral storage that pods can request on a Talos node. Boot and state partitions take
 * 4,300 MiB, the file system about 2%, the kubelet's eviction threshold 10%, and Talos reserves 256 MiB.
 */
export function allocatableStorageMiB(rootVolumeGiB: number): number {
  return Math.floor((rootVolumeGiB * 1024 - 4300) * 0.88) - 256;
}
