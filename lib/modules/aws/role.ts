import { IamInstanceProfile } from "@cdktf/provider-aws/lib/iam-instance-profile";
import { IamPolicy } from "@cdktf/provider-aws/lib/iam-policy";
import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { IamRolePolicyAttachment } from "@cdktf/provider-aws/lib/iam-role-policy-attachment";
import { TerraformStack, Token, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { createHash } from "node:crypto";
import { shorten } from "../../core/names";
import { problem } from "../../core/problems";
import { checkProps } from "../../terraform/props";
import { Grants } from "./grants";
import { serviceTags } from "./identity";
import { policyDocument, type Statement } from "./policies/document";
import {
  consumeStatements,
  readStatements,
  sendStatements,
  writeStatements,
  type GrantTarget,
} from "./policies/grants";
import { partitionOf } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";

const LONGEST_ROLE_NAME = 64;
const LONGEST_POLICY_NAME = 128;

export const EC2_TRUST: Statement = { Action: ["sts:AssumeRole"], Principal: { Service: "ec2.amazonaws.com" } };

export interface RoleProps extends ClusterIdentity {
  readonly region: string;
  /** The role is called `<cluster>-<name>`. */
  readonly name: string;
  readonly trust: Statement;
  /**
   * A construct in the cluster's own stack. No two roles of that cluster get a policy of one name.
   * @default the role itself
   */
  readonly home?: Construct;
}

/** The names of the policies that roles have made, in lower case, by the stack of their cluster. */
const policyNames = new WeakMap<TerraformStack, Set<string>>();

/** An IAM role and its policies. The policies are managed, because together they would exceed the inline size limit. */
export class Role extends Construct {
  readonly resource: IamRole;
  readonly attachments: IamRolePolicyAttachment[] = [];
  private readonly roleName: string;
  private readonly attached = new Map<string, IamRolePolicyAttachment>();
  private readonly grants: Grants;
  private profile?: IamInstanceProfile;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: RoleProps,
  ) {
    super(scope, id);
    checkProps(this, props, [], ["trust.[]"]);
    this.roleName = shorten(`${props.clusterName}-${props.name}`, LONGEST_ROLE_NAME);
    this.resource = new IamRole(this, "Resource", {
      name: this.roleName,
      assumeRolePolicy: policyDocument([props.trust]),
      permissionsBoundary: props.permissionsBoundary,
      tags: serviceTags(props),
    });
    this.grants = new Grants(this, this.resource);
  }

  /** Attaches a new policy called `<cluster>-<name>`, or `<role>-<name>` if another role has one of that name. */
  grant(name: string, statements: readonly Statement[], id = name): IamRolePolicyAttachment {
    const taken = this.node.tryFindChild(id) && "the role already has a policy of this name; choose another";
    checkProps(this, { name, id, statements }, problem(["name"], taken), ["id", "statements.[]"]);
    const scope = new Construct(this, id);
    const policy = new IamPolicy(scope, "Resource", {
      name: this.policyName(name),
      policy: policyDocument(statements),
      tags: serviceTags(this.props),
    });
    return this.attach(scope, "attachment", policy.arn);
  }

  /** Attaches an AWS managed policy, such as `AmazonSSMManagedInstanceCore`. Pass `id` if `name` is a token. */
  grantManaged(name: string, id = name): IamRolePolicyAttachment {
    checkProps(this, { id }, [], ["id"]);
    return this.attach(this, id.replaceAll("/", "-"), `arn:${partitionOf(this.props.region)}:iam::aws:policy/${name}`);
  }

  /** Attaches any managed policy. */
  grantPolicy(arn: string): IamRolePolicyAttachment {
    const hash = createHash("sha256").update(arn).digest("hex").slice(0, 6);
    // Two accounts or paths may have a policy of one name.
    const id = Token.isUnresolved(arn) ? `policy-${this.attachments.length}` : `${arn.split("/").at(-1)}-${hash}`;
    return this.attach(this, id, arn);
  }

  /** Lets the role send messages to a queue. Each of these grants returns the policy that holds it. */
  grantSendMessages(queue: GrantTarget): ITerraformDependable {
    return this.grants.add("sqs", queue, sendStatements(queue));
  }

  /** Lets the role receive and delete a queue's messages. */
  grantConsumeMessages(queue: GrantTarget): ITerraformDependable {
    return this.grants.add("sqs", queue, consumeStatements(queue));
  }

  /** Lets the role list and read a bucket's objects, or those whose keys match a pattern such as `reports/*`. */
  grantRead(bucket: GrantTarget, keys = "*"): ITerraformDependable {
    return this.grants.add("s3", bucket, readStatements(bucket, keys));
  }

  /** Lets the role write and delete a bucket's objects, or those whose keys match a pattern. */
  grantWrite(bucket: GrantTarget, keys = "*"): ITerraformDependable {
    return this.grants.add("s3", bucket, writeStatements(bucket, keys));
  }

  /** Does what `grantRead` and `grantWrite` do. */
  grantReadWrite(bucket: GrantTarget, keys = "*"): ITerraformDependable {
    this.grantRead(bucket, keys);
    return this.grantWrite(bucket, keys);
  }

  /** Returns the instance profile `<role>-profile`, which the first call creates. */
  instanceProfile(): IamInstanceProfile {
    return (this.profile ??= new IamInstanceProfile(this, "profile", {
      name: `${this.roleName}-profile`,
      role: this.resource.name,
      tags: serviceTags(this.props),
    }));
  }

  private policyName(name: string): string {
    const stack = TerraformStack.of(this.props.home ?? this);
    const taken = policyNames.get(stack) ?? new Set<string>();
    const plain = `${this.props.clusterName}-${name}`;
    const free = taken.has(plain.toLowerCase()) ? shorten(`${this.roleName}-${name}`, LONGEST_POLICY_NAME) : plain;
    policyNames.set(stack, taken.add(free.toLowerCase()));
    return free;
  }

  /** A policy is attached once, because destroying either of two attachments would detach it. */
  private attach(scope: Construct, id: string, policyArn: string): IamRolePolicyAttachment {
    const earlier = this.attached.get(policyArn);
    if (earlier) return earlier;
    const attachment = new IamRolePolicyAttachment(scope, id, { role: this.resource.name, policyArn });
    this.attached.set(policyArn, attachment);
    this.attachments.push(attachment);
    return attachment;
  }
}
