import { TerraformElement } from "cdktf";
import type { Construct } from "constructs";
import type { Condition } from "./meta-arguments";

/** A `check` block. While its condition is false, every plan prints the message as a warning and carries on. */
export class PlanWarning extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly expected: Condition,
  ) {
    super(scope, id);
  }

  override toTerraform(): object {
    const { condition, errorMessage } = this.expected;
    return { check: { [this.friendlyUniqueId]: { assert: [{ condition, error_message: errorMessage }] } } };
  }
}
