import type { ITerraformDependable } from "cdktf";
import { installAddons, type AddonHost } from "../../../features/addons/build";
import { addPodCheck } from "../../../features/talos/build";
import { NodeRolePermissions } from "../../../modules/addons/permissions";
import type { AddonSequence } from "../../../modules/addons/sequence";
import type { TalosAwsSpec } from "../resolve";
import type { TalosAwsBase } from "./base";

/**
 * Installs the controllers, which run on the control planes and use their instance role. Returns the `AddonHost` for
 * the last stage of add-ons, and the resources that Karpenter's pools must depend on.
 */
export function installControllers(
  stack: TalosAwsBase,
  spec: TalosAwsSpec,
  sequence: AddonSequence,
  clusterEndpoint: string,
): { host: AddonHost; provided: ITerraformDependable[] } {
  const { roles } = stack.iam;
  const aws = {
    permissions: new NodeRolePermissions(roles["control-plane"]),
    vpcId: stack.network.vpcId,
    groups: Object.values(stack.asg.pools).map(({ group }) => group),
    karpenter: { clusterEndpoint, nodeRole: roles.worker },
  };
  const host = { scope: stack, sequence, aws };
  installAddons(spec, host, "nodes");
  addPodCheck(stack, spec, sequence);
  return { host, provided: installAddons(spec, host, "controllers") };
}
