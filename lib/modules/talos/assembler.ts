import { DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, type Cni, type Taint } from "../../core/kubernetes";
import type { NodeRole } from "../../core/nodes";
import type { OidcSettings } from "../../core/oidc";
import { eachItem, type Problem, type Rule } from "../../core/problems";
import { poolLabels, registeredTaints, type PoolNodes } from "../pools/pool";
import type { ConfigPatch } from "./config-patch";
import type { Disk } from "./disks";
import { KUBESPAN_PATCH } from "./kubespan";
import type { Lan } from "./lan";
import { documentsOf, get, isDeletion, leavesOf } from "./model/config";
import { EXCLUDE_FROM_LOAD_BALANCERS } from "./model/defaults";
import { networkPatches, networkSource, type NodeLinks } from "./network";
import * as patches from "./patches";
import { repairsAfter } from "./repairs";
import { installerImage, schematicId, upgradeImage, type TalosImage, type TalosPlatform } from "./schematic";
import { BACKUP_ACCESS_PATCH, ECR_PATCH, KUBELET_CERTIFICATES_PATCH, oidcPatch } from "./workload-patches";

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
  /**
   * Whether CoreDNS sends outside names to Talos's resolver on the host. Cilium's eBPF host routing cannot reach it.
   * @default true
   */
  readonly forwardDnsToHost?: boolean;
  /** Whether the cluster signs the kubelets' serving certificates. Something must then approve them. @default false */
  readonly kubeletCertificates?: boolean;
  /** Whether kubelets sign in to ECR. The image needs the extension `ecr-credential-provider`. @default false */
  readonly ecr?: boolean;
  /** Whether pods in the namespace `etcd-backup` may take snapshots of etcd. @default false */
  readonly etcdBackups?: boolean;
  /** The provider whose tokens the API server accepts. @default none */
  readonly oidc?: OidcSettings;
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

/** The user's settings for one fixed node. */
export interface NodeCustomization {
  /** @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** A worker gets its taints only when it joins. @default none */
  readonly taints?: readonly Taint[];
}

/** The settings that distinguish a pool's workers from the other workers. */
export interface PoolSettings extends Pick<
  PoolNodes,
  "labels" | "spot" | "taints" | "startupTaints" | "extensions" | "kernelArgs" | "gpu" | "maxPods"
> {
  /** Whether the workers are in AWS while the control planes are not. */
  readonly isRemote?: boolean;
  /** Whether a new config replaces the workers, as under Karpenter. */
  readonly isImmutable?: boolean;
}

export interface MachineSettings extends NodeHardware, NodeCustomization {
  readonly role: NodeRole;
  readonly pool?: PoolSettings & { readonly name: string };
  /** The user's patches for this node or pool, which are applied after the cluster's. */
  readonly patches?: readonly ConfigPatch[];
}

export interface OurPatch {
  readonly patch: ConfigPatch;
  /** The paths of the settings that the patch sets. */
  readonly sets: readonly (readonly string[])[];
  /** The variables that decide the patch, in words that end the sentence "This setting follows ...". */
  readonly source: string;
  /** What to do if a user's patch changes one of the settings. @default warn */
  readonly ifChanged?: "refuse" | "warn" | "allow";
  /** Whether the patch only states what Talos does by default, and is not applied. */
  readonly isAssumed?: boolean;
}

/** One machine's patches in layers, since each tool that generates configs stores them in places of its own. */
export interface PatchLayers {
  /** The patches that are the same for every machine of the role. They are applied first. */
  readonly role: readonly OurPatch[];
  readonly machine: readonly OurPatch[];
  /** The layer that turns KubeSpan on. It overlaps no other built-in patch, so it may go anywhere before `user`. */
  readonly mesh: readonly OurPatch[];
  readonly user: readonly ConfigPatch[];
  /** The user's patches for this machine alone, and then the patches that join the user's settings with ours. */
  readonly last: readonly ConfigPatch[];
}

/** The image that `talosctl upgrade` installs. If it is omitted, the tool that generates the configs must set one. */
export type Installer = TalosImage & { readonly platform: TalosPlatform };

type MaybePatch = ConfigPatch | false | "" | undefined;

/** The cloud controller finds a node's instance by its full private DNS name. */
const CLOUD_PROVIDER_PATCH: ConfigPatch = {
  cluster: { externalCloudProvider: { enabled: true } },
  machine: { kubelet: { registerWithFQDN: true } },
};

/** Describes a patch of ours, if there is one. */
export function ours(source: string, patch: MaybePatch, ifChanged?: OurPatch["ifChanged"]): OurPatch[] {
  if (!patch) return [];
  let sets: OurPatch["sets"] | undefined;
  return [
    {
      patch,
      source,
      ifChanged,
      // Only a cluster with patches of the user's needs to know.
      get sets() {
        return (sets ??= documentsOf(patch).flatMap((document) => leavesOf(document)));
      },
    },
  ];
}

const IMAGE_SOURCE = "talos_version, talos_extensions and kernel_args";
const CLOUD_SOURCE = "the AWS cloud controller";

function schedulableControlPlanePatch(cluster: ClusterPatchSettings): ConfigPatch {
  const label = ["machine", "nodeLabels", EXCLUDE_FROM_LOAD_BALANCERS];
  // Talos refuses to delete a label twice, so ours gives way to the user's deletion.
  const isDeleted = userPatches(cluster, "control-plane").some((patch) =>
    documentsOf(patch).some((document) => isDeletion(get(document, label))),
  );
  return {
    cluster: { allowSchedulingOnControlPlanes: true },
    ...(!isDeleted && { machine: { nodeLabels: { [EXCLUDE_FROM_LOAD_BALANCERS]: { $patch: "delete" } } } }),
  };
}

function rolePatches(cluster: ClusterPatchSettings, role: NodeRole, installer?: Installer): OurPatch[] {
  const {
    certificateNames: certSANs = [],
    cni = "cilium",
    podCidr = DEFAULT_POD_CIDR,
    serviceCidr = DEFAULT_SERVICE_CIDR,
  } = cluster;
  const controlPlane = role === "control-plane";
  const ranges = { cluster: { network: { podSubnets: [podCidr], serviceSubnets: [serviceCidr] } } };
  const names = { machine: { certSANs }, ...(controlPlane && { cluster: { apiServer: { certSANs } } }) };
  const noCni = cni !== "flannel" && { cluster: { network: { cni: { name: "none" } } } };
  return [
    ours("pod_cidr and service_cidr", ranges, "refuse"),
    ours("the API's address and cluster_endpoint_host", certSANs.length > 0 && names),
    // The plugin is always on, so that adding a GPU pool restarts no API server. `repairsAfter` keeps it on.
    ours("worker_pools", controlPlane && patches.admissionPluginsPatch([patches.GPU_ADMISSION_PLUGIN]), "allow"),
    ours(`cni = "${cni}"`, noCni, cni === "none" || !controlPlane ? "allow" : "warn"),
    // Cilium replaces kube-proxy.
    ours('cni = "cilium"', cni === "cilium" && controlPlane && { cluster: { proxy: { disabled: true } } }),
    ours(CLOUD_SOURCE, cluster.externalCloudProvider && CLOUD_PROVIDER_PATCH),
    ours(
      "the lack of fixed workers",
      cluster.scheduleOnControlPlanes && controlPlane && schedulableControlPlanePatch(cluster),
    ),
    ours(IMAGE_SOURCE, installer && patches.installerPatch(upgradeImage(installer.platform, installer))),
    ours("Cilium's bpf.masquerade", cluster.forwardDnsToHost === false && patches.dnsForwardingPatch(false)),
    ours("etcd_backup", controlPlane && cluster.etcdBackups && BACKUP_ACCESS_PATCH),
    ours("oidc", controlPlane && cluster.oidc && oidcPatch(cluster.oidc), "refuse"),
  ].flat();
}

/** These belong to a machine's own layer, so that a pool's config can be made without them. */
function kubeletPatches({ kubeletCertificates, ecr }: ClusterPatchSettings): OurPatch[] {
  return [
    ...ours("enable_metrics_server", kubeletCertificates && KUBELET_CERTIFICATES_PATCH),
    ...ours("enable_ecr", ecr && ECR_PATCH),
  ];
}

function nodePatches({ role, network, installDisk, dataDisk, labels = {}, taints = [] }: MachineSettings): OurPatch[] {
  const scheduling = role === "worker" ? patches.schedulingPatch : patches.controlPlaneSchedulingPatch;
  const dataSource = installDisk
    ? "the node's data_disk"
    : `${role === "worker" ? "worker" : "control_plane"}_volume_size or the node's data_volume_size`;
  return [
    ...(network ? networkPatches(network.hostname, network.links, network.lan) : []).map((patch) =>
      ours(networkSource(patch), patch),
    ),
    ours("the node's install_disk", installDisk && patches.installDiskPatch(installDisk), "allow"),
    ours(dataSource, dataDisk && patches.dataVolumePatch(dataDisk)),
    ours("the node's labels and taints", Object.keys(labels).length + taints.length > 0 && scheduling(labels, taints)),
  ].flat();
}

function poolPatches(pool: NonNullable<MachineSettings["pool"]>, installer?: Installer): OurPatch[] {
  const { maxPods } = pool;
  const scheduling = [
    ours("the pool's labels and taints", patches.schedulingPatch(poolLabels(pool.name, pool), registeredTaints(pool))),
    ours("the pool's GPUs", pool.gpu && patches.GPU_PATCH, "allow"),
    ours("the pool's max_pods", maxPods !== undefined && { machine: { kubelet: { extraConfig: { maxPods } } } }),
  ].flat();
  if (!installer) return scheduling;
  const { extensions = installer.extensions, kernelArgs = installer.kernelArgs } = pool;
  const image = { ...installer, extensions, kernelArgs };
  const installs = (name: string | false | undefined): OurPatch[] =>
    ours(IMAGE_SOURCE, name && patches.installerPatch(name));
  return [
    scheduling,
    installs((pool.extensions ?? pool.kernelArgs) && upgradeImage(image.platform, image)),
    // An immutable worker is never upgraded in place, and a change of installer would replace it. Its installer
    // therefore has only the listed extensions, even where Sidero's AMI has one more.
    installs(pool.isImmutable && installerImage(image.platform, schematicId(image), image.talosVersion)),
    // Only remote Nodes wait for the cloud controller. On-premises Nodes keep an empty provider id, so the autoscaler
    // skips them.
    installs(pool.isRemote && upgradeImage("aws", image)),
    ...(pool.isRemote ? [patches.METADATA_HOSTNAME_PATCH, CLOUD_PROVIDER_PATCH] : []).map((patch) =>
      ours(CLOUD_SOURCE, patch),
    ),
  ].flat();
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
  const layers = {
    role: rolePatches(cluster, machine.role, installer),
    machine: [
      ...(machine.pool ? poolPatches(machine.pool, installer) : nodePatches(machine)),
      ...kubeletPatches(cluster),
    ],
    mesh: ours("enable_kubespan", cluster.kubespan && KUBESPAN_PATCH, "refuse"),
  };
  const [user, own] = [userPatches(cluster, machine.role), machine.patches ?? []];
  if (user.length + own.length === 0) return { ...layers, user, last: [] };
  const all = [...patchesOnly(layers.role, layers.machine, layers.mesh), ...user, ...own];
  return { ...layers, user, last: [...own, ...repairsAfter(machine.role, all)] };
}

/** Returns all of a machine's patches, in the order in which the stack applies them. */
export function allPatches(
  cluster: ClusterPatchSettings,
  settings: MachineSettings,
  installer?: Installer,
): ConfigPatch[] {
  const { role, machine, mesh, user, last } = assemblePatches(cluster, settings, installer);
  return [...patchesOnly(role, machine, mesh), ...user, ...last];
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
