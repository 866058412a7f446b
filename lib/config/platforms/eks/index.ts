import {
  eksAdminRangesRule,
  eksInstanceTypeRule,
  eksRootVolumeRule,
  eksZonesRule,
  managedGroupProblems,
  SYSTEM_POOL,
} from "../../../core/aws/eks";
import { groupTagCountRule, managedGroupTags } from "../../../core/aws/groups";
import { addressesPerZone, DEFAULT_VPC_CIDR } from "../../../core/aws/subnets";
import { overlaps } from "../../../core/cidr";
import { karpenterPoolProblems } from "../../../core/karpenter";
import { problem, warning } from "../../../core/problems";
import { asVariables, type Check } from "../../parse";
import type { Platform } from "../../platform";
import { autoNodesChecks, autoNodesClaims } from "../../variables/auto-nodes-checks";
import { awsAccess, awsChecks, awsClaim } from "../../variables/aws";
import { commonChecks, releaseProblems, unusedAddonProblems } from "../../variables/common";
import { autoscalerChecks, eachPool, poolZoneProblems } from "../../variables/pool-checks";
import { groupPools, karpenterPools } from "../../variables/pools";
import { scalingChecks } from "../../variables/scaling-checks";
import { eksVariables, systemPoolOf, type EksVariables } from "./variables";

/** One large node keeps about this many addresses ready for its pods. */
const FEW_ADDRESSES = 250;

const networkChecks: Check<EksVariables>[] = [
  (v) => problem(["availability_zones"], eksZonesRule(v.availability_zones)),
  (v) => problem(["allowed_admin_cidrs"], eksAdminRangesRule(v.allowed_admin_cidrs)),
  ({ existing_vpc, vpc_cidr = DEFAULT_VPC_CIDR, service_cidr }) =>
    problem(
      ["service_cidr"],
      !existing_vpc &&
        overlaps(service_cidr, vpc_cidr) &&
        `${service_cidr} overlaps vpc_cidr (${vpc_cidr}); change one of the two`,
    ),
  ({ vpc_cidr = DEFAULT_VPC_CIDR }) =>
    warning(
      ["vpc_cidr"],
      addressesPerZone(vpc_cidr) < FEW_ADDRESSES &&
        `on EKS each pod takes an address, and a zone has ${addressesPerZone(vpc_cidr)}; widen it before the first deploy`,
    ),
  (v) =>
    problem(
      ["existing_vpc", "egress_cidrs"],
      v.existing_vpc?.egress_cidrs && "nodes reach EKS inside the VPC, so nothing uses this; remove it",
    ),
];

const nodeChecks: Check<EksVariables>[] = [
  (v) => asVariables(["system_nodes"], managedGroupProblems(SYSTEM_POOL, systemPoolOf(v))),
  (v) =>
    warning(
      ["system_nodes", "min_size"],
      v.system_nodes.min_size === 1 && "DNS and the autoscaler stop while the one node is down; use 2 or more",
    ),
  (v) =>
    problem(
      ["worker_pools", SYSTEM_POOL],
      SYSTEM_POOL in v.worker_pools && "system_nodes has this name; call the pool something else",
    ),
  (v) =>
    eachPool(groupPools(v), (pool, name) => [
      ...(name === SYSTEM_POOL ? [] : managedGroupProblems(name, pool)),
      ...problem([], groupTagCountRule(managedGroupTags(v.cluster_name, name, pool))),
    ]),
  (v) =>
    eachPool(karpenterPools(v), (pool, name) => [
      ...karpenterPoolProblems(name, pool, eksInstanceTypeRule),
      ...problem(
        ["rootVolumeSizeGiB"],
        pool.rootVolumeSizeGiB !== undefined && eksRootVolumeRule(pool.rootVolumeSizeGiB),
      ),
    ]),
  poolZoneProblems,
  (v) => [
    ...(v.remove_nodes.length > 0 ? [] : releaseProblems(v, [SYSTEM_POOL])),
    ...problem(["remove_nodes"], v.remove_nodes.length > 0 && "EKS has no fixed nodes to remove; empty the list"),
  ],
  (v) =>
    unusedAddonProblems(v.addons, {
      "cluster-autoscaler": v.autoscaler === "karpenter" && 'autoscaler is "karpenter"',
      "aws-load-balancer-controller": !v.enable_lb_controller && "enable_lb_controller is off",
    }),
];

/** `platform = "eks"`. */
export const eks: Platform<typeof eksVariables> = {
  variables: eksVariables,
  checks: [
    ...commonChecks,
    ...awsChecks,
    ...autoscalerChecks,
    ...scalingChecks("eks"),
    ...networkChecks,
    ...nodeChecks,
    ...autoNodesChecks,
  ],
  awsAccess,
  claims: (v) => [
    awsClaim(v, "cluster_name", `the AWS names that begin with ${v.cluster_name.toLowerCase()}`),
    ...[SYSTEM_POOL, ...Object.keys(groupPools(v))].map((pool) =>
      awsClaim(v, "worker_pools", `the group ${v.cluster_name}-${pool} in ${v.region}`),
    ),
    ...autoNodesClaims(v),
  ],
};
