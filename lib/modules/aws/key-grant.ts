import { DataAwsIamRoles } from "@cdktf/provider-aws/lib/data-aws-iam-roles";
import { KmsGrant } from "@cdktf/provider-aws/lib/kms-grant";
import { TerraformStack, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { words } from "../../core/collections";
import { hcl } from "../../terraform/expressions";
import { condition } from "../../terraform/meta-arguments";
import { VOLUME_KEY_ACTIONS } from "./policies/key";
import type { ClusterIdentity } from "./rules/tags";

const SERVICE = "autoscaling.amazonaws.com";

export const AUTO_SCALING_ROLE = { path: `/aws-service-role/${SERVICE}/`, name: "AWSServiceRoleForAutoScaling" };

/** Lets Auto Scaling launch instances whose volumes have a customer managed key. Without it, each is terminated at once. */
class AutoScalingGrant extends Construct {
  readonly resource: KmsGrant;

  constructor(
    stack: TerraformStack,
    id: string,
    readonly keyArn: string,
    clusterName: string,
  ) {
    super(stack, id);
    // The role belongs to the whole account, so no cluster's state may own it.
    const exists = condition(
      hcl`length(self.arns) == 1`,
      `The account has no role for Auto Scaling yet, which needs a grant for the key. Create it with: aws iam create-service-linked-role --aws-service-name ${SERVICE}`,
    );
    const roles = new DataAwsIamRoles(this, "role", {
      pathPrefix: AUTO_SCALING_ROLE.path,
      nameRegex: `^${AUTO_SCALING_ROLE.name}$`,
      lifecycle: { postcondition: [exists] },
    });
    this.resource = new KmsGrant(this, "Resource", {
      // KMS takes a second grant of the same name for the first, which either stack's destroy would then revoke.
      name: `${clusterName}-${stack.node.id.replace(/[^\w-]/g, "_")}-${id}`,
      keyId: keyArn,
      granteePrincipal: hcl`one(${roles}.arns)`,
      operations: words(`CreateGrant Encrypt GenerateDataKey ${VOLUME_KEY_ACTIONS}`).sort(),
    });
  }
}

/** Returns what an Auto Scaling group must wait for. A stack has one grant for each key. */
export function autoScalingGrant(
  scope: Construct,
  { clusterName, kmsKeyArn }: ClusterIdentity,
): ITerraformDependable[] {
  if (!kmsKeyArn) return [];
  const stack = TerraformStack.of(scope);
  const grants = stack.node.children.filter((child) => child instanceof AutoScalingGrant);
  const id = `auto_scaling_grant${grants.length > 0 ? `_${grants.length + 1}` : ""}`;
  const grant =
    grants.find(({ keyArn }) => keyArn === kmsKeyArn) ?? new AutoScalingGrant(stack, id, kmsKeyArn, clusterName);
  return [grant.resource];
}
