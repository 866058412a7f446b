import { patternRule, type Rule } from "../../../core/problems";
import { hasToken, orToken } from "../../../core/tokens";

const iamArn = (kind: string, account: string): RegExp =>
  new RegExp(`^arn:aws[a-z-]*:iam::(${account}):${kind}/([!-~]+/)?[\\w+=,.@-]+$`);

export const boundaryRule = orToken(
  patternRule(
    iamArn("policy", "\\d{12}|aws"),
    "not the ARN of a managed policy; write one such as arn:aws:iam::111122223333:policy/boundary",
  ),
);

export const roleArnRule = orToken(
  patternRule(
    iamArn("role", "\\d{12}"),
    "not the ARN of a role; write one such as arn:aws:iam::111122223333:role/deploy",
  ),
);

const KEY_ARN =
  /^arn:aws[a-z-]*:kms:[a-z0-9-]+:\d{12}:key\/(mrk-[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$/;

/** An IAM policy cannot name a key by its alias, and EC2 would report the key's ARN as a change in every plan. */
export const keyArnRule: Rule<string> = orToken((arn) =>
  KEY_ARN.test(arn)
    ? undefined
    : "not the ARN of a key; for an alias or an id, get it with: aws kms describe-key --key-id KEY --query KeyMetadata.Arn",
);

/** Returns the parts of an ARN that say where a resource is. A token has none. */
export function placeOf(arn = ""): { partition?: string; region?: string; account?: string } {
  const [, partition, , region, account] = hasToken(arn) ? [] : arn.split(":");
  return { partition, region, account };
}
