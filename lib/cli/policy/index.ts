import { sortedEntries } from "../../core/collections";
import { valueAt } from "../../core/problems";
import { hasToken } from "../../core/tokens";
import { accountOf } from "../../features/aws/claims";
import type { Statement } from "../../modules/aws/policies/document";
import type { AwsClusterSpec } from "../../spec/cluster";
import { refuseTokens } from "../aws";
import { BUCKET_NEEDS } from "./buckets";
import { compacted } from "./documents";
import { EC2_LOOKUPS, EC2_NEEDS } from "./ec2";
import { EKS_LOOKUPS, EKS_NEEDS } from "./eks";
import { IAM_LOOKUPS, IAM_NEEDS } from "./iam";
import { SCALING_NEEDS } from "./scaling";
import type { Needs, Scope, StackJson } from "./scope";
import { SERVICE_NEEDS } from "./services";
import { backendStatements, remoteState } from "./state";

const NEEDS = {
  resource: { ...EC2_NEEDS, ...IAM_NEEDS, ...SCALING_NEEDS, ...EKS_NEEDS, ...BUCKET_NEEDS, ...SERVICE_NEEDS },
  data: { ...EC2_LOOKUPS, ...IAM_LOOKUPS, ...EKS_LOOKUPS, terraform_remote_state: remoteState },
};

export function scopeOf({ aws, identity }: AwsClusterSpec, stack: StackJson): Scope {
  const { clusterName, permissionsBoundary: boundary, kmsKeyArn } = identity;
  // A wildcard in place of either would allow any boundary, or the use of any key.
  refuseTokens(clusterName, { permissions_boundary: boundary, kms_key_arn: kmsKeyArn });
  const orAny = (value?: string): string | undefined => (value && hasToken(value) ? "*" : value);
  return {
    ...{ stack, clusterName, boundary, kmsKeyArn },
    region: aws.region,
    account: orAny(accountOf(aws)) ?? "*",
    assumeRoleArn: orAny(aws.assumeRoleArn),
    existingVpcId: orAny(aws.existingVpc?.vpcId),
  };
}

/** Returns what deploying and destroying a stack needs in AWS, and the addresses of the blocks whose needs are unknown. */
export function deployPolicy(scope: Scope): { statements: Statement[]; uncovered: string[] } {
  const blocks = (["resource", "data"] as const).flatMap((mode) =>
    sortedEntries(scope.stack[mode] ?? {}).flatMap(([type, ofType]) => {
      const needs = valueAt(NEEDS[mode], [type]) as Needs | undefined;
      if (!needs && !type.startsWith("aws_")) return [];
      const prefix = `${mode === "data" ? "data." : ""}${type}`;
      return sortedEntries(ofType).map(([name, block]) => ({
        address: `${prefix}.${name}`,
        needed: needs?.(scope, block),
      }));
    }),
  );
  return {
    statements: compacted([...blocks.flatMap(({ needed = [] }) => needed), ...backendStatements(scope)]),
    uncovered: blocks.filter(({ needed }) => !needed).map(({ address }) => address),
  };
}
