import { awsCloudController } from "../../modules/addons/aws-cloud-controller";
import { awsLoadBalancerController } from "../../modules/addons/aws-load-balancer-controller";
import { cilium } from "../../modules/addons/cilium";
import { clusterAutoscaler } from "../../modules/addons/cluster-autoscaler";
import type { AddonDefinition } from "../../modules/addons/definition";
import { ebsCsiDriver } from "../../modules/addons/ebs-csi";
import { headroom } from "../../modules/addons/headroom";
import { karpenter, karpenterCrds } from "../../modules/addons/karpenter/controller";
import { kubeletCsrApprover } from "../../modules/addons/kubelet-csr-approver";
import { localPathProvisioner } from "../../modules/addons/local-path";
import { metricsServer } from "../../modules/addons/metrics-server";
import { nvidiaDevicePlugin } from "../../modules/addons/nvidia-device-plugin";
import { spotHandler } from "../../modules/addons/spot-handler";
import { vclusterPlatform } from "../../modules/vcluster/platform";
import type { ClusterSpec, Hosting } from "../../spec/cluster";

/** Every add-on, in the order of installation within its stage. */
export const ADDONS: readonly AddonDefinition[] = [
  cilium,
  awsCloudController,
  clusterAutoscaler,
  karpenterCrds,
  karpenter,
  // This controller follows the autoscalers, because its webhook rejects every new Service while it is starting.
  awsLoadBalancerController,
  spotHandler,
  nvidiaDevicePlugin,
  headroom,
  vclusterPlatform,
  kubeletCsrApprover,
  metricsServer,
  ebsCsiDriver,
  localPathProvisioner,
];

export function addonsFor(hosting: Hosting): AddonDefinition[] {
  return ADDONS.filter(({ runsOn }) => runsOn?.(hosting) ?? true);
}

/** Returns the add-ons that a cluster has, including those that the user installs. */
export function activeAddons({ addons }: ClusterSpec): AddonDefinition[] {
  return ADDONS.filter(({ chart }) => addons[chart.name]?.isOn);
}
