import { flag, map, number, object, oneOf, text, type VariablesOf } from "../../config/types";
import { NODE_ROLES } from "../../core/nodes";
import { given, problem, wholeNumberRule, type Problem } from "../../core/problems";
import { addonVariables } from "../../features/addons/variables";
import { awsConflicts, awsVariables } from "../../features/aws/variables";
import { commonVariables } from "../../features/cluster/variables";
import { autoscalerVariable, poolConflicts, poolSettings, poolVariables } from "../../features/pools/variables";
import {
  allowQuorumLoss,
  extensions,
  talosNodeSettings,
  talosPoolSettings,
  talosVariables,
} from "../../features/talos/variables";
import { awsWorkloadVariables, talosAwsWorkloadVariables } from "../../features/workloads/variables";
import { idRule } from "../../modules/aws/rules/ids";
import { talosInstanceTypeRule } from "../../modules/aws/rules/instance-types";
import { DEFAULT_INSTANCE_TYPES } from "../../modules/aws/rules/nodes";
import { zoneRule } from "../../modules/aws/rules/regions";
import { tagValueRule } from "../../modules/aws/rules/tags";
import { dataVolumeRule, DEFAULT_ROOT_VOLUME_GIB, rootVolumeRule } from "../../modules/aws/rules/volumes";
import { omniEndpointRule } from "../../modules/omni/rules";
import type { Hosting } from "../../spec/cluster";

export const TALOS_ON_AWS: Hosting = { system: "talos", inAws: true };

const amiId = text(idRule("ami"));

export const nodeSettings = {
  role: oneOf(NODE_ROLES).describe("The node's role, which it keeps for life."),
  instance_type: text().optional().describe("Defaults to the role's type."),
  availability_zone: text(zoneRule).optional().describe("By default each role's nodes take the zones in turn."),
  talos_ami: amiId.optional().describe("The node's own image."),
  root_volume_size: number().optional().describe("In GiB. Defaults to the cluster's `root_volume_size`."),
  data_volume_size: number(dataVolumeRule).optional().describe("In GiB, or 0 for none. Defaults to the role's size."),
  schedule_tag: text(tagValueRule)
    .optional()
    .describe(
      "The `Schedule` tag, for an instance scheduler. Defaults to that of `tags`, or else to `always-on` for a control plane and `weekday-business-hours` for a worker.",
    ),
  ...talosNodeSettings,
};

export const talosAwsVariables = {
  ...commonVariables,
  ...talosVariables,
  ...awsVariables,
  ...awsWorkloadVariables,
  ...talosAwsWorkloadVariables,
  talos_management: oneOf(["terraform", "omni", "manual"])
    .default("terraform")
    .describe("Who configures the nodes: Terraform, Omni, or you, for example with talhelper."),
  omni_endpoint: text(omniEndpointRule, (url) => url.toLowerCase().replace(/(:443)?\/?$/, ""))
    .optional()
    .describe('The address of Omni, for `talos_management = "omni"`.'),
  talos_ami: amiId.optional().describe("The image to boot. Defaults to Sidero's, or to the imported one."),
  control_plane_count: number(wholeNumberRule(1, 9))
    .optional()
    .describe("Shorthand for the nodes `cp-01` onwards. Defaults to 3."),
  worker_count: number(wholeNumberRule(0, 1000))
    .optional()
    .describe(
      "Shorthand for the fixed workers `wn-01` onwards. Defaults to 5, but must be stated once there are pools.",
    ),
  nodes: map(object(nodeSettings)).optional().describe("The fixed nodes by name, instead of the two counts."),
  control_plane_instance_type: text(talosInstanceTypeRule("control-plane"))
    .default(DEFAULT_INSTANCE_TYPES["control-plane"])
    .describe("The control planes' type."),
  worker_instance_type: text(talosInstanceTypeRule("worker"))
    .default(DEFAULT_INSTANCE_TYPES.worker)
    .describe("The fixed workers' type."),
  root_volume_size: number(rootVolumeRule(true))
    .default(DEFAULT_ROOT_VOLUME_GIB)
    .describe("Each node's system disk, in GiB."),
  control_plane_volume_size: number(dataVolumeRule)
    .default(0)
    .describe("Each control plane's data volume in GiB, or 0 for none."),
  worker_volume_size: number(dataVolumeRule)
    .default(200)
    .describe("Each fixed worker's data volume in GiB, or 0 for none."),
  allow_quorum_loss: allowQuorumLoss,
  ...poolVariables({
    ...poolSettings,
    ...talosPoolSettings,
    talos_ami: amiId.optional().describe("The pool's own image."),
    talos_extensions: extensions.optional().describe("The extensions in the pool's image, in place of the cluster's."),
  }),
  autoscaler: autoscalerVariable("cluster-autoscaler"),
  enable_ccm: flag().default(true).describe("Installs the AWS cloud controller, which the other controllers need."),
  enable_lb_controller: flag()
    .optional()
    .describe("Installs the AWS load balancer controller. On unless `enable_ccm` is off."),
  nlb_internal: flag().default(false).describe("Puts the API load balancer in the private subnets."),
  enable_cross_zone_load_balancing: flag()
    .default(true)
    .describe("Lets each zone of the load balancer use every control plane."),
  health_check_interval: number().optional().describe("Seconds between the load balancer's probes. Defaults to 10."),
  health_check_timeout: number()
    .optional()
    .describe("Seconds until a probe fails. Defaults to 5, or less than the interval."),
  healthy_threshold: number()
    .optional()
    .describe("Probes in a row that make a node healthy or unhealthy. Defaults to 2."),
  ...addonVariables(TALOS_ON_AWS),
};

export type TalosAwsVariables = VariablesOf<typeof talosAwsVariables>;

function managementConflicts(v: TalosAwsVariables): Problem[] {
  if (v.talos_management !== "omni") {
    return problem(["omni_endpoint"], v.omni_endpoint && 'has no effect; remove it, or set talos_management = "omni"');
  }
  const { cluster_endpoint_host, nlb_internal, health_check_interval, health_check_timeout, healthy_threshold } = v;
  const usesLoadBalancer = {
    allowed_admin_cidrs: v.allowed_admin_cidrs.length,
    enable_cross_zone_load_balancing: !v.enable_cross_zone_load_balancing,
    ...{ cluster_endpoint_host, nlb_internal, health_check_interval, health_check_timeout, healthy_threshold },
  };
  return [
    ...problem(["omni_endpoint"], !v.omni_endpoint && "missing; set it to the https:// address of your Omni"),
    ...Object.entries(usesLoadBalancer).flatMap(([name, isUsed]) =>
      problem([name], Boolean(isUsed) && "Omni serves the cluster's APIs, so there is no load balancer; remove this"),
    ),
  ];
}

function countConflicts(v: TalosAwsVariables): Problem[] {
  if (v.nodes) {
    return (["control_plane_count", "worker_count"] as const).flatMap((count) =>
      problem([count], v[count] !== undefined && "the counts are shorthand for nodes; keep either them or nodes"),
    );
  }
  return problem(
    ["worker_count"],
    Object.keys(v.worker_pools).length > 0 &&
      v.worker_count === undefined &&
      "must be stated once there are pools; write worker_count = 5 to keep the default fixed workers, or 0 for none",
  );
}

export function talosAwsConflicts(v: TalosAwsVariables): Problem[] {
  return [
    ...awsConflicts(v),
    ...given(["talos_management"], managementConflicts(v)),
    ...poolConflicts(v),
    ...given(["nodes"], countConflicts(v)),
  ];
}
