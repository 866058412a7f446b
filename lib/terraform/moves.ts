import { TerraformElement, type TerraformResource } from "cdktf";
import type { Construct } from "constructs";

export function addressOf(block: TerraformResource): string {
  return `${block.terraformResourceType}.${block.friendlyUniqueId}`;
}

/** The instance `key` goes from one block to another. Each block is given by its address, and need not exist. */
export interface Move {
  readonly key: string;
  readonly from: string;
  readonly to: string;
}

/** `moved` blocks for single instances. */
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
