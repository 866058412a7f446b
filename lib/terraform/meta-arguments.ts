import type { ITerraformDependable, TerraformElement } from "cdktf";
import { hcl } from "./expressions";

/**
 * Makes one instance of a block per key of `instances`, a map or an expression for one. The map is written as JSON,
 * where a reviewer can read it. CDKTF's iterators would fold it into one long expression.
 */
export function forEach<T extends TerraformElement>(
  block: T,
  instances: string | Readonly<Record<string, unknown>>,
): T {
  block.addOverride("for_each", instances);
  return block;
}

export const EACH_KEY = hcl`each.key`;
export const EACH_VALUE = hcl`each.value`;

/** A precondition or postcondition. */
export interface Condition {
  readonly condition: string;
  /** The error message, as a Terraform template. */
  readonly errorMessage: string;
}

export function condition(holds: string, errorMessage: string): Condition {
  return { condition: holds, errorMessage };
}

/** The prop through which a caller makes a construct's resources wait for others. */
export interface Dependent {
  /**
   * The resources that must be created before this construct's resources, and destroyed after them. For one in
   * another stack, this whole stack is deployed after that one.
   * @default nothing beyond what the props refer to
   */
  readonly dependsOn?: readonly ITerraformDependable[];
}
