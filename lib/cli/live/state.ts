import { COMPONENT_IMAGES } from "../../modules/talos/component-images";
import { mapInParallel } from "../programs";
import { addonProblem, unreadyAddons, type AddonState } from "./addons";
import { attempt, persistently, type Reading } from "./calls";
import { hasTalos, type Connection, type DeployedNode } from "./connect";
import { etcdProblems, readEtcd, type EtcdState } from "./etcd";
import { nodeAt, type KubeNode } from "./kubernetes";
import { readPools, type PoolState } from "./pools";
import type { TalosFacts } from "./talos";
import { INSTALLER } from "./wanted";

export interface NodeState extends DeployedNode {
  readonly kubeNode?: KubeNode;
  /** It is absent where Omni holds the Talos API. */
  readonly talos?: Reading<TalosFacts>;
}

export interface KubernetesState {
  readonly version: string;
  readonly nodes: readonly KubeNode[];
  readonly unreadyAddons: readonly AddonState[];
}

/** What runs now. Each part is read by itself, so that one API's outage hides nothing that the other knows. */
export interface ClusterState {
  readonly kubernetes: Reading<KubernetesState>;
  readonly etcd?: EtcdState;
  readonly nodes: readonly NodeState[];
  readonly pools: readonly PoolState[];
}

const NODES_AT_ONCE = 8;

/** A pool's new node gets this long to become ready before it counts as a problem. */
const START_MS = 10 * 60_000;

const isOverdue = (started: string): boolean => Date.now() - Date.parse(started) > START_MS;

export async function readKubernetes(cluster: Connection): Promise<KubernetesState> {
  const [version, nodes] = await Promise.all([cluster.kubernetes.version(), cluster.kubernetes.nodes()]);
  return { version, nodes, unreadyAddons: await unreadyAddons(cluster, nodes) };
}

export async function readState(cluster: Connection): Promise<ClusterState> {
  const withTalos = hasTalos(cluster) ? cluster : undefined;
  const [kubernetes, etcd, facts] = await Promise.all([
    attempt(persistently(() => readKubernetes(cluster), 2)),
    withTalos && readEtcd(withTalos),
    withTalos &&
      mapInParallel(cluster.nodes, NODES_AT_ONCE, ({ address }) =>
        attempt(withTalos.talos.facts(address, [INSTALLER, ...COMPONENT_IMAGES])),
      ),
  ]);
  const kubeNodes = kubernetes.value?.nodes;
  return {
    kubernetes,
    etcd,
    nodes: cluster.nodes.map((node, at) => ({
      ...node,
      kubeNode: nodeAt(kubeNodes ?? [], node.address),
      talos: facts?.[at],
    })),
    pools: await readPools(cluster, kubeNodes),
  };
}

export function kubeNodeProblem(name: string, node: KubeNode | undefined): string[] {
  if (!node) return [`${name} is not a Node of the cluster`];
  return node.ready ? [] : [`${name} is not ready`];
}

function nodeProblems({ name, kubeNode, talos }: NodeState, kubernetesAnswers: boolean): string[] {
  if (talos?.error) return [`${name} does not answer (${talos.error})`];
  if (talos?.value?.unready.length) return [`${name} is not ready: ${talos.value.unready.join(", ")}`];
  return kubernetesAnswers ? kubeNodeProblem(name, kubeNode) : [];
}

/** Returns what is wrong with the APIs, etcd and the nodes. */
export function machineProblems({ kubernetes, etcd, nodes }: ClusterState): string[] {
  const fixed = nodes.map(({ kubeNode }) => kubeNode);
  const stuck = (kubernetes.value?.nodes ?? []).filter(
    (node) => !node.ready && !fixed.includes(node) && isOverdue(node.createdAt),
  );
  return [
    ...(kubernetes.error ? [`the Kubernetes API does not answer (${kubernetes.error})`] : []),
    ...(etcd ? etcdProblems(etcd) : []),
    ...nodes.flatMap((node) => nodeProblems(node, !kubernetes.error)),
    ...stuck.map(({ name, pool }) => `${name}${pool ? ` of the pool ${pool}` : ""} is not ready`),
  ];
}

export function addonProblems({ kubernetes }: ClusterState): string[] {
  return (kubernetes.value?.unreadyAddons ?? []).map(addonProblem);
}

export function poolProblems({ kubernetes, pools }: ClusterState): string[] {
  return pools.flatMap(({ name: pool, nodes, error }) => [
    ...(error ? [`the pool ${pool} cannot be read (${error})`] : []),
    ...nodes
      .filter(({ unjoinedSince }) => !kubernetes.error && unjoinedSince && isOverdue(unjoinedSince))
      .map(({ name }) => `${name} of the pool ${pool} has not joined; read its console output, and terminate it`),
  ]);
}
