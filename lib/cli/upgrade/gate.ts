import type { WaitOptions } from "../arguments";
import { addonProblem } from "../live/addons";
import { waitUntil } from "../live/calls";
import type { TalosConnection } from "../live/connect";
import { isInMaintenance } from "../live/drain";
import { etcdProblems, readEtcd } from "../live/etcd";
import { nodeAt } from "../live/kubernetes";
import { kubeNodeProblem, readKubernetes } from "../live/state";

/** Waits until every member of etcd is healthy, and every fixed node and add-on is ready. */
export function untilHealthy(cluster: TalosConnection, { timeout }: WaitOptions): Promise<void> {
  return waitUntil(async () => {
    const [etcd, { nodes, unreadyAddons }] = await Promise.all([readEtcd(cluster), readKubernetes(cluster)]);
    return [
      ...etcdProblems(etcd),
      ...cluster.nodes.flatMap(({ name, address }) => kubeNodeProblem(name, nodeAt(nodes, address))),
      // An add-on may have nowhere to run until the node that an interrupted run has drained is back.
      ...(nodes.some(isInMaintenance) ? [] : unreadyAddons.map(addonProblem)),
    ];
  }, timeout);
}
