import { AutoScalingClient } from "@aws-sdk/client-auto-scaling";
import { EC2Client } from "@aws-sdk/client-ec2";
import { EKSClient } from "@aws-sdk/client-eks";
import { ElasticLoadBalancingClient } from "@aws-sdk/client-elastic-load-balancing";
import { ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import { S3Client } from "@aws-sdk/client-s3";
import { fromNodeProviderChain, fromTemporaryCredentials } from "@aws-sdk/credential-providers";
import { InputError } from "../core/problems";
import { hasToken } from "../core/tokens";
import type { ClusterIdentity, Tags } from "../modules/aws/rules/tags";
import type { AwsSpec } from "../spec/cluster";
import { awsAccess, type AwsAccess } from "../terraform/backend";

/** The cluster that a command works on, and the settings for connecting to AWS. */
export interface Target extends AwsAccess {
  readonly clusterName: string;
  /** The account that the credentials must belong to. @default any */
  readonly accountId?: string;
  /** The id of the existing VPC that the cluster uses. @default the cluster has a VPC of its own */
  readonly existingVpcId?: string;
}

export interface Aws {
  readonly autoScaling: AutoScalingClient;
  readonly ec2: EC2Client;
  readonly eks: EKSClient;
  readonly classic: ElasticLoadBalancingClient;
  readonly elb: ElasticLoadBalancingV2Client;
  readonly s3: S3Client;
}

export interface ClientConfig {
  readonly region?: string;
  readonly profile?: string;
  readonly credentials?: ReturnType<typeof fromTemporaryCredentials>;
}

/** Returns the settings of an SDK client. A role is assumed with the profile's credentials, or with the default ones. */
export function clientConfig({ region, profile, assumeRoleArn: RoleArn }: AwsAccess): ClientConfig {
  if (!RoleArn) return { region, profile };
  const credentials = fromTemporaryCredentials({
    params: { RoleArn, RoleSessionName: "cdktf-clusters" },
    masterCredentials: fromNodeProviderChain({ profile, clientConfig: { region } }),
    clientConfig: { region, profile },
  });
  return { region, profile, credentials };
}

export function connect(target: Target): Aws {
  // The SDK's default of three attempts is too few, because AWS throttles the deletion of hundreds of instances.
  const config = { ...clientConfig(target), maxAttempts: 8 };
  return {
    autoScaling: new AutoScalingClient(config),
    ec2: new EC2Client(config),
    eks: new EKSClient(config),
    classic: new ElasticLoadBalancingClient(config),
    elb: new ElasticLoadBalancingV2Client(config),
    s3: new S3Client(config),
  };
}

export async function collect<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

export function tagsOf(tags: readonly { Key?: string; Value?: string }[] = []): Tags {
  return Object.fromEntries(tags.map(({ Key = "", Value = "" }) => [Key, Value]));
}

export function isNotFound(error: unknown): boolean {
  return /NotFound(Exception)?$/.test((error as Error).name);
}

/** Returns whether an error comes from AWS, missing credentials or the network, and not from a bug in this code. */
export function isAwsError(error: unknown): error is Error {
  const { name, $metadata } = error as Error & { $metadata?: unknown };
  return $metadata !== undefined || name.endsWith("ProviderError");
}

/** Refuses a token in variables whose values a command needs. */
export function refuseTokens(clusterName: string, variables: Readonly<Record<string, string | undefined>>): void {
  const name = Object.keys(variables).find((each) => hasToken(variables[each] ?? ""));
  if (!name) return;
  throw new InputError([`${clusterName}: ${name} is a token, which only Terraform can resolve; give the value itself`]);
}

export function targetIn(aws: AwsSpec, { clusterName }: ClusterIdentity): Target {
  refuseTokens(clusterName, { aws_profile: aws.profile, assume_role_arn: aws.assumeRoleArn });
  return { ...awsAccess(aws), clusterName, accountId: aws.accountId, existingVpcId: aws.existingVpc?.vpcId };
}

export function wrongAccount(stated: string, found?: string): InputError {
  return new InputError([
    `aws_account_id = "${stated}": the credentials are for account ${found}; use that of the file`,
  ]);
}

/** Turns an error from AWS into a one-line `InputError`. Any other error is returned unchanged. */
export function explained(error: unknown, { region, profile, assumeRoleArn }: AwsAccess): unknown {
  if (!isAwsError(error)) return error;
  const cause = error.message.split("\n")[0] || (error as NodeJS.ErrnoException).code;
  const who = profile ? `the profile ${profile}` : "the default credentials";
  const role = assumeRoleArn ? ` as ${assumeRoleArn}` : "";
  return new InputError([`AWS in ${region}, with ${who}${role}: ${error.name}: ${cause}`]);
}

/** Waits for a call to AWS, and explains its error. */
export function sent<T>(pending: Promise<T>, access: AwsAccess): Promise<T> {
  return pending.catch((error: unknown) => Promise.reject(explained(error, access)));
}
