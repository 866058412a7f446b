import { bareVersion } from "../versions";
import { IMAGE_FACTORY_HOST, schematicId } from "./schematic";

/** What decides the Talos that a machine boots. */
export interface TalosImage {
  readonly talosVersion: string;
  /**
   * Official system extensions.
   * @default none
   */
  readonly extensions?: readonly string[];
}

function imagePath({ talosVersion, extensions }: TalosImage): string {
  return `${schematicId({ extensions })}/v${bareVersion(talosVersion)}`;
}

/** `file` is a name such as `metal-amd64.iso`. */
export function assetUrl(image: TalosImage, file: string): string {
  return `https://${IMAGE_FACTORY_HOST}/image/${imagePath(image)}/${file}`;
}

/** The Factory's own iPXE script, which carries the whole kernel command line. */
export function pxeScriptUrl(image: TalosImage): string {
  return `https://pxe.${IMAGE_FACTORY_HOST}/pxe/${imagePath(image)}/metal-amd64`;
}
