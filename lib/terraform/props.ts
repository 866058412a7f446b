import { Token } from "cdktf";
import { Construct } from "constructs";
import { formatProblem, InputError, valueAt, type Problem } from "../core/problems";
import { checkStack } from "./stack-checks";
import { tokenRefusals } from "./tokens";

/** A construct that has to check its props before it calls its base class. */
interface Unbuilt {
  readonly scope: Construct;
  readonly id: string;
}

/**
 * Throws all of a construct's problems at once. Warnings, and values that only Terraform will know, are skipped.
 * `neededAtSynth` has the paths of the props that can hold no token, as `tokenRefusals` takes them.
 */
export function checkProps(
  construct: Construct | Unbuilt,
  props: object,
  problems: readonly Problem[] | (() => readonly Problem[]),
  neededAtSynth: readonly string[] = [],
): void {
  const isBuilt = Construct.isConstruct(construct);
  checkStack(isBuilt ? construct : construct.scope);
  const refusals = tokenRefusals(props, neededAtSynth);
  const ofValues = (): Problem[] =>
    (typeof problems === "function" ? problems() : problems).filter(
      ({ warning, path }) =>
        !warning && !path.some((_, end) => Token.isUnresolved(valueAt(props, path.slice(0, end + 1)))),
    );
  const path = isBuilt ? construct.node.path : `${construct.scope.node.path}/${construct.id}`;
  const lines = (refusals.length > 0 ? refusals : ofValues()).map((found) => `${path}: ${formatProblem(found, props)}`);
  if (lines.length > 0) throw new InputError(lines);
}
