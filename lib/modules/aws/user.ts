import { IamAccessKey } from "@cdktf/provider-aws/lib/iam-access-key";
import { IamUser } from "@cdktf/provider-aws/lib/iam-user";
import { IamUserPolicy } from "@cdktf/provider-aws/lib/iam-user-policy";
import { Construct } from "constructs";
import { dnsLabelRule, shorten } from "../../core/names";
import { problem } from "../../core/problems";
import { checkProps } from "../../terraform/props";
import { identityProblems, serviceTags } from "./identity";
import { policyDocument, type Statement } from "./policies/document";
import type { ClusterIdentity } from "./rules/tags";

const LONGEST_USER_NAME = 64;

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
    this.resource = new IamUser(this, "Resource", {
      name: shorten(`${props.clusterName}-${props.name}`, LONGEST_USER_NAME),
      tags: serviceTags(props),
    });
    const user = this.resource.name;
    this.policy = new IamUserPolicy(this, "policy", {
      name: props.name,
      user,
      policy: policyDocument(props.statements),
    });
    this.key = new IamAccessKey(this, "key", { user, dependsOn: [this.policy] });
  }
}
