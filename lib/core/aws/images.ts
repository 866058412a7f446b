import { schematicId, SIDERO_AMI_EXTENSION } from "../talos/schematic";
import { bareVersion } from "../versions";
import type { Architecture } from "./instance-types";

export const SIDERO_ACCOUNT = "540036508848";

/** Of Sidero's images and of imported ones. */
export const ROOT_DEVICE_NAME = "/dev/xvda";

/** All that tells one Talos image for AWS from another. */
export interface TalosImage {
  readonly talosVersion: string;
  readonly architecture: Architecture;
  readonly extensions: readonly string[];
}

/** The name of Sidero's AMI, which serves a node that lists no extension, or only the one that the AMI has. */
export function officialImageName(image: TalosImage, region: string): string | undefined {
  if (image.extensions.some((name) => name !== SIDERO_AMI_EXTENSION)) return undefined;
  return `talos-v${bareVersion(image.talosVersion)}-${region}-${image.architecture}`;
}

/**
 * Whether an imported image goes before Sidero's. Clusters that list Sidero's extension have run on an import, and a
 * change of image would replace their Karpenter nodes and might not fit their root volumes.
 */
export function prefersImported(image: TalosImage): boolean {
  return image.extensions.length > 0;
}

/** The import gives this name and the stack looks for it, so a change would orphan every image imported so far. */
export function importedImageName({ talosVersion, architecture, extensions }: TalosImage): string {
  return `talos-v${bareVersion(talosVersion)}-${schematicId({ extensions })}-${architecture}`;
}
