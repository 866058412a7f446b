import { bareVersion } from "../../../core/versions";
import { schematicId, SIDERO_AMI_EXTENSION } from "../../talos/schematic";
import type { Architecture } from "./instance-types";

export const SIDERO_ACCOUNT = "540036508848";

/** The root device of Sidero's AMIs, imported AMIs and EKS AMIs. */
export const ROOT_DEVICE_NAME = "/dev/xvda";

/** The properties that identify a Talos image for AWS. */
export interface TalosImage {
  readonly talosVersion: string;
  readonly architecture: Architecture;
  readonly extensions: readonly string[];
  readonly kernelArgs?: readonly string[];
}

/** Returns the name of Sidero's AMI, or undefined if the image needs an extension or kernel argument that it lacks. */
export function officialImageName(image: TalosImage, region: string): string | undefined {
  if (image.kernelArgs?.length || image.extensions.some((name) => name !== SIDERO_AMI_EXTENSION)) return undefined;
  return `talos-v${bareVersion(image.talosVersion)}-${region}-${image.architecture}`;
}

/**
 * Returns whether an imported image takes precedence over Sidero's. A cluster that lists Sidero's extension may already
 * run an imported image, and a change would replace its Karpenter nodes and might not fit its root volumes.
 */
export function prefersImported(image: TalosImage): boolean {
  return image.extensions.length > 0;
}

/** Returns the name that the import sets and the stack looks up. Changing it would orphan every imported image. */
export function importedImageName(image: TalosImage): string {
  return `talos-v${bareVersion(image.talosVersion)}-${schematicId(image)}-${image.architecture}`;
}
