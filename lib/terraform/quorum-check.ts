import type { Construct } from "constructs";
import { PlanWarning } from "./blocks";
import { hcl } from "./expressions";
import { condition } from "./meta-arguments";
import { Preflight } from "./preflight";
import type { Protected } from "./protection";
import { TerraformData } from "./providers/terraform-data";

/** The steps that a user must take before a control plane's machine is destroyed. */
export const LEAVE_ETCD =
  "Take one control plane at a time: drain it, run talosctl --talosconfig talosconfig --nodes ADDRESS etcd leave, and shut it down. " +
  "For a dead one, run etcd remove-member on another. Under Omni, stop it and run omnictl delete link ID.";

export interface QuorumCheckProps extends Protected {
  /** The declared control planes' names. */
  readonly controlPlanes: readonly string[];
  /** An expression for the names of the running control planes, among `controlPlanes` and `protection.remove`. */
  readonly running: string;
  /** An expression for the names of the control planes that this plan would restart. @default none */
  readonly restarted?: string;
}

/**
 * Fails a plan that could stop a control plane which etcd's quorum needs.
 *
 * The check cannot query etcd, so it counts conservatively: every declared control plane is a member, one that is to be
 * removed is a member for as long as it runs, and one that may be rebuilt is assumed to stop.
 */
export class QuorumCheck extends TerraformData {
  constructor(scope: Construct, id: string, props: QuorumCheckProps) {
    const { controlPlanes, running, restarted = [], protection: { rebuild = [], allowQuorumLoss } = {} } = props;
    const removed = hcl`setsubtract(${running}, ${controlPlanes})`;
    const stopping = hcl`setunion(${removed}, setintersection(${running}, concat(${rebuild}, ${restarted})))`;
    const members = hcl`(${controlPlanes.length} + length(${removed}))`;
    const left = hcl`(length(${running}) - length(${stopping}))`;
    const keepsQuorum = condition(
      hcl`length(${stopping}) == 0 || 2 * ${left} > ${members}`,
      `This plan may stop ${hcl`join(", ", ${stopping})`}, which leaves ${left} of ${members} control planes running, and etcd would lose its quorum. ` +
        "Start any that are down. Set instance_type on one control plane in nodes at a time, and list only one in rebuild_nodes. " +
        `Before a removal or a rebuild: ${LEAVE_ETCD} To accept the outage, as a cluster of one or two must, set allow_quorum_loss = true.`,
    );
    super(scope, id, {}, { lifecycle: { precondition: allowQuorumLoss ? undefined : [keepsQuorum] } });
    Preflight.add(this);
    if (!props.protection?.remove?.length) return;
    new PlanWarning(
      this,
      "left_etcd",
      condition(
        hcl`length(${removed}) == 0`,
        `${hcl`join(", ", ${removed})`} is to be removed and still runs. Destroying it leaves a dead member in etcd. ${LEAVE_ETCD}`,
      ),
    );
  }
}
