import {
  adminArnRule,
  DEFAULT_EKS_SERVICE_CIDR,
  EKS_ADDONS,
  eksAddonVersionRule,
  eksRootVolumeRule,
  eksServiceCidrRule,
  logRetentionRule,
} from "../../../core/aws/eks";
import { DEFAULT_ROOT_VOLUME_GIB } from "../../../core/aws/volumes";
import { fromKeys } from "../../../core/collections";
import type { WorkerPool } from "../../../core/pools";
import { eksVersionRule, minorOf } from "../../../core/versions";
import type { VariablesOf } from "../../platform";
import { anyMap, flag, list, number, object, oneOf, set, text } from "../../types";
import { autoNodesVariable } from "../../variables/auto-nodes";
import { awsVariables } from "../../variables/aws";
import { addonsVariable, commonVariables } from "../../variables/common";
import { autoscalerVariable, poolSettings, removePools, workerPools } from "../../variables/pools";
import { POOL_CHARTS } from "../../variables/scaling-checks";

const systemNodes = object({
  instance_types: list(text()).default(["t3.large"]).describe("Types of one size and architecture."),
  min_size: number().default(2).describe("The fewest nodes."),
  max_size: number().optional().describe("The most nodes. Defaults to `min_size`."),
  root_volume_size: number().optional().describe("In GiB. Defaults to the cluster's `root_volume_size`."),
});

const eksAddon = object({
  version: text(eksAddonVersionRule)
    .optional()
    .describe("Defaults to EKS's choice when the cluster was created or last upgraded."),
  values: anyMap().optional().describe("The add-on's configuration values, merged over ours."),
});

export const eksVariables = {
  ...commonVariables,
  ...awsVariables,
  kubernetes_version: text(eksVersionRule, minorOf).describe(
    "As `1.36`, `v1.36` or `1.36.1`; EKS chooses the patch release. Raising it upgrades the cluster.",
  ),
  service_cidr: text(eksServiceCidrRule).default(DEFAULT_EKS_SERVICE_CIDR).describe("The range of Service addresses."),
  admin_role_arns: set(text(adminArnRule))
    .default([])
    .describe("IAM roles and users that administer the cluster, besides the one that first deployed it."),
  log_retention_days: number(logRetentionRule)
    .default(90)
    .describe("How long CloudWatch keeps the control plane's logs; 0 is for ever."),
  system_nodes: systemNodes.prefault({}).describe("The managed node group that runs the add-ons and controllers."),
  root_volume_size: number(eksRootVolumeRule).default(DEFAULT_ROOT_VOLUME_GIB).describe("Each node's disk, in GiB."),
  worker_pools: workerPools({
    ...poolSettings,
    ami_version: text()
      .optional()
      .describe("Karpenter: a release of Amazon Linux 2023, as in `v20260801`. Defaults to `latest`."),
  }),
  remove_pools: removePools,
  autoscaler: autoscalerVariable("karpenter"),
  enable_lb_controller: flag().default(true).describe("Installs the AWS load balancer controller."),
  addons: addonsVariable([
    "cluster-autoscaler",
    "karpenter-crd",
    "karpenter",
    "aws-load-balancer-controller",
    ...POOL_CHARTS,
    "vcluster-platform",
  ]),
  eks_addons: object(fromKeys(EKS_ADDONS, () => eksAddon.optional()))
    .default({})
    .describe(`Changes to the add-ons that EKS manages: ${EKS_ADDONS.map((name) => `\`${name}\``).join(", ")}.`),
  ebs_csi_volumes: oneOf(["tagged", "all"])
    .optional()
    .describe(
      "The volumes that the EBS driver may use: those tagged `ebs.csi.aws.com/cluster=true`, as its own are, or all in the account. Defaults to `tagged`, but a cluster that was deployed with `all` before this variable existed keeps it.",
    ),
  auto_nodes: autoNodesVariable,
};

export type EksVariables = VariablesOf<typeof eksVariables>;

export function systemPoolOf({ system_nodes: nodes }: EksVariables, rootVolumeSizeGiB?: number): WorkerPool {
  return {
    instanceTypes: nodes.instance_types,
    minSize: nodes.min_size,
    maxSize: nodes.max_size ?? nodes.min_size,
    rootVolumeSizeGiB: nodes.root_volume_size ?? rootVolumeSizeGiB,
  };
}
