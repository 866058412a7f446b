import { bareVersion, minorOf } from "../../core/versions";
import { allPatches, type MachineSettings } from "../../modules/talos/assembler";
import { componentVersionAdvice, versionInTag } from "../../modules/talos/component-images";
import { valuesAt, type ConfigPatch } from "../../modules/talos/config-patch";
import { isPlain, schematicId, upgradeImage } from "../../modules/talos/schematic";
import type { ClusterSpec } from "../../spec/cluster";
import type { TalosMachines } from "../../spec/machines";
import type { DeployedNode, TalosConnection } from "./connect";
import type { KubeNode } from "./kubernetes";
import type { TalosFacts } from "./talos";

export const INSTALLER = "machine.install.image";

const patchesOf = ({ cluster, installer }: TalosMachines, machine: MachineSettings): ConfigPatch[] =>
  allPatches(cluster, machine, installer);

/** Returns the installer image that the file gives a node or a pool, which may come from a patch. */
export function wantedInstaller(machines: TalosMachines, machine: MachineSettings): string {
  return String(
    patchesOf(machines, machine)
      .flatMap((patch) => valuesAt(patch, INSTALLER))
      .at(-1),
  );
}

export function installerOf({ machines }: TalosConnection, { name, role }: DeployedNode): string {
  return wantedInstaller(machines, machines.nodes[name] ?? { role });
}

export function hasOurInstaller(cluster: TalosConnection, node: DeployedNode): boolean {
  return installerOf(cluster, node) === upgradeImage(cluster.machines.platform, cluster.spec.talos);
}

/** Returns whether a node's image has the file's extensions and kernel arguments, in whatever version. */
export function hasWantedSchematic(cluster: TalosConnection, node: DeployedNode, { schematic }: TalosFacts): boolean {
  const { talos } = cluster.spec;
  const installer = installerOf(cluster, node);
  const id = /\/([0-9a-f]{64}):/.exec(installer)?.[1];
  // A patch's installer says nothing of its extensions unless it is an Image Factory's, of the right version.
  if (!id || differs(versionInTag(installer), talos.talosVersion)) return true;
  if (!hasOurInstaller(cluster, node)) return schematic === id;
  // On AWS, both Sidero's image and an imported one count as plain Talos.
  return schematic ? [id, schematicId(talos)].includes(schematic) : isPlain(talos);
}

export function runsWantedImage(cluster: TalosConnection, node: DeployedNode, facts: TalosFacts): boolean {
  return !differs(facts.version, cluster.spec.talos.talosVersion) && hasWantedSchematic(cluster, node, facts);
}

/** Returns a message if a patch holds a Kubernetes component at another version, which each deploy would restore. */
export function heldComponent({ machines, spec }: TalosConnection): string | undefined {
  return [...Object.values(machines.nodes), ...Object.values(machines.pools)]
    .flatMap((machine) => patchesOf(machines, machine))
    .map((patch) => componentVersionAdvice(patch, bareVersion(spec.kubernetesVersion)))
    .find(Boolean);
}

/** Returns the Kubernetes version that the file asks for. EKS chooses the patch release itself. */
export function wantedKubernetes({ kubernetesVersion, talos }: ClusterSpec): string {
  return talos ? bareVersion(kubernetesVersion) : minorOf(kubernetesVersion);
}

/** Returns whether a running version is known, and is another than the wanted one, which may be a minor version. */
export function differs(running: string | undefined, wanted: string | undefined): boolean {
  return Boolean(running && wanted && ![running, minorOf(running)].includes(bareVersion(wanted)));
}

/** Returns whether a Node reports another version of Talos or of the kubelet than the file's. */
export function runsOtherVersions(spec: ClusterSpec, { kubeletVersion, talosVersion }: KubeNode): boolean {
  return differs(kubeletVersion, wantedKubernetes(spec)) || differs(talosVersion, spec.talos?.talosVersion);
}
