import type { Construct } from "constructs";
import type { CommonVariables } from "../config/variables/common";
import { groupPools, karpenterPools, type PoolsVariables } from "../config/variables/pools";
import type { Protection } from "../core/protection";
import { Guard, NameGuard } from "../terraform/guard";

type Variables = PoolsVariables &
  Pick<CommonVariables, "enable_deletion_protection"> & { readonly remove_pools: readonly string[] };

const RELEASED_BY = "until_listed_in_remove_pools";

function protectionOf(v: Variables): Protection {
  return { enabled: v.enable_deletion_protection, remove: v.remove_pools };
}

/**
 * Fails a plan that drops a pool which `remove_pools` does not name. Each autoscaler's pools have a guard of their own,
 * since a change of autoscaler removes them all. Call it also when there are no pools.
 */
export function guardPools(stack: Construct, v: Variables): void {
  for (const [id, pools] of Object.entries({ groups_guard: groupPools(v), karpenter_guard: karpenterPools(v) })) {
    const names = Object.keys(pools);
    new NameGuard(stack, id, { kind: "node", names, protection: protectionOf(v), releasedBy: RELEASED_BY });
  }
}

/** Fails a plan that replaces a managed node group which `remove_pools` does not name. `arns` is by pool. */
export function guardNodeGroups(stack: Construct, v: Variables, arns: Readonly<Record<string, string>>): void {
  const id = `groups_replacement_guard_${RELEASED_BY}`;
  new Guard(stack, id, { kind: "node", ids: arns, protection: protectionOf(v) });
}
