import { wholeNumberRule, type Rule } from "../../../core/problems";
import { TALOS_RESERVED } from "../../talos/kubelet";

export const DEFAULT_ROOT_VOLUME_GIB = 50;

const LARGEST_GP3_GIB = 65536;

/** The size of the snapshot behind Sidero's AMIs. A root volume cannot be smaller than its snapshot. */
export const OFFICIAL_IMAGE_GIB = 20;

/** The size of the Image Factory's raw disk for AWS, rounded up. */
export const FACTORY_IMAGE_GIB = 11;

export function rootVolumeRule(ownImage: boolean): Rule<number> {
  const smallest = ownImage ? FACTORY_IMAGE_GIB : OFFICIAL_IMAGE_GIB;
  return (size) => {
    const fault = wholeNumberRule(smallest, LARGEST_GP3_GIB)(size);
    return fault && `a root volume must hold the Talos image and fit gp3; ${fault}`;
  };
}

/** Validates a data volume's size in GiB, where zero means no volume. */
export const dataVolumeRule = wholeNumberRule(0, LARGEST_GP3_GIB);

/**
 * Returns a low estimate of the ephemeral storage that pods can request on a Talos node. The file system takes about
 * 2%, and the kubelet's eviction threshold takes 10%.
 */
export function allocatableStorageMiB(rootVolumeGiB: number): number {
  return Math.floor((rootVolumeGiB * 1024 - TALOS_RESERVED.partitionsMiB) * 0.88) - TALOS_RESERVED.storageMiB;
}
