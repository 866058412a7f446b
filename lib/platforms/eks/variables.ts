import { flag, helmValues, list, number, object, oneOf, set, text, type VariablesOf } from "../../config/types";
import { fromKeys } from "../../core/collections";
import { problem, warning, type Problem } from "../../core/problems";
import { eksVersionRule, minorOf } from "../../core/versions";
import { addonVariables } from "../../features/addons/variables";
import { autoNodesVariable } from "../../features/auto-nodes/variables";
import { awsConflicts, awsVariables } from "../../features/aws/variables";
import { commonVariables } from "../../features/cluster/variables";
import { autoscalerVariable, poolConflicts, poolSettings, poolVariables } from "../../features/pools/variables";
import { awsWorkloadVariables, eksWorkloadVariables } from "../../features/workloads/variables";
import {
  adminArnRule,
  DEFAULT_EKS_SERVICE_CIDR,
  EKS_ADDONS,
  eksAddonVersionRule,
  eksRootVolumeRule,
  eksServiceCidrRule,
  SYSTEM_POOL,
} from "../../modules/aws/eks/rules";
import { DEFAULT_LOG_RETENTION_DAYS, logRetentionRule } from "../../modules/aws/rules/logs";
import { DEFAULT_ROOT_VOLUME_GIB } from "../../modules/aws/rules/volumes";
import type { Hosting } from "../../spec/cluster";

export const EKS: Hosting = { system: "eks", inAws: true };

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
  values: helmValues()
    .optional()
    .describe("The add-on's configuration values, as a map or YAML text, merged over ours."),
});

export const eksVariables = {
  ...commonVariables,
  ...awsVariables,
  ...awsWorkloadVariables,
  ...eksWorkloadVariables,
  kubernetes_version: text(eksVersionRule, minorOf).describe(
    "As `1.36`, `v1.36` or `1.36.1`; EKS chooses the patch release. Raising it upgrades the cluster.",
  ),
  service_cidr: text(eksServiceCidrRule).default(DEFAULT_EKS_SERVICE_CIDR).describe("The range of Service addresses."),
  admin_role_arns: set(text(adminArnRule))
    .default([])
    .describe("IAM roles and users that administer the cluster, besides the one that first deployed it."),
  log_retention_days: number(logRetentionRule)
    .default(DEFAULT_LOG_RETENTION_DAYS)
    .describe("How long CloudWatch keeps the control plane's logs and the flow logs; 0 is for ever."),
  system_nodes: systemNodes.prefault({}).describe("The managed node group that runs the add-ons and controllers."),
  root_volume_size: number(eksRootVolumeRule).default(DEFAULT_ROOT_VOLUME_GIB).describe("Each node's disk, in GiB."),
  ...poolVariables({
    ...poolSettings,
    ami_version: text()
      .optional()
      .describe("Karpenter: a release of Amazon Linux 2023, as in `v20260801`. Defaults to `latest`."),
  }),
  autoscaler: autoscalerVariable("karpenter"),
  enable_lb_controller: flag().default(true).describe("Installs the AWS load balancer controller."),
  ...addonVariables(EKS),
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

export function eksConflicts(v: EksVariables): Problem[] {
  return [
    ...awsConflicts(v),
    ...poolConflicts(v),
    ...problem(
      ["worker_pools", SYSTEM_POOL],
      SYSTEM_POOL in v.worker_pools && "system_nodes has this name; call the pool something else",
    ),
    ...(["enable_storage", "enable_ecr"] as const).flatMap((name) =>
      warning([name], v[name] === false && "every EKS cluster has this, so it stays on; remove the setting"),
    ),
    ...problem(["remove_nodes"], v.remove_nodes.length > 0 && "EKS has no fixed nodes to remove; empty the list"),
    ...problem(
      ["existing_vpc", "egress_cidrs"],
      v.existing_vpc?.egress_cidrs && "nodes reach EKS inside the VPC, so nothing uses this; remove it",
    ),
  ];
}
