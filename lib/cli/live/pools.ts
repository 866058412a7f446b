import { compareNames, sortedUnique } from "../../core/collections";
import { InputError } from "../../core/problems";
import { bareVersion } from "../../core/versions";
import { KUBELET, versionInTag } from "../../modules/talos/component-images";
import { attempt } from "./calls";
import { hasTalos, type Connection, type TalosConnection } from "./connect";
import { Groups } from "./groups";
import { hasCondition, nodeAt, type Conditions, type KubeNode, type KubernetesResource } from "./kubernetes";
import { configSetting } from "./talos";
import { heldComponent, INSTALLER, runsOtherVersions, wantedInstaller } from "./wanted";

export interface PoolNode {
  /** The Node's name, or the instance's id while Kubernetes does not list it. */
  readonly name: string;
  readonly ready: boolean;
  readonly talosVersion?: string;
  readonly kubeletVersion?: string;
  readonly runsWantedVersions: boolean;
  /** Whether a replacement would differ from the node. */
  readonly outdated: boolean;
  /** The id of the instance, in an Auto Scaling group of ours. */
  readonly instanceId?: string;
  /** When an instance that Kubernetes does not list was launched, in ISO 8601. */
  readonly unjoinedSince?: string;
  /** Whether an upgrade has begun to replace the node. */
  readonly detached?: boolean;
}

export interface PoolState {
  readonly name: string;
  /** Who replaces the outdated nodes. */
  readonly replacedBy: "upgrade" | "Karpenter" | "EKS" | "Omni";
  /** Whether the pool is not deployed, or would launch nodes of other versions than the file's. */
  readonly needsDeploy: boolean;
  readonly nodes: readonly PoolNode[];
  /** Why the pool's settings could not be read. */
  readonly error?: string;
}

function describeNode({ spec }: Connection, node: KubeNode): PoolNode {
  const { name, ready, talosVersion, kubeletVersion } = node;
  const outdated = runsOtherVersions(spec, node);
  return { name, ready, talosVersion, kubeletVersion, runsWantedVersions: !outdated, outdated };
}

function isBehindFile(cluster: TalosConnection, pool: string, config: string): boolean {
  const machine = cluster.machines.pools[pool];
  if (!machine) return false;
  const kubelet = versionInTag(configSetting(config, KUBELET));
  return (
    configSetting(config, INSTALLER) !== wantedInstaller(cluster.machines, machine) ||
    (kubelet !== bareVersion(cluster.spec.kubernetesVersion) && !heldComponent(cluster))
  );
}

type Findings = Pick<PoolState, "needsDeploy" | "nodes">;

async function readGroup(cluster: TalosConnection, pool: string, nodes: readonly KubeNode[]): Promise<Findings> {
  const groups = new Groups(cluster);
  const group = await groups.read(pool);
  if (!group && nodes.length > 0) {
    throw new InputError([
      "it has nodes, but AWS has no group for it; check that the credentials are for the cluster's account",
    ]);
  }
  if (!group) return { needsDeploy: true, nodes: [] };
  return {
    needsDeploy: isBehindFile(cluster, pool, await groups.machineConfig(group)),
    nodes: group.instances.map(({ id, address, launchedAt, isOutdated, isDetached }) => {
      const node = nodeAt(nodes, address);
      const unjoinedSince = isDetached ? undefined : launchedAt?.toISOString();
      const known = node
        ? describeNode(cluster, node)
        : { name: id, ready: false, runsWantedVersions: true, unjoinedSince };
      return { ...known, outdated: isOutdated, instanceId: id, detached: isDetached };
    }),
  };
}

async function readNodePool(cluster: Connection, pool: string, nodes: readonly PoolNode[]): Promise<Findings> {
  type Claim = KubernetesResource<unknown, Conditions & { readonly nodeName?: string }>;
  type NodeClass = KubernetesResource<{ readonly userData?: string }>;
  const [claims, classes] = await Promise.all([
    cluster.kubernetes.list<Claim>("/apis/karpenter.sh/v1/nodeclaims"),
    cluster.kubernetes.list<NodeClass>("/apis/karpenter.k8s.aws/v1/ec2nodeclasses"),
  ]);
  const drifted = claims.filter(({ status }) => hasCondition(status, "Drifted")).map(({ status }) => status?.nodeName);
  const deployed = classes.find(({ metadata }) => metadata.name === pool)?.spec;
  return {
    needsDeploy: !deployed || (hasTalos(cluster) && isBehindFile(cluster, pool, deployed.userData ?? "")),
    nodes: nodes.map((node) => ({ ...node, outdated: node.outdated || drifted.includes(node.name) })),
  };
}

async function readPool(cluster: Connection, name: string, all: readonly KubeNode[] | undefined): Promise<PoolState> {
  const own = (all ?? []).filter(({ pool }) => pool === name);
  const listed = { needsDeploy: false, nodes: own.map((node) => describeNode(cluster, node)) };
  const state = async (replacedBy: PoolState["replacedBy"], pending?: Promise<Findings>): Promise<PoolState> => {
    const { value = listed, error } = await attempt(pending ?? Promise.resolve(listed));
    const nodes = value.nodes.toSorted((a, b) => compareNames(a.name, b.name));
    return { name, replacedBy, needsDeploy: value.needsDeploy, nodes, error };
  };
  if (name in cluster.spec.nodePools) return state("Karpenter", all && readNodePool(cluster, name, listed.nodes));
  if (!hasTalos(cluster)) return state(cluster.operation.manager === "eks" ? "EKS" : "Omni");
  // A pool that the file has dropped is left to the deploy.
  if (!(name in cluster.spec.groups)) return { ...(await state("upgrade")), needsDeploy: true };
  return state("upgrade", readGroup(cluster, name, own));
}

/** Reads the file's pools, and any others that still have nodes. `nodes` is undefined while Kubernetes is down. */
export function readPools(cluster: Connection, nodes: readonly KubeNode[] | undefined): Promise<PoolState[]> {
  const names = sortedUnique([...Object.keys(cluster.spec.pools), ...(nodes ?? []).flatMap(({ pool }) => pool ?? [])]);
  return Promise.all(names.map((name) => readPool(cluster, name, nodes)));
}
