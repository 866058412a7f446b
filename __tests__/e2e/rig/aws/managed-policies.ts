import type { Shim } from "./proxy";

const NEWER = "policy/AmazonEBSCSIDriverPolicyV2";
const OLDER = "policy/service-role/AmazonEBSCSIDriverPolicy";

/** moto's list of AWS's policies predates the EBS driver's second. moto attaches the first, and the caller reads the second. */
export function newerManagedPolicies(): Shim {
  const holders = new Set<string>();
  return async (request, next) => {
    const { RoleName, PolicyArn } = request.params;
    if (PolicyArn?.endsWith(`:aws:${NEWER}`) && /^(At|De)tachRolePolicy$/.test(request.action)) {
      holders[request.action === "AttachRolePolicy" ? "add" : "delete"](RoleName);
      const params = { ...request.params, PolicyArn: PolicyArn.replace(NEWER, OLDER) };
      return next({ ...request, params, body: Buffer.from(new URLSearchParams(params).toString()) });
    }
    const response = await next(request);
    if (request.action !== "ListAttachedRolePolicies" || !holders.has(RoleName)) return response;
    return { ...response, body: response.body.toString().replace(OLDER, NEWER) };
  };
}
