import { sortedEntries } from "../../core/collections";
import type { ByRole, Nodes } from "../../core/nodes";
import { bareVersion } from "../../core/versions";
import { toYaml } from "../../core/yaml";
import { literal } from "../../terraform/expressions";
import { patchText, type ConfigPatch } from "./config-patch";
import { upgradeImage, type TalosPlatform } from "./schematic";

export interface TalconfigMachine {
  readonly patches: readonly ConfigPatch[];
  readonly extensions: readonly string[];
  readonly kernelArgs?: readonly string[];
}

/** A cluster of machines that boot a disk image. The endpoint, the names and the addresses may be tokens. */
export interface Talconfig {
  readonly clusterName: string;
  readonly platform: TalosPlatform;
  readonly talosVersion: string;
  readonly kubernetesVersion: string;
  readonly endpoint: string;
  readonly certificateNames: readonly string[];
  /** The patches for each role, which are applied before a machine's own patches. */
  readonly patches: ByRole<readonly ConfigPatch[]>;
  readonly nodes: Nodes<TalconfigMachine & { readonly address: string }>;
  readonly pools: Readonly<Record<string, TalconfigMachine>>;
}

/** Escapes patches for talhelper, which expands environment variables and then reads each patch as a Go template. */
function verbatim(patches: readonly ConfigPatch[]): string[] {
  return patches.map((patch) =>
    patchText(patch)
      .replaceAll("$", () => "$$")
      .replaceAll("{{", '{{ "{{" }}'),
  );
}

/** Returns talhelper's talconfig.yaml as a Terraform template. A pool appears as one worker, named `<pool>.pool`. */
export function talconfigYaml(config: Talconfig): string {
  const entry = (hostname: string, ipAddress: string, { patches, ...image }: TalconfigMachine): object => ({
    hostname,
    ipAddress,
    // The platform names the node, and a cloud controller finds it by that name.
    ignoreHostname: true,
    // talhelper requires an install disk, although Talos is already on the disk.
    installDisk: "/dev/xvda",
    // The image's tag is removed, because talhelper adds it.
    talosImageURL: upgradeImage(config.platform, { ...image, talosVersion: config.talosVersion }).split(":")[0],
    ...(patches.length > 0 && { patches: verbatim(patches) }),
  });
  const nodes = sortedEntries(config.nodes).map(([name, node]) => ({
    ...entry(name, node.address, node),
    controlPlane: node.role === "control-plane",
  }));
  const pools = sortedEntries(config.pools).map(([name, pool]) => ({
    ...entry(`${name}.pool`, `${name}.pool.invalid`, pool),
    controlPlane: false,
  }));
  return literal(
    toYaml({
      clusterName: config.clusterName,
      talosVersion: `v${bareVersion(config.talosVersion)}`,
      kubernetesVersion: `v${bareVersion(config.kubernetesVersion)}`,
      endpoint: config.endpoint,
      additionalApiServerCertSans: config.certificateNames,
      additionalMachineCertSans: config.certificateNames,
      controlPlane: { patches: verbatim(config.patches["control-plane"]) },
      worker: { patches: verbatim(config.patches.worker) },
      nodes: [...nodes, ...pools],
    }),
  );
}
