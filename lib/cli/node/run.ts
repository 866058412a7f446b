import { listed } from "../../core/collections";
import { InputError } from "../../core/problems";
import type { ChangeOptions } from "../arguments";
import { attempt, persistently } from "../live/calls";
import { connectToTalos, type DeployedNode, type TalosConnection } from "../live/connect";
import { readEtcd } from "../live/etcd";
import { nodeAt } from "../live/kubernetes";
import { withLock } from "../live/lock";
import { reboot, restartNode, restartRisk } from "../live/restart";
import { readKubernetes } from "../live/state";
import { askToGoOn, runSteps, showSteps, type Step } from "../live/steps";
import { differs, heldComponent } from "../live/wanted";
import { remainingEdit } from "./edits";
import { retireSteps, type Retirement } from "./retire";

async function nodeNamed(cluster: TalosConnection, name: string): Promise<DeployedNode> {
  const node = cluster.nodes.find((each) => each.name === name);
  if (node) return node;
  const kubeNode = (await attempt(cluster.kubernetes.nodes())).value?.find((each) => each.name === name);
  const fixed = cluster.nodes.find(({ address }) => address === name || kubeNode?.addresses.includes(address));
  if (fixed) throw new InputError([`${name}: the file calls this node ${fixed.name}; use that name`]);
  if (kubeNode?.pool) {
    throw new InputError([
      `${name}: belongs to the pool ${kubeNode.pool}; drain it and terminate its instance, and the pool replaces it`,
    ]);
  }
  throw new InputError([
    `${cluster.name}: has no deployed node "${name}"; use one of ${cluster.nodes.map((each) => each.name).join(", ")}`,
  ]);
}

/** Plans the steps under the cluster's lock, shows them, asks, and runs them. */
async function change(
  cluster: TalosConnection,
  action: string,
  { name }: DeployedNode,
  options: ChangeOptions,
  plan: () => Promise<Step[]>,
): Promise<void> {
  await withLock(cluster.kubernetes, `node ${action}`, async (lock) => {
    const steps = await plan();
    if (steps.length === 0) return;
    showSteps(`To ${action} ${name}:`, steps);
    await askToGoOn(options);
    await runSteps(steps, lock);
  });
}

export async function runReboot(env: string, name: string, options: ChangeOptions): Promise<void> {
  const cluster = await connectToTalos(env, options);
  const node = await nodeNamed(cluster, name);
  await change(cluster, "reboot", node, options, async () => {
    const { error } = await attempt(persistently(() => cluster.talos.version(node.address), 2));
    if (error)
      throw new InputError([
        error,
        `${name} does not answer; switch its machine off and on, or use clusters node replace`,
      ]);
    const risks = restartRisk(await readEtcd(cluster), node, options);
    if (risks.length > 0) throw new InputError(risks);
    return [
      {
        title: `Drain ${name}, reboot it and wait for it`,
        run: (leave) => restartNode(cluster, node, reboot(cluster, node), options, leave),
      },
    ];
  });
  console.log(`${name} is back.`);
}

/** Returns what else would fail the plan of the deploy that remains, as when a node has died during an upgrade. */
async function obstacles(cluster: TalosConnection, retired: DeployedNode): Promise<string[]> {
  const { value: live } = await attempt(readKubernetes(cluster));
  if (!live) return [];
  const down = cluster.nodes.filter((node) => node !== retired && !nodeAt(live.nodes, node.address)?.ready);
  return [
    differs(live.version, cluster.spec.kubernetesVersion) &&
      !heldComponent(cluster) &&
      `For these deploys, set kubernetes_version = "${live.version}", which the cluster runs. Upgrade afterwards.`,
    down.length > 0 &&
      `Also down: ${listed(down.map(({ name }) => name))}. A plan fails on any lost machine that it was not told of, ` +
        "so take each such node out first, and make all the edits for one deploy.",
  ].filter((line) => line !== false);
}

export async function runRetire(action: Retirement, env: string, name: string, options: ChangeOptions): Promise<void> {
  const cluster = await connectToTalos(env, options);
  const node = await nodeNamed(cluster, name);
  if (action === "replace" && !(name in cluster.spec.nodes)) {
    throw new InputError([`${name}: the file no longer has this node; declare it again, or use clusters node remove`]);
  }
  await change(cluster, action, node, options, () => retireSteps(cluster, node, action, options));
  console.log([`${name} is out of the cluster. What remains:`, ...remainingEdit(cluster, node, action)].join("\n"));
  for (const line of await obstacles(cluster, node)) console.log(line);
}
