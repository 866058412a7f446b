import { listed } from "../../core/collections";
import { CONTROL_PLANE_IMAGES, versionInTag } from "../../modules/talos/component-images";
import { hasTalos, type Connection, type TalosConnection } from "./connect";
import { isInMaintenance } from "./drain";
import type { PoolState } from "./pools";
import type { ClusterState, NodeState } from "./state";
import {
  differs,
  heldComponent,
  INSTALLER,
  installerOf,
  runsOtherVersions,
  runsWantedImage,
  wantedKubernetes,
} from "./wanted";

export function needsImage(cluster: TalosConnection, node: NodeState): boolean {
  const facts = node.talos?.value;
  return Boolean(facts && !runsWantedImage(cluster, node, facts));
}

/** Returns the Kubernetes version of each component on each control plane, as its running config has it. */
export function componentVersions({ nodes }: ClusterState): string[] {
  return nodes
    .filter(({ role }) => role === "control-plane")
    .flatMap(({ talos }) =>
      CONTROL_PLANE_IMAGES.flatMap((setting) => versionInTag(talos?.value?.images[setting]) ?? []),
    );
}

export function needsKubelet({ spec }: Connection, { kubeNode }: NodeState): boolean {
  return differs(kubeNode?.kubeletVersion, spec.kubernetesVersion);
}

/** Returns whether the file has versions, nodes or pools that no deploy has applied yet. */
export function needsDeploy(cluster: Connection, { nodes, pools }: ClusterState): boolean {
  // A staged config has come from a deploy, which the running one does not show yet.
  const hasOldInstaller = ({ talos, ...node }: NodeState): boolean =>
    hasTalos(cluster) &&
    talos?.value?.hasStagedConfig === false &&
    talos.value.images[INSTALLER] !== installerOf(cluster, node);
  const declared = Object.keys(cluster.spec.nodes);
  return (
    declared.length !== nodes.length ||
    nodes.some((node) => !declared.includes(node.name) || hasOldInstaller(node)) ||
    pools.some((pool) => pool.needsDeploy)
  );
}

const about = (nodes: readonly { readonly name: string }[], finding: string): string[] =>
  nodes.length > 0 ? [`${listed(nodes.map(({ name }) => name))}: ${finding}`] : [];

const UPGRADE = "run clusters upgrade";

function ofTalos(cluster: TalosConnection, state: ClusterState): string[] {
  const { nodes } = state;
  const wanted = wantedKubernetes(cluster.spec);
  const held = heldComponent(cluster);
  const kubernetes = [
    ...(componentVersions(state).some((version) => version !== wanted)
      ? [`the control plane: not Kubernetes ${wanted}; ${UPGRADE}`]
      : []),
    ...about(
      nodes.filter((node) => needsKubelet(cluster, node)),
      `the kubelet is not ${wanted}; ${UPGRADE}`,
    ),
  ];
  return [
    ...about(
      nodes.filter((node) => needsImage(cluster, node)),
      `not the file's Talos image; ${UPGRADE}`,
    ),
    ...about(
      nodes.filter(({ talos }) => talos?.value?.hasStagedConfig),
      `a config waits for a reboot; ${UPGRADE}`,
    ),
    ...about(
      nodes.filter(({ kubeNode }) => isInMaintenance(kubeNode)),
      "cordoned by a command that has not finished",
    ),
    ...(held ? [held] : kubernetes),
  ];
}

function ofOthers({ spec }: Connection, { kubernetes, nodes }: ClusterState): string[] {
  const wanted = wantedKubernetes(spec);
  const advice = "deploy, or wait for the upgrade that a deploy began";
  const behind = nodes.filter(({ kubeNode }) => kubeNode && runsOtherVersions(spec, kubeNode));
  return [
    ...(differs(kubernetes.value?.version, wanted) ? [`the control plane: not Kubernetes ${wanted}; ${advice}`] : []),
    ...about(behind, `not the file's versions; ${advice}`),
  ];
}

/** Returns how a pool's nodes differ from what it would launch now, or from the file. */
export function poolDifferences({ name, nodes, replacedBy, needsDeploy }: PoolState): string[] {
  if (needsDeploy) return [];
  const behind = nodes.filter((node) => !node.runsWantedVersions);
  // Karpenter is told to keep nodes that have drifted only in some settings, so only other versions count.
  if (replacedBy !== "upgrade")
    return about(behind, `outdated in the pool ${name}; after a deploy, ${replacedBy} upgrades or replaces such nodes`);
  return [
    ...about(
      nodes.filter(({ outdated }) => outdated),
      `outdated in the pool ${name}; ${UPGRADE}`,
    ),
    ...about(
      behind.filter(({ outdated }) => !outdated),
      `the pool ${name} launches other versions than the file's; check its talos_ami and patches`,
    ),
  ];
}

/** Returns how the running cluster differs from its file, with what to do about each difference. */
export function differences(cluster: Connection, state: ClusterState): string[] {
  return [
    ...(hasTalos(cluster) ? ofTalos(cluster, state) : ofOthers(cluster, state)),
    ...(needsDeploy(cluster, state)
      ? ["the file has versions, nodes or pools that are not deployed; deploy, after any upgrade above"]
      : []),
    ...state.pools.flatMap(poolDifferences),
  ];
}
