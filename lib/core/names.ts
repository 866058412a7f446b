import { createHash } from "node:crypto";
import { patternRule, type Rule } from "./problems";
import { hasToken } from "./tokens";

/** IAM allows 64 characters for `<cluster>-talos-node-role`. */
const LONGEST_CLUSTER_NAME = 48;

export const clusterNameRule: Rule<string> = (name) => {
  if (!/^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?$/.test(name)) {
    return "use letters, digits and hyphens, with no hyphen at either end";
  }
  if (name.length > LONGEST_CLUSTER_NAME) return `has ${name.length} characters; use at most ${LONGEST_CLUSTER_NAME}`;
  if (name === "enabled") return "would make the autoscaler's discovery tag match every cluster; choose another name";
  return undefined;
};

/** A stack's name is also that of a folder, a state file and a command's argument. */
export const STACK_NAME = /^\w[\w.-]*$/;

/** SQS allows 80 characters for `<environment>-events-dlq`. */
export const environmentRule = patternRule(/^[\w-]{1,69}$/, "use 1 to 69 letters, digits, hyphens and underscores");

/** Validates the name of a node or pool, which is used in Terraform addresses, label values and host names. */
export const dnsLabelRule = patternRule(
  /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
  "use up to 63 lower-case letters, digits and hyphens, with no hyphen at either end",
);

export const dnsNameRule: Rule<string> = (name) =>
  name.length <= 253 && name.split(".").every((label) => !dnsLabelRule(label)) && !/(^|\.)\d+$/.test(name)
    ? undefined
    : "not a DNS name; write one such as k8s.corp.net, with no scheme or port";

export function isExampleHost(name: string): boolean {
  return /(^|\.)example(\.(com|net|org))?$/.test(name);
}

/** Returns `name` if it fits, and otherwise its beginning plus a hash, so that long names stay distinct. */
export function shorten(name: string, limit: number): string {
  // A token's text says nothing of its value's length, and a part of it is no token.
  if (name.length <= limit || hasToken(name)) return name;
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 6);
  return `${name.slice(0, limit - hash.length - 1).replace(/-+$/, "")}-${hash}`;
}
