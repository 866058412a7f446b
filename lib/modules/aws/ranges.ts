import type { TerraformResource } from "cdktf";
import { hasToken, isListToken } from "../../core/tokens";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_VALUE, forEach, type Condition } from "../../terraform/meta-arguments";
import { zoneRanges, type ZoneRanges } from "./rules/network";
import { ZONE_LETTERS } from "./rules/regions";

/**
 * Adds a security group rule for each range. `add` gets a name for the rule's address, which is the range itself or, for
 * a token, its place among the tokens. A list that is one token becomes one block with an instance for each range.
 */
export function ruleForEach<Rule extends TerraformResource>(
  ranges: readonly string[],
  add: (cidr: string, name: string) => Rule,
): Rule[] {
  if (isListToken(ranges)) return [forEach(add(EACH_VALUE, "ranges"), hcl`toset(${ranges})`)];
  const tokens = ranges.filter(hasToken);
  return ranges.map((cidr) =>
    add(cidr, hasToken(cidr) ? `range-${tokens.indexOf(cidr) + 1}` : cidr.replace(/\W/g, "-")),
  );
}

/** Returns `zoneRanges` of a VPC's range, which may be a token. */
export function rangesOf(vpcCidr: string, zone: string): ZoneRanges {
  if (!hasToken(vpcCidr)) return zoneRanges(vpcCidr, zone);
  const slot = ZONE_LETTERS.indexOf(zone.slice(-1));
  return {
    private: hcl`cidrsubnet(${vpcCidr}, 4, ${slot})`,
    public: hcl`cidrsubnet(cidrsubnet(${vpcCidr}, 1, 1), min(7, 26 - split("/", ${vpcCidr})[1]), ${slot})`,
  };
}

/** Returns the `lifecycle` of a VPC, in which the plan validates a range that synth could not. */
export function vpcLifecycle(vpcCidr: string): { precondition: Condition[] } | undefined {
  const fits = hcl`can(regex("/(1[6-9]|2[0-3])$", ${vpcCidr}))`;
  const precondition = [condition(fits, `The VPC's range is ${vpcCidr}. Use a prefix length from /16 to /23.`)];
  return hasToken(vpcCidr) ? { precondition } : undefined;
}
