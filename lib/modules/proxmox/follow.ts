import type { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import { condition, forEach, type Condition } from "../../terraform/meta-arguments";
import { TerraformData } from "../../terraform/providers/terraform-data";

/** A setting that the provider could change only by replacing a VM, stopping it or cutting it off. */
export interface Followed {
  /** The name of the setting, for the error message. */
  readonly what: string;
  /** An expression for the VM's current value, which is compared with `wanted`. */
  readonly actual: string;
  readonly wanted: string | number;
  /** The way for the user to make the change, for the error message. */
  readonly fix: string;
}

/**
 * Returns the condition for a setting that is in `ignore_changes`: Terraform follows a change made in Proxmox and never
 * makes one. A VM that is being replaced takes the new value, and so passes.
 */
export function follow(subject: string, { what, actual, wanted, fix }: Followed): Condition {
  return condition(
    hcl`${actual} == ${wanted}`,
    `${subject}: its ${what} is ${actual}, and Terraform will not change it to ${wanted}. Ask for ${actual} again, or ${fix}.`,
  );
}

/**
 * Checks conditions on each VM of a resource with the same `instances`. They are not that resource's postconditions,
 * because Terraform evaluates those after a failed creation too, and buries the cause under errors about `self`.
 */
export class VmChecks extends TerraformData {
  constructor(scope: Construct, id: string, instances: Readonly<Record<string, unknown>>, precondition: Condition[]) {
    super(scope, id, {}, { lifecycle: { precondition } });
    forEach(this, instances);
  }
}
