import type { Finding } from "./findings";
import { listOf } from "./markdown";
import { isStopped, type NodeEffect } from "./node-effects";
import { byCluster } from "./nodes";

const isGone = ({ interruption }: NodeEffect): boolean => interruption === "removed" || interruption === "replaced";

/** Its machine was deleted outside Terraform, so etcd still counts a member that does not answer. */
const isDead = ({ node: { machine, configs } }: NodeEffect): boolean =>
  machine?.action === "create" && configs.some(({ action }) => action !== "create");

function judgeCluster(members: readonly NodeEffect[]): Finding[] {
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
  // A control plane that goes for good has left etcd first, and no longer counts towards its quorum.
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

/** Judges each cluster's control planes together. A node of unknown role may be one, so it counts. */
export function quorumFindings(effects: readonly NodeEffect[]): Finding[] {
  const members = effects.filter(
    (effect) => effect.node.role !== "worker" && (effect.node.main.action !== "create" || isDead(effect)),
  );
  return byCluster(members, ({ node }) => node.cluster).flatMap(judgeCluster);
}
