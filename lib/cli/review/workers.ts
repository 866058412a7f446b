import { compareNames } from "../../core/collections";
import type { Finding } from "./findings";
import { listOf } from "./markdown";
import { isStopped, type NodeEffect } from "./node-effects";
import { byCluster } from "./nodes";
import { isSystemGroup, poolsIn, type PlannedPool } from "./pools";
import type { Resource } from "./resource";

/** A pool, or a fixed worker as a pool of one. */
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

/** New nodes and empty pools do not keep today's pods running, since Terraform does not wait until pods have moved. */
function allGoDown(all: readonly Workers[]): boolean {
  const emptied = all.filter(({ isEmptied }) => isEmptied);
  if (emptied.length === 0 || all.some(({ hasNodes, isEmptied }) => hasNodes && !isEmptied)) return false;
  return emptied.some(({ hasNodes }) => hasNodes) || all.every(({ resource }) => resource.action === "delete");
}

function judgeCluster(all: readonly Workers[]): Finding[] {
  const sets = { "Every worker": all, "Every worker without a taint": all.filter(({ isTainted }) => !isTainted) };
  const [subject, down] = Object.entries(sets).find(([, workers]) => allGoDown(workers)) ?? [];
  if (!down) return [];
  const names = listOf(down.flatMap(({ isEmptied, label }) => (isEmptied ? label : [])).sort(compareNames));
  return [{ section: "Outage", text: `${subject} goes down at once: ${names}.` }];
}

/** Judges each cluster's fixed workers and pools together. EKS's system nodes are sized for the add-ons, and do not count. */
export function workerFindings(effects: readonly NodeEffect[], resources: readonly Resource[]): Finding[] {
  const workers = [
    ...effects.filter(({ node }) => node.role === "worker").map(fixedWorker),
    ...poolsIn(resources).filter(({ resource }) => !isSystemGroup(resource)),
  ];
  return byCluster(workers, ({ cluster }) => cluster).flatMap(judgeCluster);
}
