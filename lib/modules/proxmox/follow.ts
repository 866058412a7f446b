import type { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import { condition, forEach, type Condition } from "../../terraform/meta-arguments";
import { TerraformData } from "../../terraform/providers/terraform-data";

/** A setting that the provider could change only by replacing a VM, stopping it or cutting it off. */
export interface Followed {
  /** In words. */
  readonly what: string;
  /** Expressions for what the VM has, and for what is asked for. */
  readonly actual: string;
  readonly wanted: string | number;
  /** How to get there. */
  readonly fix: string;
}

/**
 * The condition for a setting that is in `ignore_changes`: Terraform follows a change made in Proxmox and never makes
 * one. A VM that is being replaced takes the new value, and so passes.
 */
export function follow(subject: string, { what, actual, wanted, fix }: Followed): Condition {
  return condition(
    hcl`${actual} == ${wanted}`,
    `${subject}: its ${what} is ${actual}, and Terraform will not change it to ${wanted}. Ask for ${actual} again, or ${fix}.`,
  );
}

/**
 * Conditions on each VM of a block with the same `instances`. They are not the block's own postconditions, because
 * Terraform evaluates those after a failed creation too, and buries the cause under an error for every use of `self`.
 */
export class VmChecks extends TerraformData {
  constructor(scope: Construct, id: string, instances: Readonly<Record<string, unknown>>, precondition: Condition[]) {
    super(scope, id, {}, { lifecycle: { precondition } });
    forEach(this, instances);
  }
}
