import { runSimulation, runUnsafeSimulation } from "@cloud-copilot/iam-simulate";
import type { Template } from "./template";

export const ACCOUNT = "111122223333";

/** The documents of the managed policies that a stack attaches to one of its roles, named as in its address. */
export function policiesOf(template: Template, role: string) {
  return template
    .all("aws_iam_role_policy_attachment")
    .filter((attachment) => attachment.role === `\${aws_iam_role.${role}.name}`)
    .flatMap(({ policy_arn }) => /^\$\{(aws_iam_policy\..+)\.arn\}$/.exec(policy_arn)?.[1] ?? [])
    .map((address) => JSON.parse(template.at(address).policy));
}

export interface IamRequest {
  action: string;
  resource: string;
  context?: Record<string, string | string[]>;
}

/** The policy that KMS gives a new key, which leaves it to the account's IAM policies who may use the key. */
const defaultKeyPolicy = (account: string) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { AWS: `arn:aws:iam::${account}:root` }, Action: "kms:*", Resource: "*" }],
});

/** IAM's verdict on one call by a principal with `policies`, and the context keys that the call cannot have. */
export async function evaluate(policies: object[], { action, resource, context = {} }: IamRequest, principal: string) {
  const simulation = {
    identityPolicies: policies.map((policy, index) => ({ name: `policy-${index}`, policy })),
    serviceControlPolicies: [],
    resourceControlPolicies: [],
    resourcePolicy: resource.startsWith("arn:aws:kms:") ? defaultKeyPolicy(principal.split(":")[4]!) : undefined,
    request: {
      action,
      principal,
      resource: { accountId: principal.split(":")[4]!, resource },
      contextVariables: context,
    },
  };
  // The simulator's validation wants an account in every parameter's ARN, and AWS's public ones have none.
  // Its data has AddTags only as the classic load balancers' API has it.
  if (resource.includes("::parameter/aws/") || action === "elasticloadbalancing:AddTags")
    return { verdict: runUnsafeSimulation(simulation, {}), ignoredKeys: [] };
  const result: any = await runSimulation(simulation, {});
  if (result.errors) throw new Error(`The IAM simulator refused ${action}: ${JSON.stringify(result.errors)}`);
  const verdict: "Allowed" | "ImplicitlyDenied" | "ExplicitlyDenied" = result.overallResult;
  return { verdict, ignoredKeys: result.result?.ignoredContextKeys ?? [] };
}

/** The verdict for a role. It fails if the simulator passed over any context key. */
export async function simulate(
  policies: object[],
  action: string,
  resource = "*",
  context: IamRequest["context"] = {},
) {
  const role = `arn:aws:iam::${ACCOUNT}:role/under-test`;
  const { verdict, ignoredKeys } = await evaluate(policies, { action, resource, context }, role);
  expect(ignoredKeys).toEqual([]);
  return verdict;
}

/** Whether a bucket's policy or a role's trust policy admits a principal from outside the account. */
export async function admits(
  resourcePolicy: object,
  principal: string,
  { action, resource, context = {} }: IamRequest,
  accountId = ACCOUNT,
) {
  const request = { action, principal, resource: { accountId, resource }, contextVariables: context };
  const simulation = {
    identityPolicies: [],
    serviceControlPolicies: [],
    resourceControlPolicies: [],
    resourcePolicy,
    request,
  };
  const result: any = await runSimulation(simulation, {});
  if (result.errors) throw new Error(`The IAM simulator refused ${action}: ${JSON.stringify(result.errors)}`);
  return result.result.analysis.resourceAnalysis.result === "Allowed";
}
