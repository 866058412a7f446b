import { TerraformStack } from "cdktf";
import type { Construct, IConstruct } from "constructs";
import { Claims, type Claim } from "../core/claims";
import { InputError } from "../core/problems";
import { printNewWarnings } from "../core/warnings";
import { secondCoreProblems } from "./one-core";
import { nameCollisions } from "./unique-names";

const checked = new WeakSet<TerraformStack>();

/** Has synth validate what no construct can see alone in the stack of `scope`, which may be a plain `TerraformStack`. */
export function checkStack(scope: Construct): void {
  const stack = TerraformStack.of(scope);
  if (checked.has(stack)) return;
  checked.add(stack);
  stack.node.addValidation({
    validate() {
      const ofCore = secondCoreProblems(stack);
      const { errors, warnings } = ofCore.length > 0 ? { errors: ofCore, warnings: [] } : nameCollisions(stack);
      // CDKTF would print the lines that are returned with a stack trace.
      if (errors.length > 0) throw new InputError(errors);
      printNewWarnings(warnings);
      return [];
    },
  });
}

const claimsByApp = new WeakMap<IConstruct, Claims>();

/** Throws if another stack of the app has one of these claims. `source` names the new stack in messages. */
export function claimInApp(scope: Construct, source: string, claims: readonly Claim[]): void {
  const ofApp = claimsByApp.get(scope.node.root) ?? new Claims();
  claimsByApp.set(scope.node.root, ofApp);
  const collisions = ofApp.add(source, claims);
  if (collisions.length > 0) throw new InputError(collisions);
}
