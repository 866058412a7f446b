/** One Allow statement of an IAM policy. */
export interface Statement {
  readonly Sid?: string;
  readonly Action: readonly string[];
  readonly Resource?: string | readonly string[];
  readonly Principal?: Readonly<Record<string, string | readonly string[]>>;
  readonly Condition?: Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;
}

/** Whose resources a policy covers. */
export interface PolicyScope {
  readonly clusterName: string;
  readonly region: string;
}

export function policyDocument(statements: readonly Statement[]): string {
  return JSON.stringify({
    Version: "2012-10-17",
    Statement: statements.map((statement) => ({ Effect: "Allow", ...statement })),
  });
}

/** `actions("ec2", "DescribeVpcs DescribeSubnets")`. */
export function actions(service: string, names: string): string[] {
  return names
    .trim()
    .split(/\s+/)
    .map((name) => `${service}:${name}`);
}

/** The first load balancer in an account makes ELB's service-linked role. */
export const ELB_SERVICE_ROLE: Statement = {
  Sid: "ElbServiceRole",
  Action: ["iam:CreateServiceLinkedRole"],
  Resource: "*",
  Condition: { StringEquals: { "iam:AWSServiceName": "elasticloadbalancing.amazonaws.com" } },
};
