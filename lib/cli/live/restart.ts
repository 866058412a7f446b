import { InputError } from "../../core/problems";
import type { ChangeOptions } from "../arguments";
import { attempt, persistently, report, waitUntil } from "./calls";
import type { DeployedNode, TalosConnection } from "./connect";
import { drain, uncordon } from "./drain";
import { etcdProblems, quorumRisk, readEtcd, type EtcdState } from "./etcd";
import { nodeAt, type KubeNode } from "./kubernetes";
import { kubeNodeProblem } from "./state";

/** Returns why a node must not restart now. A healthy etcd of one or two may lose its quorum if the user allows it. */
export function restartRisk(etcd: EtcdState, { name, role }: DeployedNode, options: ChangeOptions): string[] {
  const risk = role === "control-plane" && quorumRisk(etcd, name, "restart");
  if (!risk) return [];
  if (etcd.members.length > 2 || etcdProblems(etcd).length > 0) return [risk];
  return options.allowQuorumLoss
    ? []
    : [`${risk}; to accept that Kubernetes is down while it restarts, add --allow-quorum-loss`];
}

export async function findKubeNode(
  { kubernetes }: TalosConnection,
  { address }: DeployedNode,
): Promise<KubeNode | undefined> {
  return nodeAt(await persistently(() => kubernetes.nodes()), address);
}

/** Has a control plane hand etcd's leadership on if it holds it, which spares the others an election. */
export async function handOverLeadership(
  { talos }: TalosConnection,
  etcd: EtcdState,
  node: DeployedNode,
): Promise<void> {
  const isLeader = etcd.members.some(({ name, isLeader }) => isLeader && name === node.name);
  // Talos picks the successor without regard to its health.
  if (!isLeader || etcd.members.length === 1 || etcd.members.some(({ fault }) => fault)) return;
  report("handing etcd's leadership to another member");
  await persistently(() => talos.call(node.address, ["etcd", "forfeit-leadership"]));
}

/** Returns what keeps a node from counting as back: in Talos, in Kubernetes and in etcd. */
async function absence(cluster: TalosConnection, node: DeployedNode, bootBefore?: string): Promise<string[]> {
  const { name, address, role } = node;
  const { value: unready } = await attempt(cluster.talos.unready(address));
  if (!unready) return [`${name} does not answer`];
  if (unready.length > 0) return [`${name} is not ready: ${unready.join(", ")}`];
  const kubeNode = nodeAt(await cluster.kubernetes.nodes(), address);
  if (kubeNode && kubeNode.bootId === bootBefore) return [`${name} has not restarted`];
  const member = role === "control-plane" && (await readEtcd(cluster)).members.find((each) => each.name === name);
  const fault = member === undefined ? "is missing" : member && member.fault;
  return [...kubeNodeProblem(name, kubeNode), ...(fault ? [`etcd's member ${name} ${fault}`] : [])];
}

export interface Restart {
  /** Asks Talos to restart the node, and returns once it has accepted. */
  readonly request: (etcd?: EtcdState) => Promise<unknown>;
  /** Throws if the node has come back other than it should. */
  readonly verify?: () => Promise<void>;
}

/** Drains a node, restarts it if etcd can spare it, waits for it to come back, and uncordons it. */
export async function restartNode(
  cluster: TalosConnection,
  node: DeployedNode,
  { request, verify }: Restart,
  options: ChangeOptions,
  leave: (state: string) => void,
): Promise<void> {
  const { kubernetes } = cluster;
  const kubeNode = await findKubeNode(cluster, node);
  const restore = async (): Promise<void> => {
    if (kubeNode) await uncordon(kubernetes, kubeNode);
  };
  leave(`${node.name} has not restarted, though some of its pods may have moved.`);
  // The pods of a Node that is not ready never finish leaving.
  if (kubeNode?.ready) await drain(kubernetes, kubeNode, options.drainTimeout);
  try {
    // A drain can take long, so etcd is checked after it.
    const etcd = node.role === "control-plane" ? await readEtcd(cluster) : undefined;
    const risks = etcd ? restartRisk(etcd, node, options) : [];
    if (risks.length > 0) throw new InputError(risks);
    if (etcd) await handOverLeadership(cluster, etcd, node);
    leave(`${node.name} was drained, and has not confirmed that it restarts.`);
    await request(etcd);
  } catch (error) {
    await attempt(restore());
    throw error;
  }
  leave(
    `${node.name} was told to restart, and stays cordoned. If it does not come back, look at its console, or replace it with clusters node replace.`,
  );
  await waitUntil(() => absence(cluster, node, kubeNode?.bootId), options.timeout);
  leave(`${node.name} has restarted, and stays cordoned.`);
  await verify?.();
  await restore();
}

export function reboot({ talos }: TalosConnection, { address }: DeployedNode): Restart {
  return { request: () => talos.call(address, ["reboot", "--wait=false"]) };
}
