import { listOf } from "../markdown";
import type { Finding } from "./findings";
import { isStopped, type NodeEffect } from "./node-effects";
import { byCluster } from "./nodes";

const isGone = ({ interruption }: NodeEffect): boolean => interruption === "removed" || interruption === "replaced";

/** Returns whether a node's machine was deleted outside Terraform, which leaves an unresponsive member in etcd. */
const isDead = ({ node: { machine, configs } }: NodeEffect): boolean =>
  machine?.action === "create" && configs.some(({ action }) => action !== "create");

function assessCluster(members: readonly NodeEffect[]): Finding[] {
  const down = members.filter(({ interruption }) => interruption);
  if (down.length === 0) return [];
  const names = listOf(down.map(({ node }) => node.main.label));
  const verb = down.some(({ interruption }) => interruption === "may restart") ? "may go" : down[1] ? "go" : "goes";
  const outage = (text: string): Finding => ({ section: "Outage", text });
  const etcd: Finding[] = members.every((member) => isGone(member) || isDead(member))
    ? [{ section: "Lost", text: "etcd, and with it every Kubernetes object: none of today's control planes remains." }]
    : [];
  if (members.length === 1) return [outage(`The only control plane, ${names}, ${verb} down.`), ...etcd];
  if (down.length > 1) {
    const advice = etcd.length > 0 ? "" : " Change one at a time, so that etcd keeps its quorum.";
    return [
      outage(`${down.length} of ${members.length} control planes ${verb} down at once: ${names}.${advice}`),
      ...etcd,
    ];
  }
  // A control plane leaves etcd before it is removed or replaced, so it does not count towards the quorum.
  const voters = members.filter((member) => !isGone(member));
  const up = voters.filter((member) => !member.interruption && !isStopped(member.node) && !isDead(member));
  return up.length > voters.length / 2
    ? []
    : [
        outage(
          `Control plane ${names} ${verb} down, which leaves ${up.length} of ${voters.length}: no quorum for etcd.`,
        ),
      ];
}

/** Assesses each cluster's control planes together. A node of unknown role counts as a control plane. */
export function quorumFindings(effects: readonly NodeEffect[]): Finding[] {
  const members = effects.filter(
    (effect) => effect.node.role !== "worker" && (effect.node.main.action !== "create" || isDead(effect)),
  );
  return byCluster(members, ({ node }) => node.cluster).flatMap(assessCluster);
}
