import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { ClusterSpec } from "../../spec/cluster";
import { Guard, NameGuard, type GuardProps } from "../../terraform/guard";

const RELEASED_BY = "until_listed_in_remove_pools";

function guarded({ protection }: ClusterSpec): Pick<GuardProps, "kind" | "protection"> {
  return { kind: "node", protection: { enabled: protection.enabled, remove: protection.removePools } };
}

/**
 * Fails a plan that removes a pool which is not listed in `remove_pools`. Each autoscaler's pools have their own guard,
 * because a change of autoscaler removes them all. A stack with no pools needs the guards too.
 */
export function guardPools(stack: Construct, spec: ClusterSpec): void {
  for (const [id, pools] of Object.entries({ groups_guard: spec.groups, karpenter_guard: spec.nodePools })) {
    new NameGuard(stack, id, {
      ...guarded(spec),
      names: Object.keys(pools),
      releasedBy: RELEASED_BY,
      precedesAll: false,
    });
  }
}

/**
 * Returns the guard that an autoscaler's pools must depend on. Only they may: a new pool's guard waits until a dropped
 * pool's Helm releases are destroyed, and that needs the cluster, so a cluster that waited for the guard would be a cycle.
 */
export function poolGuard(stack: Construct, id: "groups_guard" | "karpenter_guard"): ITerraformDependable[] {
  const guard = stack.node.tryFindChild(`${id}_${RELEASED_BY}`);
  return guard instanceof NameGuard ? [guard.resource] : [];
}

/** Fails a plan that replaces a managed node group not listed in `remove_pools`. `arns` is keyed by pool name. */
export function guardNodeGroups(stack: Construct, spec: ClusterSpec, arns: Readonly<Record<string, string>>): void {
  new Guard(stack, `groups_replacement_guard_${RELEASED_BY}`, { ...guarded(spec), ids: arns });
}
