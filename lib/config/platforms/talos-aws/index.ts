import { adminRangeCountRule } from "../../../core/aws/access";
import { healthCheckProblems } from "../../../core/aws/health-checks";
import { addressesPerZone, DEFAULT_VPC_CIDR } from "../../../core/aws/subnets";
import { namesWithRole } from "../../../core/nodes";
import { problem, warning } from "../../../core/problems";
import { asVariables, type Check } from "../../parse";
import type { Platform } from "../../platform";
import { awsAccess, awsChecks, awsClaim } from "../../variables/aws";
import { commonChecks, unusedAddonProblems } from "../../variables/common";
import { autoscalerChecks } from "../../variables/pool-checks";
import { scalingChecks } from "../../variables/scaling-checks";
import { clusterRangeProblems, podRangeSizeProblems, talosChecks } from "../../variables/talos";
import { managedBy, managementChecks } from "./management-checks";
import { nodeChecks } from "./node-checks";
import {
  declaredNodes,
  hasAutoscaler,
  hasLoadBalancerController,
  healthCheckOf,
  talosAwsVariables,
  type TalosAwsVariables,
} from "./variables";

function mostNodes(v: TalosAwsVariables): number {
  return Object.values(v.worker_pools).reduce(
    (sum, pool) => sum + (pool.max_size ?? 0),
    Object.keys(declaredNodes(v)).length,
  );
}

const HEALTH_CHECK_VARIABLES = {
  intervalSeconds: "health_check_interval",
  timeoutSeconds: "health_check_timeout",
  threshold: "healthy_threshold",
};

const networkChecks: Check<TalosAwsVariables>[] = [
  (v) => (v.existing_vpc ? [] : clusterRangeProblems(v, v.vpc_cidr ?? DEFAULT_VPC_CIDR, "vpc_cidr")),
  (v) => podRangeSizeProblems(v, mostNodes(v)),
  (v) => {
    const room = addressesPerZone(v.vpc_cidr ?? DEFAULT_VPC_CIDR) * v.availability_zones.length;
    const message = `the private subnets hold ${room} nodes, and the cluster can reach ${mostNodes(v)}; widen it, or have fewer nodes`;
    return problem(["vpc_cidr"], !v.existing_vpc && mostNodes(v) > room && message);
  },
];

/** Under Omni no range is admitted, and none is needed. */
const unlessAboutOmniAccess =
  (check: Check<TalosAwsVariables>): Check<TalosAwsVariables> =>
  (v) =>
    check(v).filter(({ path }) => path[0] !== "allowed_admin_cidrs" || v.talos_management !== "omni");

const loadBalancerChecks: Check<TalosAwsVariables>[] = [
  (v) =>
    problem(["allowed_admin_cidrs"], adminRangeCountRule(v.allowed_admin_cidrs.length, v.availability_zones.length)),
  (v) =>
    problem(
      ["existing_vpc", "public_subnet_ids"],
      v.existing_vpc?.public_subnet_ids.length === 0 &&
        !v.nlb_internal &&
        "a public load balancer needs public subnets; list them, or set nlb_internal = true",
    ),
  (v) =>
    warning(
      ["nlb_internal"],
      v.nlb_internal &&
        !v.existing_vpc &&
        v.talos_management === "terraform" &&
        "Terraform must reach the load balancer, and nothing is connected to a new VPC; before the first deploy, apply with -target=terraform_data.network_ready and connect the VPC to your network",
    ),
  (v) => asVariables([], healthCheckProblems(healthCheckOf(v)), HEALTH_CHECK_VARIABLES),
  (v) =>
    warning(
      ["enable_cross_zone_load_balancing"],
      !v.enable_cross_zone_load_balancing &&
        namesWithRole(declaredNodes(v), "control-plane").length < v.availability_zones.length &&
        "a zone with no control plane cannot answer; turn this on, or have a control plane in each zone",
    ),
];

const controllerChecks: Check<TalosAwsVariables>[] = [
  (v) =>
    problem(
      ["enable_ccm"],
      !v.enable_ccm &&
        (hasAutoscaler(v) || v.autoscaler === "karpenter") &&
        "without the cloud controller the autoscaler recognises no node, and terminates each after 15 minutes; turn it on",
    ),
  (v) =>
    problem(
      ["enable_lb_controller"],
      v.enable_lb_controller &&
        !v.enable_ccm &&
        "it finds nodes by the ids that the cloud controller sets; turn this off, or enable_ccm on",
    ),
  (v) =>
    unusedAddonProblems(v.addons, {
      cilium: v.cni !== "cilium" && `cni is "${v.cni}"`,
      "aws-cloud-controller-manager": !v.enable_ccm && "enable_ccm is off",
      "cluster-autoscaler":
        v.autoscaler === "karpenter" ? 'autoscaler is "karpenter"' : !hasAutoscaler(v) && "no pool can grow",
      "aws-load-balancer-controller": !hasLoadBalancerController(v) && "enable_lb_controller is off",
    }),
  (v) =>
    warning(
      ["existing_vpc"],
      v.existing_vpc &&
        v.autoscaler === "karpenter" &&
        "Karpenter cannot choose how its nodes are named; if the VPC has a DHCP domain of its own, set the private subnets' hostname type to resource name",
    ),
];

/** `platform = "aws"`: Talos on EC2. */
export const talosAws: Platform<typeof talosAwsVariables> = {
  variables: talosAwsVariables,
  checks: [
    ...commonChecks,
    ...talosChecks,
    ...awsChecks.map(unlessAboutOmniAccess),
    ...managementChecks,
    ...autoscalerChecks,
    ...scalingChecks("talos"),
    ...nodeChecks,
    ...networkChecks,
    ...managedBy(["terraform", "manual"], loadBalancerChecks),
    ...controllerChecks,
  ],
  awsAccess,
  claims: (v) => [
    // IAM is global, and blind to case.
    awsClaim(v, "cluster_name", `the AWS names that begin with ${v.cluster_name.toLowerCase()}`),
    awsClaim(v, "environment", `the queue ${v.environment}-events in ${v.region}`),
    ...Object.keys(v.worker_pools).map((pool) =>
      awsClaim(v, "worker_pools", `the group ${v.cluster_name}-${pool} in ${v.region}`),
    ),
    ...(v.omni_endpoint
      ? [{ variable: "cluster_name", what: `the cluster ${v.cluster_name} in ${v.omni_endpoint}` }]
      : []),
  ],
};
