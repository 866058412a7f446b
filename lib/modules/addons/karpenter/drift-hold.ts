import { Construct } from "constructs";
import { hcl } from "../../../terraform/expressions";
import { Remembered } from "../../../terraform/pins";

export interface DriftHoldProps {
  /** A value that changes with the settings that nodes may lack until they are replaced for another reason. */
  readonly deferred: unknown;
  /** Everything else that Karpenter replaces nodes for. */
  readonly others: unknown;
}

/** Karpenter's default. */
const BUDGETS = [{ nodes: "10%" }];
const NO_DRIFT = { nodes: "0", reasons: ["Drifted"] };

/**
 * Keeps Karpenter from replacing a pool's nodes for a change of some settings alone. Karpenter cannot tell one change
 * of user data from another, so all replacement for drift is off from that change until the next one of any other setting.
 */
export class DriftHold extends Construct {
  /** A token for the NodePool's disruption budgets. */
  readonly budgets: string;

  constructor(scope: Construct, id: string, { deferred, others }: DriftHoldProps) {
    super(scope, id);
    const changedAt = (name: string, settings: unknown): string => {
      const time = new Remembered(this, name, hcl`plantimestamp()`);
      time.addOverride("triggers_replace", hcl`sha256(jsonencode(${settings}))`);
      return hcl`${time}.input`;
    };
    const isHeld = hcl`timecmp(${changedAt("deferred", deferred)}, ${changedAt("others", others)}) > 0`;
    this.budgets = hcl`jsondecode(${isHeld} ? ${JSON.stringify([...BUDGETS, NO_DRIFT])} : ${JSON.stringify(BUDGETS)})`;
  }
}
