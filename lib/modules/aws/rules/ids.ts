import { shorten } from "../../../core/names";
import { patternRule, type Rule } from "../../../core/problems";
import { orToken } from "../../../core/tokens";

export function idRule(prefix: "ami" | "vpc" | "subnet" | "sg" | "pl"): Rule<string> {
  const message = `not an id of this kind; write "${prefix}-" and 8 or 17 hexadecimal digits`;
  return orToken(patternRule(new RegExp(`^${prefix}-([0-9a-f]{8}|[0-9a-f]{17})$`), message));
}

export function isExampleId(id: string): boolean {
  return /-0?123456789?(0?abcdef0?)?$/.test(id);
}

/** Returns `<cluster>-<suffix>` within `limit`, avoiding the prefixes that ELB and security groups reserve. */
export function resourceName(clusterName: string, suffix: string, limit: number): string {
  const name = `${clusterName}-${suffix}`;
  return shorten(/^(internal|sg)-/i.test(name) ? `k8s-${name}` : name, limit);
}

/** Returns the name of a load balancer or a target group. */
export function loadBalancerName(clusterName: string, suffix: string): string {
  return resourceName(clusterName, suffix, 32);
}
