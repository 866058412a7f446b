import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { sortedEntries } from "../../core/collections";
import { ruleForEach } from "./ranges";
import type { IngressRules, RuleGroup } from "./rules/ingress";
import { portsOf } from "./rules/traffic";

/** Adds validated rules to the groups that `idOf` names, as one resource for each source. */
export function addIngressRules(
  parent: Construct,
  rules: IngressRules = {},
  idOf: (group: RuleGroup) => string,
): TerraformResource[] {
  return sortedEntries(rules).flatMap(([name, rule]) => {
    const scope = new Construct(parent, `rule_${name}`);
    const shared = { ...portsOf(rule), securityGroupId: idOf(rule.group), description: name };
    const sources = [
      ["from", "cidrIpv4", rule.cidrs],
      ["group", "referencedSecurityGroupId", rule.securityGroupIds],
      ["list", "prefixListId", rule.prefixListIds],
    ] as const;
    return sources.flatMap(([kind, argument, values = []]) =>
      ruleForEach(
        values,
        (source, id) => new VpcSecurityGroupIngressRule(scope, `${kind}_${id}`, { ...shared, [argument]: source }),
      ),
    );
  });
}
