import { compareNames, sortedUnique } from "../../core/collections";
import { bareVersion, minorOf } from "../../core/versions";
import { KUBELET } from "../../modules/talos/component-images";
import type { WaitOptions } from "../arguments";
import { persistently, report, waitUntil } from "../live/calls";
import type { TalosConnection } from "../live/connect";
import { componentVersions, needsKubelet } from "../live/differences";
import { nodeAt } from "../live/kubernetes";
import { kubeNodeProblem, type ClusterState, type NodeState } from "../live/state";
import type { Step } from "../live/steps";
import { heldComponent } from "../live/wanted";
import { untilHealthy } from "./gate";

/** The options of `talosctl upgrade-k8s` that name each component's repository, by the setting that holds its image. */
const IMAGE_OPTIONS = {
  "cluster.apiServer.image": "--apiserver-image",
  "cluster.controllerManager.image": "--controller-manager-image",
  "cluster.scheduler.image": "--scheduler-image",
  "cluster.proxy.image": "--proxy-image",
};

const repositoryOf = (image: string): string => image.replace(/@.*$/, "").replace(/:[^:/]*$/, "");

/** Returns a kubelet's image in another version, from the same repository and in the same variant. */
export function kubeletImage(running: string | undefined = "ghcr.io/siderolabs/kubelet", version: string): string {
  return `${repositoryOf(running)}:v${version}${/-(fat|slim)(?=@|$)/.exec(running)?.[0] ?? ""}`;
}

/**
 * `talosctl` would upgrade the kubelets too, but those of the pools as well: it fails when an autoscaler removes a
 * node, and refuses a version that the pools' older Talos lacks. The pools get theirs with their new nodes.
 */
function controlPlaneStep(cluster: TalosConnection, state: ClusterState, version: string, options: WaitOptions): Step {
  const from = sortedUnique(componentVersions(state))[0];
  return {
    title:
      from === version
        ? `Finish the control plane's upgrade to Kubernetes ${version}`
        : `Upgrade the control plane from Kubernetes ${from} to ${version}`,
    async run(leave) {
      await untilHealthy(cluster, options);
      const address = cluster.controlPlanes[0]?.address ?? "";
      // A reboot into a staged config may have changed the repositories since the steps were planned.
      const { images } = await persistently(() => cluster.talos.facts(address, Object.keys(IMAGE_OPTIONS)));
      const repositories = Object.entries(IMAGE_OPTIONS).flatMap(([setting, option]) =>
        images[setting] ? [option, repositoryOf(images[setting])] : [],
      );
      leave(
        `Some of the control plane's components may run Kubernetes ${version} already, which is safe. Do not deploy until all do.`,
      );
      const args = [
        "upgrade-k8s",
        "--to",
        version,
        "--upgrade-kubelet=false",
        "--with-docs=false",
        "--with-examples=false",
      ];
      await cluster.talos.call(address, [...args, ...repositories], {
        seconds: options.timeout * cluster.controlPlanes.length,
        // The rest of the output has the diffs of the bootstrap manifests, among them Secrets.
        onLine: (line) => void (/^updating ("[\w-]+"|kube-proxy) to version "[\d.]+"$/.test(line) && report(line)),
      });
    },
  };
}

function kubeletStep(cluster: TalosConnection, node: NodeState, version: string, options: WaitOptions): Step {
  const { name, address } = node;
  return {
    title: `Upgrade the kubelet of ${name} from ${node.kubeNode?.kubeletVersion} to ${version}`,
    async run(leave) {
      await untilHealthy(cluster, options);
      const { images } = await persistently(() => cluster.talos.facts(address, [KUBELET]));
      const patch = JSON.stringify({ machine: { kubelet: { image: kubeletImage(images[KUBELET], version) } } });
      leave(`${name} may have the new kubelet in its config. Its pods keep running.`);
      await persistently(
        () => cluster.talos.call(address, ["patch", "machineconfig", "--mode=no-reboot", "--patch", patch]),
        3,
      );
      await waitUntil(async () => {
        const current = nodeAt(await cluster.kubernetes.nodes(), address);
        return current?.kubeletVersion === version
          ? kubeNodeProblem(name, current)
          : [`${name} has not started the new kubelet`];
      }, options.timeout);
    },
  };
}

/** Returns the steps that upgrade Kubernetes. They change the running configs, so they must follow any staged ones. */
export function kubernetesSteps(cluster: TalosConnection, state: ClusterState, options: WaitOptions): Step[] {
  if (heldComponent(cluster)) return [];
  const version = bareVersion(cluster.spec.kubernetesVersion);
  const behind = state.nodes.filter((node) => needsKubelet(cluster, node));
  // `upgrade-k8s` ends by syncing the manifests, which leaves no trace. An upgraded kubelet shows that it has finished.
  const isDue = behind.length === state.nodes.length || componentVersions(state).some((each) => each !== version);
  return [
    ...(isDue ? [controlPlaneStep(cluster, state, version, options)] : []),
    ...behind.map((node) => kubeletStep(cluster, node, version, options)),
  ];
}

/** `upgrade-k8s` refuses nodes of a newer Talos than its own, which is better known before they are upgraded. */
export function talosctlRefusals({ talos, spec }: TalosConnection): string[] {
  const wanted = minorOf(spec.talos.talosVersion);
  return compareNames(talos.minor, wanted) < 0
    ? [`talosctl ${talos.minor} cannot upgrade Kubernetes on Talos ${wanted}; install talosctl ${wanted}`]
    : [];
}
