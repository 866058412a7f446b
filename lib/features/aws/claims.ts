import type { Claim } from "../../core/claims";
import { placeOf } from "../../modules/aws/rules/account";
import { groupName } from "../../modules/aws/rules/groups";
import type { AwsClusterSpec, AwsSpec } from "../../spec/cluster";

/** Returns the id of the account, if the variables tell it. */
export function accountOf({ accountId, assumeRoleArn }: AwsSpec): string | undefined {
  return accountId ?? placeOf(assumeRoleArn).account;
}

/** Claims a name that is unique in an account, or in one region of it. */
export function awsClaim(aws: AwsSpec, variable: string, what: string): Claim {
  const [accountId, profile] = [accountOf(aws), aws.profile];
  // Two profiles may point to the same account, which cannot be detected here. An account id is unambiguous.
  return { variable, what, within: accountId ? { account: accountId } : { profile: profile || "default" } };
}

/** Claims the names of the cluster's IAM resources, which are global and ignore case, and those of its pools. */
export function awsNameClaims({ aws, identity: { clusterName } }: AwsClusterSpec, pools: readonly string[]): Claim[] {
  return [
    awsClaim(aws, "cluster_name", `the AWS names that begin with ${clusterName.toLowerCase()}`),
    ...pools.map((pool) => awsClaim(aws, "worker_pools", `the group ${groupName(clusterName, pool)} in ${aws.region}`)),
  ];
}
