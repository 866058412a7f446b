import { TerraformElement, type TerraformResource } from "cdktf";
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

export function addressOf(block: TerraformResource): string {
  return `${block.terraformResourceType}.${block.friendlyUniqueId}`;
}

/** A move of the instance `key` from one block to another. Each block is given by its address, and need not exist. */
export interface Move {
  readonly key: string;
  readonly from: string;
  readonly to: string;
}

/** Writes `moved` blocks for single instances. */
export class Moves extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly moves: readonly Move[],
  ) {
    super(scope, id);
  }

  override toTerraform(): object {
    const moved = this.moves.map(({ key, from, to }) => {
      const index = `[${JSON.stringify(key)}]`;
      return { from: from + index, to: to + index };
    });
    return moved.length > 0 ? { moved } : {};
  }
}
