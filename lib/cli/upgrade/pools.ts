import { CILIUM_TAINT } from "../../modules/addons/cluster-autoscaler";
import type { ChangeOptions } from "../arguments";
import { attempt, persistently, report, waitUntil } from "../live/calls";
import type { TalosConnection } from "../live/connect";
import { drain } from "../live/drain";
import { Groups } from "../live/groups";
import { nodeAt, type KubeNode } from "../live/kubernetes";
import type { PoolNode } from "../live/pools";
import type { ClusterState } from "../live/state";
import type { Step } from "../live/steps";
import { untilHealthy } from "./gate";

const NO_SCALE_DOWN = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

/** This annotation tells the Nodes that an upgrade holds from those on which the user has disabled scale-down. */
const HELD = "cdktf-clusters/held-for-upgrade";

const STARTUP_TAINTS = ["node.cloudprovider.kubernetes.io/uninitialized", "node.kubernetes.io/not-ready", CILIUM_TAINT];

const isHeld = ({ annotations }: KubeNode): boolean => HELD in annotations;

/** Keeps Cluster Autoscaler from removing a pool's nodes, as it would remove a new one that is still empty. */
async function hold({ kubernetes }: TalosConnection, pool: string): Promise<KubeNode[]> {
  const nodes = (await kubernetes.nodes()).filter((node) => node.pool === pool);
  for (const { name } of nodes.filter(({ annotations }) => !(NO_SCALE_DOWN in annotations))) {
    await kubernetes.patchNode(name, { [NO_SCALE_DOWN]: "true", [HELD]: "true" });
  }
  return nodes;
}

/** Lets the autoscaler remove the nodes of these pools again. */
async function release({ kubernetes }: TalosConnection, isMeant: (pool?: string) => boolean): Promise<void> {
  for (const node of await persistently(() => kubernetes.nodes())) {
    if (isHeld(node) && isMeant(node.pool))
      await kubernetes.patchNode(node.name, { [NO_SCALE_DOWN]: null, [HELD]: null });
  }
}

/** Returns what a pool lacks to be at its full size without the instance that is leaving. */
async function shortfall(cluster: TalosConnection, groups: Groups, pool: string, leaving: string): Promise<string[]> {
  const [nodes, group] = await Promise.all([hold(cluster, pool), groups.read(pool)]);
  const startup = [...STARTUP_TAINTS, ...(cluster.spec.groups[pool]?.startupTaints ?? []).map(({ key }) => key)];
  const ready = (group?.instances ?? []).filter(({ id, address, isDetached }) => {
    const node = nodeAt(nodes, address);
    return id !== leaving && !isDetached && node?.ready && !node.taintKeys.some((key) => startup.includes(key));
  });
  const desired = group?.desired ?? 0;
  return ready.length < desired
    ? [`the pool ${pool} has ${ready.length} of ${desired} nodes ready, besides the old one`]
    : [];
}

async function replace(
  cluster: TalosConnection,
  pool: string,
  { name, instanceId = "" }: PoolNode,
  options: ChangeOptions,
  leave: (state: string) => void,
): Promise<void> {
  const groups = new Groups(cluster);
  await untilHealthy(cluster, options);
  await persistently(() => hold(cluster, pool));
  const instance = (await groups.read(pool))?.instances.find(({ id }) => id === instanceId);
  if (!instance) return report(`${name} has gone meanwhile`);
  if (!instance.isDetached) await groups.detach(pool, instanceId);
  leave(`${name} still runs and is billed, but its instance ${instanceId} has left the group, which launches another.`);
  await waitUntil(() => shortfall(cluster, groups, pool, instanceId), options.timeout);
  await untilHealthy(cluster, options);
  const node = nodeAt(await persistently(() => hold(cluster, pool)), instance.address);
  if (node?.ready) await drain(cluster.kubernetes, node, options.drainTimeout);
  // The instance goes last, because it is what a later run finds.
  if (node) await cluster.kubernetes.deleteNode(node.name);
  report(`terminating ${instanceId}`);
  await groups.terminate(instanceId);
}

/**
 * Returns the steps that replace the outdated nodes of the Auto Scaling groups. A pool that waits for a deploy would
 * launch more old nodes, so it only finishes a replacement that has begun.
 */
export function poolSteps(cluster: TalosConnection, state: ClusterState, options: ChangeOptions): Step[] {
  const due = state.pools
    .filter(({ replacedBy }) => replacedBy === "upgrade")
    .map(({ name, nodes, needsDeploy }) => ({
      pool: name,
      nodes: [
        ...nodes.filter(({ detached }) => detached),
        ...nodes.filter((node) => node.outdated && !node.detached && !needsDeploy),
      ],
    }))
    .filter(({ nodes }) => nodes.length > 0);
  const steps = due.flatMap(({ pool, nodes }) =>
    nodes.map((node): Step => ({
      title: `Add a node to the pool ${pool}, then drain and terminate ${node.name}`,
      async run(leave) {
        const releasePool = (): Promise<void> => release(cluster, (name) => name === pool);
        await replace(cluster, pool, node, options, leave).catch(async (error: unknown) => {
          await attempt(releasePool());
          throw error;
        });
        if (node === nodes.at(-1)) await releasePool();
      },
    })),
  );
  const isIdle = (name?: string): boolean => !due.some(({ pool }) => pool === name);
  const tidy: Step = {
    title: "Let the autoscaler remove the nodes that an interrupted run held",
    run: () => release(cluster, isIdle),
  };
  return state.kubernetes.value?.nodes.some((node) => isHeld(node) && isIdle(node.pool)) ? [tidy, ...steps] : steps;
}
