import { createHash } from "node:crypto";
import { stringify } from "yaml";
import { sortedUnique } from "../collections";
import { patternRule } from "../problems";
import { bareVersion } from "../versions";

export const IMAGE_FACTORY_HOST = "factory.talos.dev";

export const extensionRule = patternRule(
  /^siderolabs\/[a-z0-9][a-z0-9._-]*$/,
  'not an official extension; write its full name with no version, as in "siderolabs/iscsi-tools"',
);

/** What an Image Factory image holds beyond plain Talos. */
export interface Schematic {
  readonly extensions?: readonly string[];
  readonly kernelArgs?: readonly string[];
}

/** The schematic exactly as the Factory serialises it, since its id is the hash of this text. */
export function schematicYaml({ extensions = [], kernelArgs = [] }: Schematic): string {
  const customization = {
    ...(kernelArgs.length > 0 && { extraKernelArgs: kernelArgs }),
    ...(extensions.length > 0 && { systemExtensions: { officialExtensions: sortedUnique(extensions) } }),
  };
  return stringify({ customization }, { indent: 4, lineWidth: 0 });
}

export function schematicId(schematic: Schematic): string {
  return createHash("sha256").update(schematicYaml(schematic)).digest("hex");
}

/** Talos's name for where a node runs. Proxmox is `nocloud`. */
export type TalosPlatform = "aws" | "nocloud" | "metal";

/** The extension in Sidero's AMIs. */
export const SIDERO_AMI_EXTENSION = "siderolabs/ecr-credential-provider";

/**
 * The schematic that an upgrade installs on a node that lists `extensions`. On AWS a node that lists none boots Sidero's
 * AMI, and must keep that image's extension.
 */
export function upgradeSchematicId(platform: TalosPlatform, extensions: readonly string[]): string {
  return schematicId({
    extensions: platform === "aws" && extensions.length === 0 ? [SIDERO_AMI_EXTENSION] : extensions,
  });
}

export function installerImage(platform: TalosPlatform, id: string, talosVersion: string): string {
  return `${IMAGE_FACTORY_HOST}/${platform}-installer/${id}:v${bareVersion(talosVersion)}`;
}
