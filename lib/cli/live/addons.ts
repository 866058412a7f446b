import type { Connection } from "./connect";
import type { KubeNode, KubernetesResource } from "./kubernetes";

type Workload = KubernetesResource<
  { readonly replicas?: number },
  { readonly readyReplicas?: number; readonly desiredNumberScheduled?: number; readonly numberReady?: number }
>;

/** An add-on's Deployment, StatefulSet or DaemonSet. */
export interface AddonState {
  readonly name: string;
  readonly ready: number;
  readonly wanted: number;
}

/** Returns the workloads that lack pods, among those in kube-system and those of the stack's add-ons elsewhere. */
export async function unreadyAddons(
  { kubernetes, spec }: Connection,
  nodes: readonly KubeNode[],
): Promise<AddonState[]> {
  const kinds = ["deployments", "statefulsets", "daemonsets"];
  const workloads = (await Promise.all(kinds.map((kind) => kubernetes.list<Workload>(`/apis/apps/v1/${kind}`)))).flat();
  // A DaemonSet is not to blame for a node that is starting or down.
  const absent = nodes.filter(({ ready }) => !ready).length;
  return workloads.flatMap(({ metadata, spec: { replicas }, status = {} }) => {
    const release = metadata.annotations?.["meta.helm.sh/release-name"] ?? "";
    if (metadata.namespace !== "kube-system" && !spec.addons[release]?.isOn) return [];
    const ready = status.readyReplicas ?? status.numberReady ?? 0;
    const wanted = replicas ?? status.desiredNumberScheduled ?? 0;
    const excused = replicas === undefined ? absent : 0;
    return ready + excused < wanted ? { name: `${metadata.namespace}/${metadata.name}`, ready, wanted } : [];
  });
}

export function addonProblem({ name, ready, wanted }: AddonState): string {
  return `the add-on ${name} has ${ready} of ${wanted} pods ready`;
}
