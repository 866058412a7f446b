import { EC2Client } from "@aws-sdk/client-ec2";
import { EKSClient } from "@aws-sdk/client-eks";
import { ElasticLoadBalancingClient } from "@aws-sdk/client-elastic-load-balancing";
import { ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Tags } from "../../core/aws/tags";
import type { AwsAccess } from "../../core/backend";

/** The cluster to sweep up after. */
export interface Target extends AwsAccess {
  readonly clusterName: string;
  /** @default any */
  readonly accountId?: string;
  /** @default the cluster has a VPC of its own */
  readonly existingVpcId?: string;
}

export interface Aws {
  readonly ec2: EC2Client;
  readonly eks: EKSClient;
  readonly classic: ElasticLoadBalancingClient;
  readonly elb: ElasticLoadBalancingV2Client;
}

export function connect({ region, profile }: Target): Aws {
  // More attempts than the default three, since deleting hundreds of instances is throttled.
  const config = { region, profile, maxAttempts: 8 };
  return {
    ec2: new EC2Client(config),
    eks: new EKSClient(config),
    classic: new ElasticLoadBalancingClient(config),
    elb: new ElasticLoadBalancingV2Client(config),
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

/** An answer from AWS, a lack of credentials or a network fault, as opposed to a fault of ours. */
export function isAwsError(error: unknown): error is Error {
  const { name, $metadata } = error as Error & { $metadata?: unknown };
  return $metadata !== undefined || name.endsWith("ProviderError");
}
