import { cidrRule, prefixLength, reservedRangeRule } from "../cidr";
import type { Rule } from "../problems";

/** Kubernetes gives each node a /24 of the pod range, and refuses a range of more than 65,536 of them. */
export const podCidrRule: Rule<string> = (cidr) => cidrRule(8, 24)(cidr) ?? reservedRangeRule(cidr);

/** The API server takes nothing wider than a /12, and CoreDNS needs the range's tenth address. */
export const serviceCidrRule: Rule<string> = (cidr) => cidrRule(12, 28)(cidr) ?? reservedRangeRule(cidr);

export function nodesInPodCidr(cidr: string): number {
  return 2 ** (24 - prefixLength(cidr));
}
