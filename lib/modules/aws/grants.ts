import type { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { patternRule, problem } from "../../core/problems";
import { orToken } from "../../core/tokens";
import { downstreamOf } from "../../terraform/across-stacks";
import { literal } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import { policyDocument, type Statement } from "./policies/document";
import type { GrantTarget } from "./policies/grants";

const ARN_RULES = {
  sqs: patternRule(/^arn:[a-z-]+:sqs:[a-z\d-]+:\d{12}:[\w.*-]+$/, "not the ARN of a queue; pass the queue, or its arn"),
  s3: patternRule(/^arn:[a-z-]+:s3:::[\w.*-]+$/, "not the ARN of a bucket; pass the bucket, or its arn"),
};

/**
 * A role's access to queues and buckets. It is one inline policy, because a role takes only ten managed ones. What a
 * later stack has gets a policy in that stack, as the role's own stack cannot refer to it.
 */
export class Grants {
  private readonly byStack = new Map<TerraformStack, { policy: IamRolePolicy; statements: Map<string, Statement> }>();

  constructor(
    private readonly owner: Construct,
    private readonly role: IamRole,
  ) {}

  add(service: keyof typeof ARN_RULES, target: GrantTarget, statements: readonly Statement[]): IamRolePolicy {
    checkProps(this.owner, { arn: target.arn }, problem(["arn"], orToken(ARN_RULES[service])(target.arn)));
    const stack = TerraformStack.of(downstreamOf(this.owner, target));
    const granted = this.byStack.get(stack) ?? {
      policy: this.policyIn(stack),
      statements: new Map<string, Statement>(),
    };
    this.byStack.set(stack, granted);
    for (const statement of statements) granted.statements.set(JSON.stringify(statement), statement);
    granted.policy.policy = literal(policyDocument([...granted.statements.values()]));
    return granted.policy;
  }

  private policyIn(stack: TerraformStack): IamRolePolicy {
    const { owner } = this;
    const config = { role: this.role.name, policy: "" };
    if (stack === TerraformStack.of(owner))
      return new IamRolePolicy(owner, "own-grants", { ...config, name: "grants" });
    return new IamRolePolicy(stack, `${owner.node.path.replaceAll("/", "_")}_grants`, {
      ...config,
      name: `grants-${stack.node.id}`,
    });
  }
}
