import { dependable } from "cdktf";
import type { Construct } from "constructs";
import { hcl, literal } from "./expressions";
import { condition, EACH_KEY, forEach, type Dependent } from "./meta-arguments";
import { Remembered } from "./pins";

export interface NodeFactsProps extends Dependent {
  /** Each node's facts, under the names that users know, and an id that changes when its machine is replaced. */
  readonly nodes: Readonly<Record<string, { readonly id: string; readonly facts: Readonly<Record<string, string>> }>>;
}

/** The settings that a node keeps until its machine is replaced. A plan that changes one fails, showing both values. */
export class NodeFacts extends Remembered {
  constructor(scope: Construct, id: string, { nodes, dependsOn = [] }: NodeFactsProps) {
    const was = hcl`lookup(self.input, name, now)`;
    const changes = hcl`[for name, now in each.value.facts : format("%s was %q and is now %q", name, ${was}, now) if ${was} != now]`;
    super(scope, id, hcl`each.value.facts`, [
      condition(
        hcl`length(${changes}) == 0`,
        `Node ${EACH_KEY} cannot change like this while it runs: ${hcl`join("; ", ${changes})`}. ` +
          "Put the old value back, or rebuild the node.",
      ),
    ]);
    this.dependsOn = dependsOn.map(dependable);
    this.addOverride("triggers_replace", hcl`each.value.id`);
    forEach(this, literal(nodes));
  }
}
