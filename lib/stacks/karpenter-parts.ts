import { Token, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { AwsVariables } from "../config/variables/aws";
import { mapValues } from "../core/collections";
import type { KarpenterPool, PoolLimits } from "../core/karpenter";
import { Karpenter, KarpenterCrds, type KarpenterProps } from "../modules/addons/karpenter";
import { KarpenterNodePool, type KarpenterNodePoolProps, type TalosBoot } from "../modules/addons/karpenter-pool";
import type { AddonSequence } from "../modules/addons/sequence";
import { InstanceTypeFacts } from "../modules/aws/launch-checks";
import { karpenterStatements } from "../modules/aws/policies/karpenter";
import type { Role } from "../modules/aws/role";
import { InterruptionQueue } from "../modules/aws/sqs";
import { hcl } from "../terraform/expressions";
import { TerraformData } from "../terraform/providers/terraform-data";
import { identityOf } from "./aws-parts";

/** Karpenter, as the stacks for Talos and for EKS both install it. */

export interface KarpenterSetting {
  /** It is given Karpenter's policy. */
  readonly controllerRole: Role;
  readonly nodeRole: Role;
  readonly controller: Pick<KarpenterProps, "clusterEndpoint" | "nodeCount" | "identity" | "eks">;
  /** What else the controller and its nodes need. */
  readonly needs?: readonly ITerraformDependable[];
}

/** Adds the queue, the policy, the CRDs and the controller. Pools must depend on the result. */
export function installKarpenter(
  stack: Construct,
  v: AwsVariables,
  addons: AddonSequence,
  { controllerRole, nodeRole, controller, needs = [] }: KarpenterSetting,
): ITerraformDependable {
  const cluster = { clusterName: v.cluster_name, region: v.region };
  const interruptions = new InterruptionQueue(stack, "interruptions", identityOf(v));
  controllerRole.grant(
    "karpenter",
    karpenterStatements({
      ...cluster,
      nodeRoleArn: nodeRole.resource.arn,
      queueArn: interruptions.queue.arn,
      eks: controller.eks ?? false,
    }),
  );
  // Apart from the release, so that the pools wait for all this also when the user installs the controller.
  const dependsOn = [...controllerRole.attachments, ...nodeRole.attachments, ...interruptions.delivery, ...needs];
  const provided = new TerraformData(stack, "karpenter_provided", {}, { dependsOn });
  const settings = { ...cluster, ...controller, interruptionQueueName: interruptions.queueName };
  addons.add("karpenter-crd", (props) => new KarpenterCrds(stack, "karpenter_crds", props));
  addons.add("karpenter", (props) => new Karpenter(stack, "karpenter", { ...props, ...settings }), [provided]);
  return provided;
}

export interface NodePoolSetting extends Pick<
  KarpenterNodePoolProps,
  "subnetIds" | "securityGroupId" | "instanceProfileName" | "avoidUnfitTypes" | "dependsOn"
> {
  /** What a pool boots, on Talos. */
  readonly image?: (pool: KarpenterPool, name: string) => TalosBoot;
}

/**
 * Looking the types up also fails the plan for one that the region lacks. Karpenter can pass a limit on nodes in one
 * burst of launches, so a maximum size becomes a limit on CPU as well.
 */
function limitsOf(scope: Construct, { instanceTypes, maxSize, limits }: KarpenterPool): PoolLimits | undefined {
  if (!instanceTypes) return limits;
  const types = new InstanceTypeFacts(scope, "types", instanceTypes).describe(instanceTypes);
  if (maxSize === undefined) return limits;
  const full = hcl`${maxSize} * max(${types}[*].default_vcpus...)`;
  return { ...limits, cpu: Token.asNumber(limits?.cpu === undefined ? full : hcl`min(${limits.cpu}, ${full})`) };
}

export function addNodePools(
  stack: Construct,
  v: AwsVariables,
  pools: Readonly<Record<string, KarpenterPool>>,
  { image, ...setting }: NodePoolSetting,
): Record<string, KarpenterNodePool> {
  return mapValues(pools, (pool, name) => {
    const scope = new Construct(stack, `node_pool_${name}`);
    const own = { name, limits: limitsOf(scope, pool), talos: image?.(pool, name) };
    return new KarpenterNodePool(scope, "Resource", { ...identityOf(v), ...pool, ...setting, ...own });
  });
}
