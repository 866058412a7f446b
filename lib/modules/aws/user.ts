import { IamAccessKey } from "@cdktf/provider-aws/lib/iam-access-key";
import { IamPolicy } from "@cdktf/provider-aws/lib/iam-policy";
import { IamUser } from "@cdktf/provider-aws/lib/iam-user";
import { IamUserPolicy } from "@cdktf/provider-aws/lib/iam-user-policy";
import { IamUserPolicyAttachment } from "@cdktf/provider-aws/lib/iam-user-policy-attachment";
import { Construct } from "constructs";
import { dnsLabelRule, shorten } from "../../core/names";
import { problem } from "../../core/problems";
import { checkProps } from "../../terraform/props";
import { identityProblems, serviceTags } from "./identity";
import { policyDocument, type Statement } from "./policies/document";
import type { ClusterIdentity } from "./rules/tags";

const LONGEST_USER_NAME = 64;

/** The most characters that a user's inline policies may have together. */
const LONGEST_INLINE_POLICY = 2048;

export interface ControllerUserProps extends ClusterIdentity {
  /** The user is called `<cluster>-<name>`. */
  readonly name: string;
  readonly statements: readonly Statement[];
}

/** An IAM user and its access key, for a controller that has no instance role. The key is kept in Terraform's state. */
export class ControllerUser extends Construct {
  readonly resource: IamUser;
  readonly policy: IamUserPolicy;
  /** The access key, which is created after the user's policy and destroyed before it. */
  readonly key: IamAccessKey;

  constructor(scope: Construct, id: string, props: ControllerUserProps) {
    super(scope, id);
    checkProps(
      this,
      props,
      [...identityProblems(props), ...problem(["name"], dnsLabelRule(props.name))],
      ["statements.[]"],
    );
    const name = shorten(`${props.clusterName}-${props.name}`, LONGEST_USER_NAME);
    this.resource = new IamUser(this, "Resource", {
      name,
      permissionsBoundary: props.permissionsBoundary,
      tags: serviceTags(props),
    });
    const user = this.resource.name;
    const { statements } = props;
    const inline = statements.filter(
      (_, index) => index === 0 || policyDocument(statements.slice(0, index + 1)).length <= LONGEST_INLINE_POLICY,
    );
    this.policy = new IamUserPolicy(this, "policy", { name: props.name, user, policy: policyDocument(inline) });
    const attached = this.attach(name, statements.slice(inline.length), props);
    this.key = new IamAccessKey(this, "key", { user, dependsOn: [this.policy, ...attached] });
  }

  /** The statements that do not fit inline go into a managed policy. */
  private attach(name: string, rest: readonly Statement[], identity: ClusterIdentity): IamUserPolicyAttachment[] {
    if (rest.length === 0) return [];
    const { arn } = new IamPolicy(this, "more", { name, policy: policyDocument(rest), tags: serviceTags(identity) });
    return [new IamUserPolicyAttachment(this, "more_attachment", { user: this.resource.name, policyArn: arn })];
  }
}
