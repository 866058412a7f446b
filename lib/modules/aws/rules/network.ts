import { assignableRangeRule, cidrRule, prefixLength, subnet } from "../../../core/cidr";
import { orToken } from "../../../core/tokens";
import { ZONE_LETTERS } from "./regions";

/** AWS's default quota of inbound rules for one security group. */
const MOST_RULES = 60;

/** Validates the range count. On the load balancer, each admin range takes a rule per API and each NAT gateway one. */
export function adminRangeCountRule(ranges: number, zones: number): string | undefined {
  const most = Math.floor((MOST_RULES - zones) / 3);
  return ranges > most
    ? `${ranges} ranges would pass AWS's ${MOST_RULES} rules per security group; merge them into ${most} or fewer`
    : undefined;
}

/** Each site range takes one rule in the AWS workers' security group, and worker-to-worker traffic takes another. */
const MOST_SITE_RANGES = MOST_RULES - 1;

export function siteRangeCountRule({ length }: readonly string[]): string | undefined {
  return length > MOST_SITE_RANGES
    ? `${length} ranges do not fit a security group; merge them into ${MOST_SITE_RANGES} at most`
    : undefined;
}

export const DEFAULT_VPC_CIDR = "10.0.0.0/16";

/** A load balancer needs a /27 in each zone, and eight such subnets fill half of a /23, the smallest VPC allowed. */
export const vpcCidrRule = orToken(assignableRangeRule(16, 23));

/** Validates a range that only goes into a firewall's rule. */
export const sourceRangeRule = orToken(cidrRule());

export interface ZoneRanges {
  readonly private: string;
  readonly public: string;
}

/**
 * Returns a zone's ranges, which depend only on its letter, so that adding or reordering zones renumbers nothing.
 * Private subnets share the lower half of the VPC, and public subnets are at the start of the upper half.
 */
export function zoneRanges(vpcCidr: string, zone: string): ZoneRanges {
  const slot = ZONE_LETTERS.indexOf(zone.slice(-1));
  const length = prefixLength(vpcCidr);
  return {
    private: subnet(vpcCidr, length + 4, slot),
    public: subnet(subnet(vpcCidr, length + 1, 1), Math.min(length + 8, 27), slot),
  };
}

/** Returns how many instances fit in a private subnet, where AWS reserves five addresses. */
export function addressesPerZone(vpcCidr: string): number {
  return 2 ** (32 - prefixLength(vpcCidr) - 4) - 5;
}

export const NOT_OUR_VPC = "nothing in an existing VPC is changed; remove this, and set it where the VPC is made";
