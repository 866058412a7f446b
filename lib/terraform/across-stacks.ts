import { Lazy, TerraformLocal, TerraformStack, Tokenization, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { problem, type Path, type Problem } from "../core/problems";
import { hcl, resolving } from "./expressions";

/**
 * Returns the dependencies that a block in `scope` can list in `depends_on`. Terraform knows only those of one stack, so
 * for any other the whole stack is deployed after that one, and destroyed before it.
 */
export function dependenciesOf(
  scope: Construct,
  dependencies: readonly ITerraformDependable[] | undefined,
): ITerraformDependable[] | undefined {
  const stack = TerraformStack.of(scope);
  return dependencies?.filter((dependency) => {
    const home = Construct.isConstruct(dependency) ? TerraformStack.of(dependency) : stack;
    if (home !== stack) stack.addDependency(home);
    return home === stack;
  });
}

export function inOneStack(first: Construct, second: Construct): boolean {
  return TerraformStack.of(first) === TerraformStack.of(second);
}

/** Refuses a prop whose construct is in another stack. `reason` says why the two belong together. */
export function otherStackProblems(scope: Construct, path: Path, other: Construct, reason: string): Problem[] {
  const { id } = TerraformStack.of(other).node;
  return problem(path, !inOneStack(scope, other) && `is in the stack ${id}, and ${reason}; put both in one stack`);
}

/**
 * Returns the scope for a resource that refers to both `own` and `other`. A stack can refer only to the stacks that it
 * is built from, so the resource goes with `other` if that is in a stack which the app created later.
 */
export function downstreamOf(own: Construct, other: unknown): Construct {
  if (!Construct.isConstruct(other) || inOneStack(own, other)) return own;
  const stacks = own.node.root.node.findAll().filter(TerraformStack.isStack);
  return stacks.indexOf(TerraformStack.of(other)) > stacks.indexOf(TerraformStack.of(own)) ? other : own;
}

/**
 * Returns a token for an expression that other stacks may use. They read its value as one output called `name`, where
 * CDKTF would export every block that it mentions, with attributes that are secret or that change by themselves.
 */
export function exported(scope: Construct, name: string, expression: string): string {
  return exportedAs(scope, name, expression, (output) => hcl`${output}`);
}

/** Works like `exported`. Remote state drops the mark of a sensitive value, so this restores it, or plans would show it. */
export function exportedSecret(scope: Construct, name: string, expression: string): string {
  return exportedAs(scope, name, expression, (output) => hcl`sensitive(${output})`);
}

function exportedAs(
  scope: Construct,
  name: string,
  expression: string,
  read: (output: TerraformLocal) => string,
): string {
  let elsewhere: string | undefined;
  return Lazy.stringValue({
    produce(context) {
      if (inOneStack(scope, context.scope)) return expression;
      if (elsewhere) return elsewhere;
      // This stack may have been prepared already, and the expression may refer to yet another.
      Tokenization.resolve(expression, resolving(TerraformStack.of(scope), true));
      return (elsewhere = read(new TerraformLocal(scope, `export_${name}`, expression)));
    },
  });
}
