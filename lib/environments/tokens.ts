import { Token, Tokenization } from "cdktf";
import type { RawVariables } from "../config/read";
import { isMap } from "../core/collections";
import { valueAt, type Problem } from "../core/problems";
import { tokenRefusal, tokenRefusals } from "../terraform/tokens";

/** Encodes the tokens that are objects, such as a variable's `booleanValue`, as text. They lead to the whole app. */
export function tokensAsText(variables: object): RawVariables {
  function convert(value: unknown): unknown {
    if (Tokenization.isResolvable(value)) return Token.asString(value);
    if (Array.isArray(value)) return value.map(convert);
    return isMap(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, convert(item)])) : value;
  }
  return convert(variables) as RawVariables;
}

/** What synth reads although no rule would refuse a token's text there, as `tokenRefusals` takes it. */
const READ_AT_SYNTH = [
  "backend",
  "not_secrets",
  ...["nodes", "worker_pools", "charts", "manifests", "service_accounts"].map((name) => `${name}.#`),
  ...["architecture", "instance_categories", "instance_families"].map((name) => `worker_pools.*.${name}`),
  ...["install_disk", "data_disk"].map((name) => `nodes.*.${name}`),
  ...["node_types", "selectors"].map((name) => `auto_nodes.tenants.*.pools.*.${name}`),
];

/** The variables in which a whole list may be a token. */
const TAKE_LIST_TOKENS = ["admin_role_arns", "allowed_admin_cidrs", "existing_vpc", "site_cidrs"];

/** Refuses the tokens that no check may get to see. */
export function tokenProblems(raw: RawVariables): Problem[] {
  const lists = Object.keys(raw).filter((name) => !TAKE_LIST_TOKENS.includes(name));
  return tokenRefusals(raw, [...READ_AT_SYNTH, ...lists.map((name) => `${name}.[]`)]);
}

/** Replaces whatever a rule says about a token's text with the reason why the variable takes no token. */
export function withTokensRefused(raw: RawVariables, problems: readonly Problem[]): Problem[] {
  return problems.flatMap((found) => {
    const end = found.path.findIndex((_, index) => Token.isUnresolved(valueAt(raw, found.path.slice(0, index + 1))));
    if (end < 0) return found;
    return found.warning ? [] : tokenRefusal(found.path.slice(0, end + 1));
  });
}
