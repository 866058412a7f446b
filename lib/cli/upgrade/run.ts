import { InputError } from "../../core/problems";
import { shellWord } from "../../core/shell";
import { bareVersion } from "../../core/versions";
import { report, waitUntil } from "../live/calls";
import { connectToTalos, type TalosConnection } from "../live/connect";
import { componentVersions, needsDeploy, poolDifferences } from "../live/differences";
import { isInMaintenance } from "../live/drain";
import { withLock, type Lock } from "../live/lock";
import { datedFile } from "../live/private-files";
import { saveSnapshot } from "../live/snapshots";
import { deployCommand } from "../live/stack";
import { addonProblems, machineProblems, poolProblems, readState, type ClusterState } from "../live/state";
import { askToGoOn, runSteps, showSteps, type Step } from "../live/steps";
import { heldComponent } from "../live/wanted";
import { jumpProblems } from "./jumps";
import { kubernetesSteps, talosctlRefusals } from "./kubernetes";
import { poolSteps } from "./pools";
import { talosRefusals, talosSteps, type UpgradeOptions } from "./talos";

/** Reads a healthy cluster's state. After an interrupted run a node may still be restarting, so it waits for that. */
async function healthyState(
  cluster: TalosConnection,
  options: UpgradeOptions,
  wasAbandoned: boolean,
): Promise<ClusterState> {
  let state = await readState(cluster);
  const wasInterrupted = wasAbandoned || Boolean(state.kubernetes.value?.nodes.some(isInMaintenance));
  if (wasInterrupted && machineProblems(state).length > 0) {
    console.log("An earlier run did not finish. Waiting for the cluster to settle.");
    const settled = async (): Promise<string[]> => machineProblems((state = await readState(cluster)));
    await waitUntil(settled, options.timeout).catch((error: unknown) =>
      error instanceof InputError ? undefined : Promise.reject(error),
    );
  }
  const problems = [...machineProblems(state), ...poolProblems(state), ...(wasInterrupted ? [] : addonProblems(state))];
  if (problems.length === 0) return state;
  throw new InputError([...problems, `${cluster.name} is not healthy, so nothing was changed; see clusters status`]);
}

function versionRefusals(cluster: TalosConnection, state: ClusterState): string[] {
  const { talos, kubernetesVersion } = cluster.spec;
  const isHeld = Boolean(heldComponent(cluster));
  const running = {
    talos: state.nodes.flatMap((node) => node.talos?.value?.version ?? []),
    components: isHeld ? [] : componentVersions(state),
    kubelets: isHeld ? [] : (state.kubernetes.value?.nodes ?? []).flatMap((node) => node.kubeletVersion ?? []),
  };
  return jumpProblems(running, { talos: bareVersion(talos.talosVersion), kubernetes: bareVersion(kubernetesVersion) });
}

function snapshotStep(cluster: TalosConnection, { timeout }: UpgradeOptions): Step {
  return {
    title: "Take a snapshot of etcd",
    async run() {
      const file = datedFile(cluster.name, "etcd", "snapshot");
      await saveSnapshot(cluster, file, timeout);
      report(`saved ${file}`);
    },
  };
}

/** Returns what remains after the steps, in the order in which to do it. */
function whatRemains(cluster: TalosConnection, state: ClusterState, upgradesKubernetes: boolean): string[] {
  const { name, spec } = cluster;
  const held = heldComponent(cluster);
  const notOurs = state.pools.flatMap((pool) =>
    poolDifferences(
      pool.replacedBy === "upgrade" ? { ...pool, nodes: pool.nodes.filter(({ outdated }) => !outdated) } : pool,
    ),
  );
  const notes = [...(held ? [`Kubernetes is left as it is: ${held}`] : []), ...notOurs];
  if (!upgradesKubernetes && !needsDeploy(cluster, state)) return notes;
  return [
    ...notes,
    `Next, deploy, so that new machines get the file's versions too:\n  ${deployCommand(name)}`,
    ...(Object.keys(spec.nodePools).length > 0
      ? ["Karpenter then replaces its outdated nodes, each once its successor is ready."]
      : []),
    `Then run this again, for outdated pool nodes and any config that the deploy has staged:\n  npx clusters upgrade ${shellWord(name)}`,
  ];
}

async function upgrade(
  cluster: TalosConnection,
  options: UpgradeOptions,
  lock?: Lock,
  wasAbandoned = false,
): Promise<void> {
  const state = await healthyState(cluster, options, wasAbandoned);
  const ofKubernetes = kubernetesSteps(cluster, state, options);
  const refusals = [
    ...versionRefusals(cluster, state),
    ...talosRefusals(cluster, state, options),
    ...(ofKubernetes.length > 0 ? talosctlRefusals(cluster) : []),
  ];
  if (refusals.length > 0) throw new InputError(refusals.map((line) => `${cluster.name}: ${line}`));

  const changes = [...talosSteps(cluster, state, options), ...ofKubernetes, ...poolSteps(cluster, state, options)];
  const remains = whatRemains(cluster, state, ofKubernetes.length > 0);
  if (changes.length === 0) {
    const verdict = remains.length > 0 ? "has no node to upgrade now" : "is up to date";
    return console.log([`${cluster.name} ${verdict}.`, ...remains].join("\n"));
  }
  const steps = [snapshotStep(cluster, options), ...changes];
  showSteps(`To upgrade ${cluster.name}:`, steps);
  if (!options.dryRun) {
    await askToGoOn(options);
    await runSteps(steps, lock);
    console.log(remains.length > 0 ? "These steps are done." : `${cluster.name} is up to date.`);
  }
  for (const line of remains) console.log(line);
}

export async function runUpgrade(env: string, options: UpgradeOptions): Promise<void> {
  const cluster = await connectToTalos(env, options);
  if (options.dryRun) return upgrade(cluster, options);
  return withLock(cluster.kubernetes, "upgrade", (lock, wasAbandoned) => upgrade(cluster, options, lock, wasAbandoned));
}
