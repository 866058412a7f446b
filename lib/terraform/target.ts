import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { hcl } from "./expressions";
import { condition } from "./meta-arguments";
import { TerraformData } from "./providers/terraform-data";

/**
 * One address for `-target` that stands for several resources.
 *
 * OpenTofu plans the changes of a target's dependencies, but applies none of them unless the target has a change or a
 * condition of its own. So this one has a condition that always holds.
 */
export class Target extends TerraformData {
  constructor(scope: Construct, id: string, dependsOn: ITerraformDependable[]) {
    const always = condition(hcl`path.module != null`, "This always holds.");
    super(scope, id, {}, { dependsOn, lifecycle: { precondition: [always] } });
  }
}
