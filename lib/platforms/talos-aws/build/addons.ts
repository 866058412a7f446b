import type { ITerraformDependable } from "cdktf";
import { installAddons, type AddonHost } from "../../../features/addons/build";
import { addPodCheck } from "../../../features/talos/build";
import { AccessKeyPermissions, NodeRolePermissions, WebIdentityPermissions } from "../../../modules/addons/permissions";
import type { AddonSequence } from "../../../modules/addons/sequence";
import type { WorkloadIdentity } from "../../../modules/aws/service-account-role";
import type { TalosAwsSpec } from "../resolve";
import type { TalosAwsBase } from "./base";

/**
 * Installs the controllers, which run on the control planes and use their instance role. Returns the `AddonHost` for
 * the last stages of add-ons, and the resources that Karpenter's pools must depend on.
 */
export function installControllers(
  stack: TalosAwsBase,
  spec: TalosAwsSpec,
  sequence: AddonSequence,
  clusterEndpoint: string,
  identity?: WorkloadIdentity,
): { host: AddonHost; provided: ITerraformDependable[] } {
  const { roles } = stack.iam;
  const cluster = { ...spec.identity, region: spec.aws.region };
  const aws = {
    permissions: new NodeRolePermissions(roles["control-plane"]),
    // Under Omni there is no issuer.
    ownIdentities: identity
      ? new WebIdentityPermissions(stack, { ...cluster, identity })
      : new AccessKeyPermissions(stack, cluster, sequence),
    vpcId: stack.network.vpcId,
    groups: Object.values(stack.asg.pools).map(({ group }) => group),
    karpenter: { clusterEndpoint, nodeRole: roles.worker },
  };
  const host = { scope: stack, sequence, aws };
  installAddons(spec, host, "nodes");
  addPodCheck(stack, spec, sequence);
  return { host, provided: installAddons(spec, host, "controllers") };
}
