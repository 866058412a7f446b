import { words } from "../../../core/collections";
import { partitionOf } from "../rules/regions";

/** One statement of an IAM policy. */
export interface Statement {
  readonly Sid?: string;
  /** @default Allow */
  readonly Effect?: "Allow" | "Deny";
  readonly Action: readonly string[];
  readonly Resource?: string | readonly string[];
  readonly Principal?: Readonly<Record<string, string | readonly string[]>>;
  readonly Condition?: Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;
}

/** The cluster and region whose resources a policy covers. */
export interface PolicyScope {
  readonly clusterName: string;
  readonly region: string;
  /** The key of its volumes and queues. @default AWS's own keys */
  readonly kmsKeyArn?: string;
}

export function policyDocument(statements: readonly Statement[]): string {
  return JSON.stringify({
    Version: "2012-10-17",
    Statement: statements.map((statement) => ({ Effect: "Allow", ...statement })),
  });
}

/** Prefixes each action name with its service, as in `actions("ec2", "DescribeVpcs DescribeSubnets")`. */
export function actions(service: string, names: string): string[] {
  return words(names).map((name) => `${service}:${name}`);
}

export const ELB = "elasticloadbalancing";

/** Allows creating ELB's service-linked role, which the first load balancer in an account needs. */
export const ELB_SERVICE_ROLE: Statement = {
  Sid: "ElbServiceRole",
  Action: ["iam:CreateServiceLinkedRole"],
  Resource: "*",
  Condition: { StringEquals: { "iam:AWSServiceName": "elasticloadbalancing.amazonaws.com" } },
};

/** Lets a controller create load balancers and security groups that carry the `tags`, given as condition keys. */
export function createLoadBalancers(
  region: string,
  tags: Readonly<Record<string, string>>,
  tagged: readonly string[],
): Statement[] {
  const arn = (type: string): string => `arn:${partitionOf(region)}:ec2:${region}:*:${type}/*`;
  const when = (more = {}): Pick<Statement, "Condition"> => ({ Condition: { StringEquals: { ...tags, ...more } } });
  const create = ["ec2:CreateSecurityGroup", ...actions(ELB, "CreateLoadBalancer CreateTargetGroup")];
  return [
    ELB_SERVICE_ROLE,
    // IAM also evaluates CreateSecurityGroup against the VPC, for which the request carries no tags.
    { Sid: "CreateGroupsInVpc", Action: ["ec2:CreateSecurityGroup"], Resource: arn("vpc") },
    { Sid: "CreateOwn", Action: create, Resource: "*", ...when() },
    {
      Sid: "TagNewGroups",
      Action: ["ec2:CreateTags"],
      Resource: arn("security-group"),
      ...when({ "ec2:CreateAction": "CreateSecurityGroup" }),
    },
    {
      Sid: "TagNewLoadBalancers",
      Action: [`${ELB}:AddTags`],
      Resource: "*",
      ...when({ [`${ELB}:CreateAction`]: tagged }),
    },
  ];
}
