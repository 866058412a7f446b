import type { NodeRole } from "../core/nodes";
import type { PoolLimits } from "../modules/aws/rules/karpenter";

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

export type Billed = readonly [name: string, amount: number, unit?: string];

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
}
