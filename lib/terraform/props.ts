import { Token } from "cdktf";
import type { Construct } from "constructs";
import { formatProblem, InputError, valueAt, type Problem } from "../core/problems";

/** Throws all of a construct's problems at once. Warnings, and values that only Terraform will know, are skipped. */
export function checkProps(construct: Construct, props: object, problems: readonly Problem[]): void {
  const lines = problems
    .filter(
      ({ warning, path }) =>
        !warning && !path.some((_, end) => Token.isUnresolved(valueAt(props, path.slice(0, end + 1)))),
    )
    .map((found) => `${construct.node.path}: ${formatProblem(found, props)}`);
  if (lines.length > 0) throw new InputError(lines);
}
