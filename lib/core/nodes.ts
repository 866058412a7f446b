import { sortedEntries } from "./collections";
import { dnsLabelRule } from "./names";
import { problem, type Problem } from "./problems";

export const NODE_ROLES = ["control-plane", "worker"] as const;
export type NodeRole = (typeof NODE_ROLES)[number];

export type ByRole<T> = Readonly<Record<NodeRole, T>>;

/** A cluster's fixed nodes, keyed by name. */
export type Nodes<T = object> = Readonly<Record<string, T & { readonly role: NodeRole }>>;

export function byRole<T>(valueOf: (role: NodeRole) => T): ByRole<T> {
  return { "control-plane": valueOf("control-plane"), worker: valueOf("worker") };
}

export function namesWithRole(nodes: Nodes, role: NodeRole): string[] {
  return sortedEntries(nodes)
    .filter(([, node]) => node.role === role)
    .map(([name]) => name);
}

/** Expands node counts into named nodes: cp-01, cp-02, ..., wn-01, ... */
export function countedNodes(controlPlanes: number, workers: number): Nodes {
  const numbered = (prefix: string, count: number, role: NodeRole): [string, { role: NodeRole }][] =>
    Array.from({ length: count }, (_, index) => [`${prefix}-${String(index + 1).padStart(2, "0")}`, { role }]);
  return Object.fromEntries([...numbered("cp", controlPlanes, "control-plane"), ...numbered("wn", workers, "worker")]);
}

export function nodeNameProblems(nodes: Readonly<Record<string, unknown>>): Problem[] {
  return Object.keys(nodes).flatMap((name) => problem([name], dnsLabelRule(name)));
}

export function noControlPlaneRule(nodes: Nodes): string | undefined {
  return namesWithRole(nodes, "control-plane").length > 0
    ? undefined
    : 'there is no control plane; give one or three nodes role = "control-plane"';
}

/** Returns a warning if the number of etcd members is one or is even. */
export function quorumAdvice(controlPlanes: number): string | undefined {
  if (controlPlanes === 1) return "with one control plane, losing that machine loses etcd; use three in production";
  if (controlPlanes > 0 && controlPlanes % 2 === 0) {
    return `${controlPlanes} control planes survive no more failures than ${controlPlanes - 1}; use an odd number`;
  }
  return undefined;
}

/** The minimum CPU and memory that Talos needs for each role. */
export const SMALLEST_NODE: ByRole<{ readonly cores: number; readonly memoryMiB: number }> = {
  "control-plane": { cores: 2, memoryMiB: 2048 },
  worker: { cores: 1, memoryMiB: 1024 },
};
