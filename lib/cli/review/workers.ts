import { compareNames } from "../../core/collections";
import { listOf } from "../markdown";
import type { Finding } from "./findings";
import { isStopped, type NodeEffect } from "./node-effects";
import { byCluster } from "./nodes";
import { isSystemGroup, poolsIn, type PlannedPool } from "./pools";
import type { Resource } from "./resource";

/** A pool, or a fixed worker that is treated as a pool of one node. */
type Workers = Omit<PlannedPool, "name">;

function fixedWorker({ node, interruption }: NodeEffect): Workers {
  return {
    resource: node.main,
    label: node.main.label,
    cluster: node.cluster,
    hasNodes: node.main.action !== "create" && !isStopped(node),
    isEmptied: interruption !== undefined,
    isTainted: false,
  };
}

/**
 * Returns whether all of the workers go down at once. New nodes and empty pools do not keep the current pods running,
 * because Terraform does not wait for pods to move.
 */
function allGoDown(all: readonly Workers[]): boolean {
  const emptied = all.filter(({ isEmptied }) => isEmptied);
  if (emptied.length === 0 || all.some(({ hasNodes, isEmptied }) => hasNodes && !isEmptied)) return false;
  return emptied.some(({ hasNodes }) => hasNodes) || all.every(({ resource }) => resource.action === "delete");
}

function assessCluster(all: readonly Workers[]): Finding[] {
  const sets = { "Every worker": all, "Every worker without a taint": all.filter(({ isTainted }) => !isTainted) };
  const [subject, down] = Object.entries(sets).find(([, workers]) => allGoDown(workers)) ?? [];
  if (!down) return [];
  const names = listOf(down.flatMap(({ isEmptied, label }) => (isEmptied ? label : [])).sort(compareNames));
  return [{ section: "Outage", text: `${subject} goes down at once: ${names}.` }];
}

/** Assesses each cluster's fixed workers and pools. EKS system nodes are sized for add-ons, and do not count. */
export function workerFindings(effects: readonly NodeEffect[], resources: readonly Resource[]): Finding[] {
  const workers = [
    ...effects.filter(({ node }) => node.role === "worker").map(fixedWorker),
    ...poolsIn(resources).filter(({ resource }) => !isSystemGroup(resource)),
  ];
  return byCluster(workers, ({ cluster }) => cluster).flatMap(assessCluster);
}
