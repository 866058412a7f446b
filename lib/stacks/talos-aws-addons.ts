import type { ITerraformDependable } from "cdktf";
import {
  fixedNodesOf,
  hasAutoscaler,
  hasLoadBalancerController,
  poolsOf,
  type TalosAwsVariables,
} from "../config/platforms/talos-aws/variables";
import { namesWithRole } from "../core/nodes";
import { AwsCloudController } from "../modules/addons/aws-cloud-controller";
import { AwsLoadBalancerController } from "../modules/addons/aws-load-balancer-controller";
import { ClusterAutoscaler } from "../modules/addons/cluster-autoscaler";
import type { AddonSequence } from "../modules/addons/sequence";
import { installKarpenter } from "./karpenter-parts";
import type { TalosAwsBase } from "./talos-aws-base";
import { addPodCheck } from "./talos-parts";

/** Requests matter where an autoscaler sizes nodes. A control plane of 2 GiB has no room for them beside that autoscaler. */
export function hasCiliumRequests(v: TalosAwsVariables): boolean {
  const isSmall = Object.values(fixedNodesOf(v)).some(
    ({ role, instanceType }) => role === "control-plane" && instanceType.endsWith(".small"),
  );
  return Object.keys(v.worker_pools).length > 0 && !isSmall;
}

/** Installs the controllers of Talos on AWS. Gives what Karpenter's pools depend on, if there is a Karpenter. */
export function installAwsControllers(
  stack: TalosAwsBase,
  v: TalosAwsVariables,
  addons: AddonSequence,
  clusterEndpoint: string,
): ITerraformDependable | undefined {
  const { roles } = stack.iam;
  const nodeCount = namesWithRole(stack.compute.nodes, "control-plane").length;
  const cluster = { clusterName: v.cluster_name, region: v.region, kubernetesVersion: v.kubernetes_version };
  const rights = [...roles["control-plane"].attachments];
  if (v.enable_ccm) {
    addons.foundation(
      "aws-cloud-controller-manager",
      (props) => new AwsCloudController(stack, "cloud_controller", { ...props, ...cluster }),
      rights,
    );
  }
  addPodCheck(stack, addons, stack.compute.nodes);
  if (hasAutoscaler(v)) {
    const settings = { ...cluster, pools: poolsOf(v) };
    const groups = Object.values(stack.asg.pools).map(({ group }) => group);
    addons.add("cluster-autoscaler", (props) => new ClusterAutoscaler(stack, "autoscaler", { ...props, ...settings }), [
      ...rights,
      ...groups,
    ]);
  }
  const setting = {
    controllerRole: roles["control-plane"],
    nodeRole: roles.worker,
    controller: { nodeCount, clusterEndpoint },
  };
  const karpenter = v.autoscaler === "karpenter" ? installKarpenter(stack, v, addons, setting) : undefined;
  if (hasLoadBalancerController(v)) {
    const more = { vpcId: stack.network.vpcId, nodeCount };
    addons.add(
      "aws-load-balancer-controller",
      (props) => new AwsLoadBalancerController(stack, "lb_controller", { ...props, ...cluster, ...more }),
      rights,
    );
  }
  return karpenter;
}
