import { DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, type Cni } from "../../core/kubernetes";
import type { NodeRole } from "../../core/nodes";
import { eachItem, type Problem, type Rule } from "../../core/problems";
import { poolLabels, registeredTaints, type PoolNodes } from "../pools/pool";
import { settingsIn, type ConfigPatch } from "./config-patch";
import type { Disk } from "./disks";
import { KUBESPAN_PATCH } from "./kubespan";
import type { Lan } from "./lan";
import { networkPatches, type NodeLinks } from "./network";
import * as patches from "./patches";
import { installerImage, schematicId, upgradeImage, type TalosImage, type TalosPlatform } from "./schematic";

/** The cluster settings that affect every machine's config. */
export interface ClusterPatchSettings {
  /** Further names for the certificates of both APIs, such as a load balancer's. @default none */
  readonly certificateNames?: readonly string[];
  /** @default cilium, which is then yours to install */
  readonly cni?: Cni;
  /** @default 10.244.0.0/16 */
  readonly podCidr?: string;
  /** @default 10.96.0.0/12 */
  readonly serviceCidr?: string;
  /** Whether nodes stay tainted until a cloud controller initialises them. @default false */
  readonly externalCloudProvider?: boolean;
  /** @default false */
  readonly scheduleOnControlPlanes?: boolean;
  /** @default false */
  readonly kubespan?: boolean;
  /** The user's patches for every node and pool, which are applied after the built-in ones. @default none */
  readonly patches?: readonly ConfigPatch[];
  /** @default none */
  readonly controlPlanePatches?: readonly ConfigPatch[];
  /** @default none */
  readonly workerPatches?: readonly ConfigPatch[];
}

/** The settings that distinguish a fixed node from the other nodes of its role. */
export interface NodeHardware {
  readonly network?: { readonly hostname: string; readonly links: NodeLinks; readonly lan: Lan };
  readonly installDisk?: Disk;
  /** A CEL expression that selects the disk for /var/mnt/data. */
  readonly dataDisk?: string;
}

/** The settings that distinguish a pool's workers from the other workers. */
export interface PoolSettings extends Pick<
  PoolNodes,
  "labels" | "spot" | "taints" | "startupTaints" | "extensions" | "gpu"
> {
  /** Whether the workers are in AWS while the control planes are not. */
  readonly isRemote?: boolean;
  /** Whether a new config replaces the workers, as under Karpenter. */
  readonly isImmutable?: boolean;
}

export interface MachineSettings extends NodeHardware {
  readonly role: NodeRole;
  readonly pool?: PoolSettings & { readonly name: string };
}

export interface OurPatch {
  readonly patch: ConfigPatch;
  /** The settings of the machine config that the patch sets, as `settingsIn` names them. */
  readonly sets: readonly string[];
}

/** One machine's patches in layers, since each tool that generates configs stores them in places of its own. */
export interface PatchLayers {
  /** The patches that are the same for every machine of the role. They are applied first. */
  readonly role: readonly OurPatch[];
  readonly machine: readonly OurPatch[];
  /** The layer that turns KubeSpan on. It overlaps no other built-in patch, so it may go anywhere before `user`. */
  readonly mesh: readonly OurPatch[];
  readonly user: readonly ConfigPatch[];
}

/** The image that `talosctl upgrade` installs. If it is omitted, the tool that generates the configs must set one. */
export type Installer = TalosImage & { readonly platform: TalosPlatform };

type MaybePatch = ConfigPatch | false | "" | undefined;

/** The cloud controller finds a node's instance by its full private DNS name. */
const CLOUD_PROVIDER_PATCH: ConfigPatch = {
  cluster: { externalCloudProvider: { enabled: true } },
  machine: { kubelet: { registerWithFQDN: true } },
};

function rolePatches(cluster: ClusterPatchSettings, role: NodeRole, installer?: Installer): MaybePatch[] {
  const {
    certificateNames: certSANs = [],
    cni = "cilium",
    podCidr = DEFAULT_POD_CIDR,
    serviceCidr = DEFAULT_SERVICE_CIDR,
  } = cluster;
  const controlPlane = role === "control-plane";
  return [
    { cluster: { network: { podSubnets: [podCidr], serviceSubnets: [serviceCidr] } } },
    certSANs.length > 0 && { machine: { certSANs }, ...(controlPlane && { cluster: { apiServer: { certSANs } } }) },
    // With this plugin, a pod that asks for a GPU tolerates a GPU node's taint. It is always on, so that adding a pool
    // restarts no API server.
    controlPlane && {
      cluster: { apiServer: { extraArgs: { "enable-admission-plugins": "ExtendedResourceToleration" } } },
    },
    cni !== "flannel" && { cluster: { network: { cni: { name: "none" } } } },
    // Cilium replaces kube-proxy.
    cni === "cilium" && controlPlane && { cluster: { proxy: { disabled: true } } },
    cluster.externalCloudProvider && CLOUD_PROVIDER_PATCH,
    cluster.scheduleOnControlPlanes &&
      controlPlane && {
        cluster: { allowSchedulingOnControlPlanes: true },
        machine: { nodeLabels: { "node.kubernetes.io/exclude-from-external-load-balancers": { $patch: "delete" } } },
      },
    installer && patches.installerPatch(upgradeImage(installer.platform, installer)),
  ];
}

function nodePatches({ network, installDisk, dataDisk }: NodeHardware): MaybePatch[] {
  return [
    ...(network ? networkPatches(network.hostname, network.links, network.lan) : []),
    installDisk && patches.installDiskPatch(installDisk),
    dataDisk && patches.dataVolumePatch(dataDisk),
  ];
}

function poolPatches(pool: NonNullable<MachineSettings["pool"]>, installer?: Installer): MaybePatch[] {
  const scheduling = [
    patches.schedulingPatch(poolLabels(pool.name, pool), registeredTaints(pool)),
    pool.gpu && patches.GPU_PATCH,
  ];
  if (!installer) return scheduling;
  const image = { ...installer, extensions: pool.extensions ?? installer.extensions };
  return [
    ...scheduling,
    pool.extensions && patches.installerPatch(upgradeImage(image.platform, image)),
    // An immutable worker is never upgraded in place, and a change of installer would replace it. Its installer
    // therefore has only the listed extensions, even where Sidero's AMI has one more.
    pool.isImmutable && patches.installerPatch(installerImage(image.platform, schematicId(image), image.talosVersion)),
    // Only remote Nodes wait for the cloud controller. On-premises Nodes keep an empty provider id, so the autoscaler
    // skips them.
    ...(pool.isRemote
      ? [patches.installerPatch(upgradeImage("aws", image)), patches.METADATA_HOSTNAME_PATCH, CLOUD_PROVIDER_PATCH]
      : []),
  ];
}

export function userPatches(cluster: ClusterPatchSettings, role: NodeRole): ConfigPatch[] {
  return [
    ...(cluster.patches ?? []),
    ...((role === "worker" ? cluster.workerPatches : cluster.controlPlanePatches) ?? []),
  ];
}

/** Assembles the patches of a fixed node or a pool. The talos provider, Omni and talhelper all get theirs from here. */
export function assemblePatches(
  cluster: ClusterPatchSettings,
  machine: MachineSettings,
  installer?: Installer,
): PatchLayers {
  const ours = (layer: MaybePatch[]): OurPatch[] =>
    layer.flatMap((patch) => (patch ? { patch, sets: settingsIn(patch) } : []));
  return {
    role: ours(rolePatches(cluster, machine.role, installer)),
    machine: ours(machine.pool ? poolPatches(machine.pool, installer) : nodePatches(machine)),
    mesh: ours([cluster.kubespan && KUBESPAN_PATCH]),
    user: userPatches(cluster, machine.role),
  };
}

export function patchesOnly(...layers: (readonly OurPatch[])[]): ConfigPatch[] {
  return layers.flat().map(({ patch }) => patch);
}

/** Validates each of the user's patches. */
export function patchProblems(cluster: ClusterPatchSettings, rule: Rule<ConfigPatch>, role?: NodeRole): Problem[] {
  const lists = { "control-plane": ["controlPlanePatches"], worker: ["workerPatches"] } as const;
  return (["patches", ...(role ? lists[role] : Object.values(lists).flat())] as const).flatMap((list) =>
    eachItem([list], cluster[list], rule),
  );
}
