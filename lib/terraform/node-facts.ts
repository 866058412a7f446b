import { dependable } from "cdktf";
import type { Construct } from "constructs";
import { hcl, literal } from "./expressions";
import { condition, EACH_KEY, forEach, type Dependent } from "./meta-arguments";
import { Remembered } from "./pins";

export interface NodeFactsProps extends Dependent {
  /** By node name: an id that changes when the machine is replaced, and the facts by the names that users know. */
  readonly nodes: Readonly<Record<string, { readonly id: string; readonly facts: Readonly<Record<string, string>> }>>;
}

/** What a node keeps until its machine is replaced. A plan that changes one fails, with the old and new value. */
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
