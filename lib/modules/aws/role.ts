import { IamInstanceProfile } from "@cdktf/provider-aws/lib/iam-instance-profile";
import { IamPolicy } from "@cdktf/provider-aws/lib/iam-policy";
import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { IamRolePolicyAttachment } from "@cdktf/provider-aws/lib/iam-role-policy-attachment";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { createHash } from "node:crypto";
import { shorten } from "../../core/names";
import { serviceTags } from "./identity";
import { policyDocument, type Statement } from "./policies/document";
import { partitionOf } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";

const LONGEST_ROLE_NAME = 64;

export const EC2_TRUST: Statement = { Action: ["sts:AssumeRole"], Principal: { Service: "ec2.amazonaws.com" } };

export interface RoleProps extends ClusterIdentity {
  readonly region: string;
  /** The role is called `<cluster>-<name>`. */
  readonly name: string;
  readonly trust: Statement;
}

/** An IAM role and its policies. The policies are managed, because together they would exceed the inline size limit. */
export class Role extends Construct {
  readonly resource: IamRole;
  readonly attachments: IamRolePolicyAttachment[] = [];
  private readonly roleName: string;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: RoleProps,
  ) {
    super(scope, id);
    this.roleName = shorten(`${props.clusterName}-${props.name}`, LONGEST_ROLE_NAME);
    this.resource = new IamRole(this, "Resource", {
      name: this.roleName,
      assumeRolePolicy: policyDocument([props.trust]),
      tags: serviceTags(props),
    });
  }

  /** Attaches a new policy called `<cluster>-<name>`. */
  grant(name: string, statements: readonly Statement[], id = name): IamRolePolicyAttachment {
    const scope = new Construct(this, id);
    const policy = new IamPolicy(scope, "Resource", {
      name: `${this.props.clusterName}-${name}`,
      policy: policyDocument(statements),
      tags: serviceTags(this.props),
    });
    return this.attach(scope, "attachment", policy.arn);
  }

  /** Attaches an AWS managed policy, such as `AmazonSSMManagedInstanceCore`. Pass `id` if `name` is a token. */
  grantManaged(name: string, id = name): IamRolePolicyAttachment {
    return this.attach(this, id.replaceAll("/", "-"), `arn:${partitionOf(this.props.region)}:iam::aws:policy/${name}`);
  }

  /** Attaches any managed policy. */
  grantPolicy(arn: string): IamRolePolicyAttachment {
    const hash = createHash("sha256").update(arn).digest("hex").slice(0, 6);
    // Two accounts or paths may have a policy of one name.
    const id = Token.isUnresolved(arn) ? `policy-${this.attachments.length}` : `${arn.split("/").at(-1)}-${hash}`;
    return this.attach(this, id, arn);
  }

  /** Creates the instance profile `<role>-profile`. */
  instanceProfile(): IamInstanceProfile {
    return new IamInstanceProfile(this, "profile", {
      name: `${this.roleName}-profile`,
      role: this.resource.name,
      tags: serviceTags(this.props),
    });
  }

  private attach(scope: Construct, id: string, policyArn: string): IamRolePolicyAttachment {
    const attachment = new IamRolePolicyAttachment(scope, id, { role: this.resource.name, policyArn });
    this.attachments.push(attachment);
    return attachment;
  }
}
