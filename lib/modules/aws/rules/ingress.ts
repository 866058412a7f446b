import { EVERYWHERE } from "../../../core/cidr";
import { sortedEntries } from "../../../core/collections";
import { eachEntry, eachItem, problem, warning, type Problem } from "../../../core/problems";
import { idRule } from "./ids";
import { sourceRangeRule } from "./network";
import { portsOf, trafficProblems, type Traffic } from "./traffic";

export const RULE_GROUPS = ["control-plane", "worker", "load-balancer"] as const;

export type RuleGroup = (typeof RULE_GROUPS)[number];

/** Lets traffic into one of a cluster's security groups. It needs at least one source. */
export interface IngressRule extends Traffic {
  readonly group: RuleGroup;
  /** IPv4 ranges. @default none */
  readonly cidrs?: readonly string[];
  /** @default none */
  readonly securityGroupIds?: readonly string[];
  /** Managed prefix lists. @default none */
  readonly prefixListIds?: readonly string[];
}

export type IngressRules = Readonly<Record<string, IngressRule>>;

/** The prop through which a caller opens further ports. */
export interface WithIngressRules {
  /** Further inbound rules, by name. @default none */
  readonly securityGroupRules?: IngressRules;
}

/** The props of `WithIngressRules` that cannot be tokens. */
export const INGRESS_AT_SYNTH = ["#", "*.group", "*.protocol"].map((path) => `securityGroupRules.${path}`);

const SOURCES = { cidrs: sourceRangeRule, securityGroupIds: idRule("sg"), prefixListIds: idRule("pl") };

/** Returns a text for each rule in AWS, which is equal for two that AWS would refuse as duplicates. */
function permissionsOf(rule: IngressRule): { source: string; permission: string }[] {
  const { cidrs = [], securityGroupIds = [], prefixListIds = [] } = rule;
  return [...cidrs, ...securityGroupIds, ...prefixListIds].map((source) => ({
    source,
    permission: JSON.stringify([rule.group, portsOf(rule), source]),
  }));
}

function ruleProblems(rule: IngressRule, name: string, groups: readonly RuleGroup[]): Problem[] {
  return [
    ...problem(
      [],
      !/^[\w-]{1,63}$/.test(name) && "name the rule with up to 63 letters, digits, hyphens and underscores",
    ),
    ...problem(
      ["group"],
      !groups.includes(rule.group) && `this cluster has no such security group; use ${groups.join(" or ")}`,
    ),
    ...trafficProblems(rule),
    ...problem(
      [],
      permissionsOf(rule).length === 0 && "admits nobody; list a range, a security group or a prefix list",
    ),
    ...Object.entries(SOURCES).flatMap(([field, valid]) =>
      eachItem([field], rule[field as keyof typeof SOURCES], valid),
    ),
  ];
}

/** Validates rules for a cluster that has these `groups`. `builtIn` has its own rules for users' ranges. */
export function ingressProblems(
  rules: IngressRules = {},
  groups: readonly RuleGroup[],
  builtIn: readonly IngressRule[] = [],
): Problem[] {
  const holders = new Map(
    builtIn.flatMap(permissionsOf).map(({ permission }) => [permission, "the cluster's own rules"]),
  );
  const duplicates = sortedEntries(rules).flatMap(([name, rule]) =>
    permissionsOf(rule).flatMap(({ source, permission }) => {
      const holder = holders.get(permission);
      holders.set(permission, holder ?? `the rule ${name}`);
      return problem(
        ["securityGroupRules", name],
        holder && `${source} has this access through ${holder}, and AWS refuses a second such rule; remove one`,
      );
    }),
  );
  return [...eachEntry(["securityGroupRules"], rules, (rule, name) => ruleProblems(rule, name, groups)), ...duplicates];
}

export function ingressWarnings(rules: IngressRules): Problem[] {
  return eachEntry(["securityGroupRules"], rules, ({ cidrs }) =>
    warning(
      ["cidrs"],
      cidrs?.includes(EVERYWHERE) && `${EVERYWHERE} admits everyone who can reach the group; list your own ranges`,
    ),
  );
}
