import type { Construct } from "constructs";
import { hcl, literal } from "./expressions";
import { condition, EACH_KEY, EACH_VALUE, forEach, type Condition } from "./meta-arguments";
import { Preflight } from "./preflight";
import { TerraformData } from "./providers/terraform-data";

/** Keeps `input` as it was at creation. Read it back as `input`, which unlike `output` is known while planning. */
export class Remembered extends TerraformData {
  constructor(scope: Construct, id: string, input: unknown, postcondition?: Condition[]) {
    super(scope, id, { input }, { lifecycle: { ignoreChanges: ["input"], postcondition } });
  }
}

/** Named settings that cannot change once deployed. A plan that changes one fails, showing the old and new values. */
export class Pins extends Remembered {
  /** Each instance keeps the `stamp` of its creation in `triggers_replace`. */
  constructor(scope: Construct, id: string, settings: Readonly<Record<string, string>>, stamp?: number) {
    super(scope, id, EACH_VALUE, [
      condition(
        hcl`self.input == each.value`,
        `${EACH_KEY} cannot change on a deployed cluster: it was "${hcl`self.input`}" and is now "${EACH_VALUE}". ` +
          "Put the old value back, or make a new cluster from another file.",
      ),
    ]);
    Preflight.add(forEach(this, literal(settings)));
    if (stamp === undefined) return;
    this.addOverride("triggers_replace", stamp);
    this.addOverride("lifecycle.ignore_changes", ["input", "triggers_replace"]);
  }
}
