import { dependable, TerraformStack, type TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { TerraformData } from "./providers/terraform-data";

const ID = "preflight";

/** A stack's resources as JSON, by type and name. */
export type Blocks = Record<string, Record<string, { depends_on?: string[] }>>;

/** Matches anything in a block's JSON that looks like a resource's address. */
const ADDRESS = /(?<![\w.])\w+\.[\w-]+/g;

/**
 * The checks that come before everything else in a stack. Terraform leaves out of a run with `-target` whatever the
 * targets do not depend on, so a check holds in such a run only if every resource depends on it.
 */
export class Preflight extends TerraformData {
  /** Adds a check to its stack's preflight, if the stack has one. The check must depend on no real resource. */
  static add(check: TerraformResource): void {
    const preflight = TerraformStack.of(check).node.tryFindChild(ID);
    if (preflight instanceof Preflight) preflight.dependsOn = [...(preflight.dependsOn ?? []), dependable(check)];
  }

  constructor(stack: Construct) {
    super(stack, ID);
  }

  /** Makes every real resource in a stack's JSON depend on the preflight, directly unless it refers to another one. */
  precede(resources: Blocks): void {
    const real = new Map<string, Blocks[string][string]>(
      Object.entries(resources)
        .filter(([type]) => type !== this.terraformResourceType)
        .flatMap(([type, blocks]) =>
          Object.entries(blocks).map(([name, block]) => [`${type}.${name}`, block] as const),
        ),
    );
    for (const block of real.values()) {
      if (
        JSON.stringify(block)
          .match(ADDRESS)
          ?.some((address) => real.has(address))
      )
        continue;
      block.depends_on = [...(block.depends_on ?? []), `${this.terraformResourceType}.${this.friendlyUniqueId}`];
    }
  }
}
