import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { filterValues } from "../../core/collections";
import { installAddons } from "../../features/addons/build";
import type { AwsVariables } from "../../features/aws/variables";
import type { CommonVariables } from "../../features/cluster/variables";
import * as current from "../../features/pools/build";
import type { KarpenterProps } from "../../modules/addons/karpenter/controller";
import type { KarpenterNodePool } from "../../modules/addons/karpenter/pool";
import { NodeRolePermissions, type Permissions } from "../../modules/addons/permissions";
import type { AddonSequence } from "../../modules/addons/sequence";
import type { Role } from "../../modules/aws/role";
import type { KarpenterPool } from "../../modules/aws/rules/karpenter";
import { specFrom } from "../spec";
import { identityOf } from "./aws-parts";

export type { NodePoolSetting } from "../../features/pools/build";

type Variables = CommonVariables & AwsVariables;

/** @deprecated It is the argument of `installKarpenter`. */
export interface KarpenterSetting {
  readonly controllerRole: Role;
  readonly nodeRole: Role;
  readonly controller: Pick<KarpenterProps, "clusterEndpoint" | "nodeCount" | "identity" | "eks">;
  readonly needs?: readonly ITerraformDependable[];
}

/** @deprecated Use `createStack`, or the constructs. */
export function installKarpenter(
  scope: Construct,
  v: Variables,
  sequence: AddonSequence,
  setting: KarpenterSetting,
): ITerraformDependable {
  const { controllerRole, nodeRole, controller, needs = [] } = setting;
  const spec = specFrom({ ...v, autoscaler: "karpenter" }, controller.eks ? "eks" : "aws");
  const addons = filterValues(spec.addons, (_, name) => name.startsWith("karpenter"));
  const permissions: Permissions = {
    grant: (policy) => ({
      ...new NodeRolePermissions(controllerRole).grant(policy),
      credentials: { identity: controller.identity },
      bindings: needs,
    }),
  };
  const aws = { permissions, vpcId: "", karpenter: { clusterEndpoint: controller.clusterEndpoint, nodeRole } };
  const cluster = { ...spec, addons, controllerNodeCount: controller.nodeCount };
  return installAddons(cluster, { scope, sequence, aws }, "controllers")[0] as ITerraformDependable;
}

/** @deprecated Use `KarpenterNodePool`. */
export function addNodePools(
  stack: Construct,
  v: Variables,
  pools: Readonly<Record<string, KarpenterPool>>,
  setting: current.NodePoolSetting,
): Record<string, KarpenterNodePool> {
  return current.addNodePools(stack, identityOf(v), pools, setting);
}
