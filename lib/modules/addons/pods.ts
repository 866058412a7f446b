import { isMap } from "../../core/collections";
import type { AddonProps } from "./chart";

/** The Helm values that select the nodes that a chart's pods run on. */
export interface Placement {
  readonly nodeSelector: Readonly<Record<string, string>>;
  readonly tolerations?: readonly object[];
}

/** Annotations that make Helm keep a Namespace, whose deletion would hang while any aggregated API is down. */
export const KEPT_NAMESPACE = { "helm.sh/resource-policy": "keep" };

/** The security contexts that the restricted Pod Security level requires. */
export const RESTRICTED_POD = { runAsNonRoot: true, runAsUser: 65535, seccompProfile: { type: "RuntimeDefault" } };
export const RESTRICTED_CONTAINER = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ["ALL"] },
};

const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

export const ON_CONTROL_PLANES: Placement = {
  nodeSelector: { [CONTROL_PLANE]: "" },
  tolerations: [{ key: CONTROL_PLANE, operator: "Exists", effect: "NoSchedule" }],
};

/**
 * Values that give a controller the control planes' instance role. With a hop limit of 1, only the host network reaches
 * the metadata service. Two pods cannot bind the same host ports, so an update stops the old pod first.
 */
export const WITH_CONTROL_PLANE_ROLE = {
  hostNetwork: true,
  dnsPolicy: "Default",
  ...ON_CONTROL_PLANES,
  updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
} as const;

/** The settings of a controller that gets its AWS permissions through its service account. */
export interface OwnIdentity {
  /** The service account in kube-system that has the permissions. */
  readonly serviceAccount: string;
  /** A selector for nodes that no autoscaler removes. */
  readonly nodeSelector: Readonly<Record<string, string>>;
}

export interface ControllerProps extends AddonProps {
  readonly clusterName: string;
  readonly region: string;
  /** @default the controller runs on the control planes, with their instance role */
  readonly identity?: OwnIdentity;
}

/**
 * Returns values that make Helm wait for a Deployment's only pod, as Helm does not wait for `maxUnavailable` pods.
 * `key` is the chart's key for the update strategy. A strategy in `theirs`, the user's values, is left unchanged.
 */
export function awaitedAlone(replicas: number, key: string, theirs: unknown): object {
  return replicas > 1 || (isMap(theirs) && key in theirs) ? {} : { [key]: { type: "Recreate", rollingUpdate: null } };
}

/** Returns a controller's replica count, which includes a standby if there is a second node. */
export function replicasFor(nodes: number): number {
  return Math.min(2, nodes);
}

/** Returns an affinity that keeps the pods with these labels on different nodes where it can. */
export function spreadOut(matchLabels: Readonly<Record<string, string>>): object {
  const podAffinityTerm = { labelSelector: { matchLabels }, topologyKey: "kubernetes.io/hostname" };
  return { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }] } };
}
