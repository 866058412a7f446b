import { createHash } from "node:crypto";
import { stringify } from "yaml";
import { sortedUnique } from "../../core/collections";
import { patternRule } from "../../core/problems";
import { bareVersion } from "../../core/versions";

/** The settings that determine which Talos image a machine boots. */
export interface TalosImage {
  readonly talosVersion: string;
  /** Official system extensions. @default none */
  readonly extensions?: readonly string[];
  /** Further arguments of the kernel. One that begins with `-` removes an argument of Talos's. @default none */
  readonly kernelArgs?: readonly string[];
}

function imagePath(image: TalosImage): string {
  return `${schematicId(image)}/v${bareVersion(image.talosVersion)}`;
}

/** Returns the Image Factory URL of a boot file, such as `metal-amd64.iso`. */
export function assetUrl(image: TalosImage, file: string): string {
  return `https://${IMAGE_FACTORY_HOST}/image/${imagePath(image)}/${file}`;
}

/** Returns the URL of the Image Factory's own iPXE script, which includes the whole kernel command line. */
export function pxeScriptUrl(image: TalosImage): string {
  return `https://pxe.${IMAGE_FACTORY_HOST}/pxe/${imagePath(image)}/metal-amd64`;
}

export const IMAGE_FACTORY_HOST = "factory.talos.dev";

export const extensionRule = patternRule(
  /^siderolabs\/[a-z0-9][a-z0-9._-]*$/,
  'not an official extension; write its full name with no version, as in "siderolabs/iscsi-tools"',
);

/** The pattern leaves out what GRUB, iPXE or YAML would read as syntax. */
export const kernelArgRule = patternRule(
  /^(?!(y|n|yes|no|on|off|true|false|null)$)-?[a-z_][\w.-]*(=[\w.,:=+@/%~^!*?[\]()-]*)?$/i,
  'not one kernel argument; write each on its own, with no spaces or quotes, as in "intel_iommu=on"',
);

/** The additions that an Image Factory image makes to plain Talos. */
export interface Schematic {
  readonly extensions?: readonly string[];
  readonly kernelArgs?: readonly string[];
}

/** Returns whether an image is plain Talos, whose schematic every Image Factory knows. */
export function isPlain({ extensions = [], kernelArgs = [] }: Schematic): boolean {
  return extensions.length + kernelArgs.length === 0;
}

/** Returns the schematic exactly as the Image Factory serialises it, since its id is the hash of this text. */
export function schematicYaml({ extensions = [], kernelArgs = [] }: Schematic): string {
  const customization = {
    ...(kernelArgs.length > 0 && { extraKernelArgs: kernelArgs }),
    ...(extensions.length > 0 && { systemExtensions: { officialExtensions: sortedUnique(extensions) } }),
  };
  return stringify({ customization }, { indent: 4, lineWidth: 0, singleQuote: true });
}

export function schematicId(schematic: Schematic): string {
  return createHash("sha256").update(schematicYaml(schematic)).digest("hex");
}

/** Talos's name for where a node runs. Proxmox is `nocloud`. */
export type TalosPlatform = "aws" | "nocloud" | "metal";

/** The extension in Sidero's AMIs. */
export const SIDERO_AMI_EXTENSION = "siderolabs/ecr-credential-provider";

/**
 * Returns the id of the schematic that an upgrade installs. On AWS a node with a plain image boots Sidero's AMI, and
 * must keep that image's extension.
 */
export function upgradeSchematicId(platform: TalosPlatform, schematic: Schematic): string {
  return schematicId(platform === "aws" && isPlain(schematic) ? { extensions: [SIDERO_AMI_EXTENSION] } : schematic);
}

export function installerImage(platform: TalosPlatform, id: string, talosVersion: string): string {
  return `${IMAGE_FACTORY_HOST}/${platform}-installer/${id}:v${bareVersion(talosVersion)}`;
}

/** Returns the image that `talosctl upgrade` installs on a node with this image. */
export function upgradeImage(platform: TalosPlatform, image: TalosImage): string {
  return installerImage(platform, upgradeSchematicId(platform, image), image.talosVersion);
}
