import { hcl } from "../../terraform/expressions";
import { condition, type Condition } from "../../terraform/meta-arguments";

/** A setting that the provider could change only by replacing a VM, stopping it or cutting it off. */
export interface Followed {
  /** In words. */
  readonly what: string;
  /** Expressions for what the VM has, read from `self`, and for what is asked for. */
  readonly actual: string;
  readonly wanted: string | number;
  /** How to get there. */
  readonly fix: string;
}

/**
 * The postcondition for a setting that is in `ignore_changes`: Terraform follows a change made in Proxmox and never makes
 * one. A VM that is being replaced takes the new value, and so passes.
 */
export function follow(subject: string, { what, actual, wanted, fix }: Followed): Condition {
  return condition(
    hcl`${actual} == ${wanted}`,
    `${subject}: its ${what} is ${actual}, and Terraform will not change it to ${wanted}. Ask for ${actual} again, or ${fix}.`,
  );
}
