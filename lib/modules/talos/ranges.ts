import { assignableRangeRule, prefixLength } from "../../core/cidr";

/** Kubernetes gives each node a /24 of the pod range, and refuses a range of more than 65,536 of them. */
export const podCidrRule = assignableRangeRule(8, 24);

/** The API server accepts no range wider than a /12, and CoreDNS needs the range's tenth address. */
export const serviceCidrRule = assignableRangeRule(12, 28);

export function nodesInPodCidr(cidr: string): number {
  return 2 ** (24 - prefixLength(cidr));
}
