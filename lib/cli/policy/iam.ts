import type { Statement } from "../../modules/aws/policies/document";
import {
  allow,
  getsFirstTag,
  globalArn,
  hasOurTag,
  named,
  stated,
  type Block,
  type Needs,
  type NeedsByType,
  type Scope,
} from "./scope";

/**
 * IAM's resources are allowed by their exact names, because a prefix could cover an administrator's role. Whatever gives
 * a role or user more permissions is allowed only while it has the boundary.
 */

const arnOf = (scope: Scope, kind: string, name: string, block: Block): string =>
  globalArn(scope, "iam", `${kind}${stated(block, "path") ?? "/"}${name}`);

function principal(kind: "Role" | "User", always: string, bounded: string): Needs {
  return named((scope, name, block): Statement[] => {
    const arn = arnOf(scope, kind.toLowerCase(), name, block);
    const { boundary } = scope;
    const granting = `Create${kind} Put${kind}PermissionsBoundary ${bounded}`;
    return [
      allow("iam", `Delete${kind} Get${kind} Tag${kind} Untag${kind} ${always}`, arn),
      boundary
        ? allow("iam", granting, arn, { StringEquals: { "iam:PermissionsBoundary": boundary } })
        : allow("iam", `${granting} Delete${kind}PermissionsBoundary`, arn),
    ];
  });
}

/** For a part of a role or user, whose own statements cover it. */
const withItsOwner: Needs = () => [];

export const IAM_NEEDS: NeedsByType = {
  aws_iam_role: principal(
    "Role",
    "GetRolePolicy ListAttachedRolePolicies ListInstanceProfilesForRole ListRolePolicies PassRole",
    "AttachRolePolicy DeleteRolePolicy DetachRolePolicy PutRolePolicy UpdateAssumeRolePolicy",
  ),
  aws_iam_user: principal(
    "User",
    "CreateAccessKey DeleteAccessKey GetUserPolicy ListAccessKeys ListAttachedUserPolicies ListGroupsForUser",
    "AttachUserPolicy DeleteUserPolicy DetachUserPolicy PutUserPolicy",
  ),
  aws_iam_role_policy: withItsOwner,
  aws_iam_role_policy_attachment: withItsOwner,
  aws_iam_user_policy: withItsOwner,
  aws_iam_user_policy_attachment: withItsOwner,
  aws_iam_access_key: withItsOwner,
  aws_iam_policy: named((scope, name, block) => {
    const names = `CreatePolicy CreatePolicyVersion DeletePolicy DeletePolicyVersion GetPolicy GetPolicyVersion
      ListPolicyVersions TagPolicy UntagPolicy`;
    const arn = arnOf(scope, "policy", name, block);
    // IAM's names ignore case. A stack that owned the boundary could rewrite it.
    const isBoundary = scope.boundary?.split("/").at(-1)?.toLowerCase() === name.toLowerCase();
    return isBoundary ? [] : [allow("iam", names, arn)];
  }),
  aws_iam_instance_profile: named((scope, name, block) => {
    const names = `AddRoleToInstanceProfile CreateInstanceProfile DeleteInstanceProfile GetInstanceProfile
      RemoveRoleFromInstanceProfile TagInstanceProfile UntagInstanceProfile`;
    return [allow("iam", names, arnOf(scope, "instance-profile", name, block))];
  }),
  aws_iam_openid_connect_provider: (scope) => {
    const arn = globalArn(scope, "iam", "oidc-provider/*.cloudfront.net");
    const each = (verbs: string[]): string => verbs.map((verb) => `${verb}OpenIDConnectProvider`).join(" ");
    return [
      allow("iam", each(["Create", "Tag"]), arn, getsFirstTag(scope)),
      allow("iam", each(["Create", "Delete", "Tag", "Untag"]), arn, hasOurTag(scope)),
      allow("iam", each(["Get"]), arn),
    ];
  },
};

export const IAM_LOOKUPS: NeedsByType = {
  aws_caller_identity: () => [],
  aws_iam_roles: () => [allow("iam", "ListRoles", "*")],
  aws_iam_session_context: (scope) => [
    allow("iam", "GetRole", scope.assumeRoleArn ?? globalArn(scope, "iam", "role/*")),
  ],
};
