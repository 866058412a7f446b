import { sortedEntries } from "../../core/collections";
import type { NodeRole } from "../../core/nodes";
import { bareVersion } from "../../core/versions";
import type { AddonState } from "../live/addons";
import { hasTalos, type Connection } from "../live/connect";
import { expiryOf } from "../live/credentials";
import { differences } from "../live/differences";
import type { EtcdState } from "../live/etcd";
import type { PoolState } from "../live/pools";
import { addonProblems, machineProblems, poolProblems, type ClusterState, type NodeState } from "../live/state";
import { runsWantedImage, wantedKubernetes } from "../live/wanted";
import type { LastBackup } from "./backup";

export interface NodeStatus {
  readonly name: string;
  readonly role: NodeRole;
  readonly address: string;
  /** The name of its Node in Kubernetes. */
  readonly kubernetesName?: string;
  readonly ready: boolean;
  readonly cordoned?: boolean;
  readonly talosVersion?: string;
  readonly kubeletVersion?: string;
  readonly extensions?: readonly string[];
  /** Whether it runs the file's Talos version, extensions and kernel arguments. */
  readonly runsWantedImage?: boolean;
  readonly stagedConfig?: boolean;
}

/** What `clusters status --json` prints. A fact that could not be read is left out. */
export interface Status {
  readonly name: string;
  readonly ok: boolean;
  /** What is broken. */
  readonly problems: readonly string[];
  /** How the cluster differs from its file, with what to do about it. */
  readonly pending: readonly string[];
  readonly wanted: { readonly talosVersion?: string; readonly kubernetesVersion: string };
  readonly kubernetesVersion?: string;
  readonly nodes: readonly NodeStatus[];
  readonly pools: readonly PoolState[];
  readonly etcd?: EtcdState;
  readonly unreadyAddons?: readonly AddonState[];
  readonly credentialsExpire: Readonly<Record<string, string>>;
  readonly backups: { readonly scheduled: boolean; readonly last?: string };
}

/** The Talos provider renews a certificate in its last 30 days. */
const RENEWAL_MS = 30 * 86_400_000;

function nodeStatus(cluster: Connection, node: NodeState, kubernetesAnswers: boolean): NodeStatus {
  const { name, role, address, kubeNode, talos } = node;
  const facts = talos?.value;
  return {
    name,
    role,
    address,
    kubernetesName: kubeNode?.name,
    ready: (!talos || facts?.unready.length === 0) && (kubernetesAnswers ? Boolean(kubeNode?.ready) : Boolean(facts)),
    cordoned: kubeNode?.cordoned,
    talosVersion: facts?.version ?? kubeNode?.talosVersion,
    kubeletVersion: kubeNode?.kubeletVersion,
    extensions: facts?.extensions,
    runsWantedImage: facts && hasTalos(cluster) ? runsWantedImage(cluster, node, facts) : undefined,
    stagedConfig: facts?.hasStagedConfig,
  };
}

export function statusOf(
  cluster: Connection,
  state: ClusterState,
  backup: LastBackup | undefined,
  now: number,
): Status {
  const { name, spec, credentials } = cluster;
  const credentialsExpire = expiryOf(credentials);
  const problems = [
    ...machineProblems(state),
    ...poolProblems(state),
    ...addonProblems(state),
    ...sortedEntries(credentialsExpire)
      .filter(([, time]) => Date.parse(time) - now < RENEWAL_MS)
      .map(([file, time]) => `the ${file} is valid only until ${time.slice(0, 10)}; a deploy renews it`),
    ...(backup?.problem ? [backup.problem] : []),
  ];
  const pending = differences(cluster, state);
  return {
    name,
    ok: problems.length + pending.length === 0,
    problems,
    pending,
    wanted: {
      talosVersion: spec.talos && bareVersion(spec.talos.talosVersion),
      kubernetesVersion: wantedKubernetes(spec),
    },
    kubernetesVersion: state.kubernetes.value?.version,
    nodes: state.nodes.map((node) => nodeStatus(cluster, node, !state.kubernetes.error)),
    pools: state.pools,
    etcd: state.etcd,
    unreadyAddons: state.kubernetes.value?.unreadyAddons,
    credentialsExpire,
    backups: { scheduled: Boolean(backup), last: backup?.time },
  };
}
