import type { NodeRole } from "../core/nodes";
import type { KarpenterPool, PoolLimits } from "../modules/aws/rules/karpenter";

/** The parts of a cluster that `clusters describe` draws and counts. */
export interface Layout {
  /** The lines that say how people and workers reach the Kubernetes API. */
  readonly entrance: readonly (string | false | undefined)[];
  /** The host of a vCluster Platform, through which tenants' nodes connect. */
  readonly tenantHost?: string;
  readonly nodes: readonly PlacedNode[];
  readonly pools: readonly PlacedPool[];
  readonly zones: readonly string[];
  readonly natGatewayZones: readonly string[];
  /** The billable items that do not depend on the pools' sizes. Their names are Markdown. */
  readonly billed: readonly Billed[];
}

export const PRICED_ITEMS = [
  "gp3",
  "natGateway",
  "loadBalancer",
  "eksCluster",
  "publicIpv4",
  "vpcEndpoint",
  "kmsKey",
] as const;

export type PricedItem = (typeof PRICED_ITEMS)[number];

/** Something that AWS bills for as long as it exists. */
export type Priced = PricedItem | { readonly instanceType: string };

/** An entry with no `item` is billed by use, or not by AWS. */
export type Billed = readonly [name: string, amount: number, unit?: string, item?: Priced];

export interface PlacedNode {
  readonly name: string;
  readonly role: NodeRole;
  /** The node's location: an availability zone, a Proxmox host or the on-premises site. */
  readonly place: string;
  /** The size in words, which is equal for nodes that differ only in name. */
  readonly size: string;
}

export interface PlacedPool {
  readonly name: string;
  readonly kind: string;
  readonly types: string;
  readonly spot?: boolean;
  readonly min: number;
  /** The maximum number of nodes. It is absent if only `limits` bound the pool. */
  readonly max?: number;
  readonly limits?: PoolLimits;
  /** The pool's availability zones. The list is empty for a tenant's pool, which is outside the cluster's zones. */
  readonly zones: readonly string[];
  readonly volumeGiB?: number;
  readonly publicAddresses?: boolean;
  /** The settings that decide the price of a node. A tenant's pool has none. */
  readonly settings?: KarpenterPool;
}
