import { metadataTagKeyRule } from "../../../core/aws/metadata-tags";
import { EVERYWHERE } from "../../../core/cidr";
import { isExampleHost } from "../../../core/names";
import { NODE_ROLES } from "../../../core/nodes";
import { CONTROL_PLANES, omniPatchRule } from "../../../core/omni/rules";
import { problem, under, warning } from "../../../core/problems";
import { nodePortProblems } from "../../../core/talos/node-ports";
import type { Check } from "../../parse";
import { poolAddonNeeds } from "../../variables/pools";
import { patchProblems } from "../../variables/talos";
import { declaredNodes, fixedNodesOf, type TalosAwsVariables } from "./variables";

/** What each value of `talos_management` cannot honour. */

type Variables = TalosAwsVariables;

/** Omni's machine set for the workers that are in no pool. */
export const FIXED_WORKERS = "fixed-workers";

/** Whether each setting of the API load balancer is in use. */
const LOAD_BALANCER_SETTINGS: Readonly<Partial<Record<keyof Variables, (v: Variables) => unknown>>> = {
  allowed_admin_cidrs: (v) => v.allowed_admin_cidrs.length,
  cluster_endpoint_host: (v) => v.cluster_endpoint_host,
  nlb_internal: (v) => v.nlb_internal,
  enable_cross_zone_load_balancing: (v) => !v.enable_cross_zone_load_balancing,
  health_check_interval: (v) => v.health_check_interval,
  health_check_timeout: (v) => v.health_check_timeout,
  healthy_threshold: (v) => v.healthy_threshold,
};

const refuseKarpenter =
  (why: string): Check<Variables> =>
  (v) =>
    problem(["autoscaler"], v.autoscaler === "karpenter" && `${why}; use "cluster-autoscaler"`);

const omniChecks: Check<Variables>[] = [
  ({ omni_endpoint: endpoint }) =>
    endpoint
      ? warning(
          ["omni_endpoint"],
          isExampleHost(new URL(endpoint).hostname) && "this is an example name; use your Omni's",
        )
      : problem(["omni_endpoint"], "missing; set it to the https:// address of your Omni"),
  refuseKarpenter("Omni needs instance tags in the metadata service, and EC2 then rejects Karpenter's tag keys"),
  ...Object.entries(LOAD_BALANCER_SETTINGS).map(
    ([name, isUsed]): Check<Variables> =>
      (v) =>
        problem(
          [name],
          Boolean(isUsed(v)) && "Omni serves the cluster's APIs, so there is no load balancer; remove this",
        ),
  ),
  ({ tags }) => Object.keys(tags).flatMap((key) => problem(["tags", key], metadataTagKeyRule(key))),
  (v) => patchProblems(v, omniPatchRule),
  ({ worker_pools: pools }) =>
    [CONTROL_PLANES, FIXED_WORKERS].flatMap((name) =>
      problem(["worker_pools", name], name in pools && "fixed nodes have this name in Omni; choose another"),
    ),
  (v) =>
    NODE_ROLES.flatMap((role) => {
      const nodes = Object.entries(fixedNodesOf(v)).filter(([, node]) => node.role === role);
      const without = nodes.filter(([, node]) => node.dataVolumeSizeGiB === 0).map(([name]) => name);
      return warning(
        ["nodes"],
        without.length > 0 &&
          without.length < nodes.length &&
          `in Omni a role's nodes share their patches, so Talos will look in vain for a data volume on ${without.join(", ")}; give all of them one, or none`,
      );
    }),
];

const NO_ADDONS = 'talos_management = "manual" installs no add-on';

const manualChecks: Check<Variables>[] = [
  refuseKarpenter(`Karpenter's pools are objects in the cluster, and ${NO_ADDONS}`),
  ({ addons }) =>
    Object.entries(addons).flatMap(([name, overrides]) =>
      problem(["addons", name], overrides && overrides.enabled !== false && `${NO_ADDONS}; remove these settings`),
    ),
  (v) =>
    Object.entries(v.worker_pools).flatMap(([name, pool]) => {
      const needs = poolAddonNeeds({ autoscaler: v.autoscaler, worker_pools: { [name]: pool } }, "talos");
      return under(
        ["worker_pools", name],
        [
          ...problem(["scale_up_at"], needs.headroom && `it needs placeholder pods, and ${NO_ADDONS}; remove this`),
          ...warning(["spot"], needs.spotHandler && `${NO_ADDONS}; install aws-node-termination-handler yourself`),
          ...warning(["instance_types"], needs.devicePlugin && `${NO_ADDONS}; install nvidia-device-plugin yourself`),
        ],
      );
    }),
  (v) => under([v.nodes ? "nodes" : "worker_count"], nodePortProblems(declaredNodes(v))),
  (v) =>
    problem(
      ["allowed_admin_cidrs"],
      v.allowed_admin_cidrs.includes(EVERYWHERE) &&
        !v.nlb_internal &&
        `a node in maintenance mode obeys anyone, so ${EVERYWHERE} would give it and its AWS role away; list your own addresses`,
    ),
];

/** Runs `checks` only for these values of `talos_management`. */
export function managedBy(
  modes: readonly Variables["talos_management"][],
  checks: Check<Variables>[],
): Check<Variables>[] {
  return checks.map((check) => (v) => (modes.includes(v.talos_management) ? check(v) : []));
}

export const managementChecks: Check<Variables>[] = [
  ...managedBy(["omni"], omniChecks),
  ...managedBy(["manual"], manualChecks),
  ...managedBy(
    ["terraform", "manual"],
    [
      (v) =>
        problem(["omni_endpoint"], v.omni_endpoint && 'has no effect; remove it, or set talos_management = "omni"'),
    ],
  ),
];
