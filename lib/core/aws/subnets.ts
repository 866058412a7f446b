import { cidrRule, prefixLength, reservedRangeRule, subnet } from "../cidr";
import type { Rule } from "../problems";
import { ZONE_LETTERS } from "./regions";

export const DEFAULT_VPC_CIDR = "10.0.0.0/16";

/** A load balancer needs a /27 in each zone, and eight of those fill half of a /23. */
export const vpcCidrRule: Rule<string> = (cidr) => cidrRule(16, 23)(cidr) ?? reservedRangeRule(cidr);

export interface ZoneRanges {
  readonly private: string;
  readonly public: string;
}

/**
 * A zone's ranges follow from its letter alone, so that adding or reordering zones renumbers nothing.
 * Private subnets share the lower half of the VPC, and public ones start the upper half.
 */
export function zoneRanges(vpcCidr: string, zone: string): ZoneRanges {
  const slot = ZONE_LETTERS.indexOf(zone.slice(-1));
  const length = prefixLength(vpcCidr);
  return {
    private: subnet(vpcCidr, length + 4, slot),
    public: subnet(subnet(vpcCidr, length + 1, 1), Math.min(length + 8, 27), slot),
  };
}

/** How many instances fit a private subnet, of which AWS keeps five addresses. */
export function addressesPerZone(vpcCidr: string): number {
  return 2 ** (32 - prefixLength(vpcCidr) - 4) - 5;
}
