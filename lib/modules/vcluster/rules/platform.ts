import { dnsLabelRule } from "../../../core/names";
import { patternRule, type Rule } from "../../../core/problems";

export const PLATFORM_NAMESPACE = "vcluster-platform";
export const MANAGEMENT_API = "management.loft.sh/v1";
export const PLATFORM_ADMIN = "admin";

/** The platform gives a provider the Secrets that carry this label, with the provider's name as its value. */
export const PROVIDER_LABEL = "terraform.vcluster.com/provider";

/** Validates a name that is used as a prefix: a tenant's for its VMs, a provider's for its variables and node types. */
export const platformNameRule: Rule<string> = (name) =>
  /^[a-z].{0,39}$/.test(name) && !dnsLabelRule(name)
    ? undefined
    : "use up to 40 lower-case letters, digits and hyphens, beginning with a letter and ending with no hyphen";

export const secretNameRule: Rule<string> = (name) =>
  name.length <= 253 && !name.split(".").some(dnsLabelRule)
    ? undefined
    : "not the name of a Secret; use lower-case letters, digits, hyphens and dots";

export const certificateArnRule = patternRule(
  /^arn:aws[a-z-]*:acm:[a-z0-9-]+:\d{12}:certificate\/[\w-]+$/,
  "not the ARN of a certificate in ACM; `aws acm list-certificates` prints them",
);

const AMOUNT = /^(\d+(?:\.\d+)?)([MGT])(i?)$/;

export const memoryAmountRule = patternRule(AMOUNT, 'write an amount with its unit, as in "8Gi"');

/** Converts an amount of memory to bytes. An invalid amount gives NaN, so that every comparison with it is false. */
export function memoryBytes(amount: string): number {
  const [, count, unit = "", binary] = AMOUNT.exec(amount) ?? [];
  return Number(count) * (binary ? 1024 : 1000) ** ("MGT".indexOf(unit) + 2);
}
