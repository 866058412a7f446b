import { InputError } from "../../core/problems";
import type { ChangeOptions } from "../arguments";
import { attempt, persistently, waitUntil } from "../live/calls";
import type { DeployedNode, TalosConnection } from "../live/connect";
import { drain } from "../live/drain";
import { quorumRisk, readEtcd, type EtcdMember, type EtcdState } from "../live/etcd";
import { findKubeNode, handOverLeadership } from "../live/restart";
import type { Step } from "../live/steps";

export type Retirement = "remove" | "replace";

/** Reads etcd, and throws unless it keeps its quorum once the node has left. */
async function sparingEtcd(cluster: TalosConnection, { name }: DeployedNode): Promise<EtcdState> {
  const etcd = await readEtcd(cluster);
  if (etcd.members.length === 1 && etcd.members[0]?.name === name) {
    throw new InputError([`${name} is etcd's only member; add control planes first`]);
  }
  const risk = quorumRisk(etcd, name, "leave");
  if (risk) throw new InputError([`${risk}; repair or replace the unhealthy control planes first`]);
  return etcd;
}

function etcdStep(
  cluster: TalosConnection,
  node: DeployedNode,
  { id, fault }: EtcdMember,
  { timeout }: ChangeOptions,
): Step {
  const { name, address } = node;
  return {
    title: fault ? `Remove the member ${name} from etcd, as it ${fault}` : `Have ${name} leave etcd`,
    async run(leave) {
      leave(`${name} may be cordoned, and may still be a member of etcd.`);
      const etcd = await sparingEtcd(cluster, node);
      if (fault) {
        const survivor = cluster.controlPlanes.find((other) =>
          etcd.members.some((member) => member.name === other.name && member.id !== id && !member.fault),
        );
        await cluster.talos.call(survivor?.address ?? "", ["etcd", "remove-member", id], { seconds: timeout });
      } else {
        await handOverLeadership(cluster, etcd, node);
        await cluster.talos.call(address, ["etcd", "leave"], { seconds: timeout });
      }
    },
  };
}

/** A server would rejoin at its next start, so its system disk is erased. Data disks are kept. */
function stopStep(
  cluster: TalosConnection,
  { name, address }: DeployedNode,
  action: Retirement,
  { timeout }: ChangeOptions,
): Step {
  const reset = ["reset", "--graceful=false", "--wipe-mode", "system-disk"];
  const [title, args] = !cluster.operation.reusesMachines
    ? [`Shut ${name} down`, ["shutdown", "--force"]]
    : action === "remove"
      ? [`Erase the system disk of ${name}, and switch it off`, reset]
      : [`Erase the system disk of ${name}, and restart it into maintenance mode`, [...reset, "--reboot"]];
  return {
    title,
    async run(leave) {
      leave(`${name} is drained and is no member of etcd, but may still run.`);
      await cluster.talos.call(address, [...args, "--wait=false"]);
      const answers = async (): Promise<string[]> =>
        (await attempt(cluster.talos.version(address))).error ? [] : [`${name} still runs`];
      await waitUntil(answers, timeout);
    },
  };
}

/** Returns the steps that remain to take a node out of the cluster, from what is live. */
export async function retireSteps(
  cluster: TalosConnection,
  node: DeployedNode,
  action: Retirement,
  options: ChangeOptions,
): Promise<Step[]> {
  const { kubernetes } = cluster;
  const { name } = node;
  const [{ error }, kubeNode, etcd] = await Promise.all([
    attempt(persistently(() => cluster.talos.version(node.address), 2)),
    findKubeNode(cluster, node),
    node.role === "control-plane" ? sparingEtcd(cluster, node) : undefined,
  ]);
  if (error && kubeNode?.ready) {
    throw new InputError([
      error,
      `${name} does not answer, yet Kubernetes has it as ready; if it has just stopped, try again in a minute`,
    ]);
  }
  if (error)
    console.error(`warning: ${name} does not answer, so it counts as dead; make sure that its machine stays off`);
  const member = etcd?.members.find((each) => each.name === name);
  const steps: (Step | false | undefined)[] = [
    kubeNode?.ready && {
      title: `Drain ${name}`,
      run(leave) {
        leave(`${name} is still in the cluster, though some of its pods may have moved.`);
        return drain(kubernetes, kubeNode, options.drainTimeout);
      },
    },
    member && etcdStep(cluster, node, member, options),
    !error && stopStep(cluster, node, action, options),
    kubeNode && { title: `Delete the Node ${kubeNode.name}`, run: () => kubernetes.deleteNode(kubeNode.name) },
  ];
  return steps.filter((step) => !!step);
}
