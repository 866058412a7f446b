import { runSimulation } from "@cloud-copilot/iam-simulate";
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

/** IAM's verdict on one call by a role with `policies`. It fails if the simulator passed over any context key. */
export async function simulate(
  policies: object[],
  action: string,
  resource = "*",
  context: Record<string, string | string[]> = {},
) {
  const result: any = await runSimulation(
    {
      identityPolicies: policies.map((policy, index) => ({ name: `policy-${index}`, policy })),
      serviceControlPolicies: [],
      resourceControlPolicies: [],
      request: {
        action,
        principal: `arn:aws:iam::${ACCOUNT}:role/under-test`,
        resource: { accountId: ACCOUNT, resource },
        contextVariables: context,
      },
    },
    {},
  );
  expect(result.errors).toBeUndefined();
  expect(result.result?.ignoredContextKeys ?? []).toEqual([]);
  return result.overallResult as "Allowed" | "ImplicitlyDenied" | "ExplicitlyDenied";
}
