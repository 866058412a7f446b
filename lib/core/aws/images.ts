import { schematicId } from "../talos/schematic";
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

/** The name of Sidero's AMI. None has extensions. */
export function officialImageName(image: TalosImage, region: string): string | undefined {
  if (image.extensions.length > 0) return undefined;
  return `talos-v${bareVersion(image.talosVersion)}-${region}-${image.architecture}`;
}

/** The import gives this name and the stack looks for it, so a change would orphan every image imported so far. */
export function importedImageName({ talosVersion, architecture, extensions }: TalosImage): string {
  return `talos-v${bareVersion(talosVersion)}-${schematicId({ extensions })}-${architecture}`;
}
