import type { HealthCheck } from "../../../core/aws/health-checks";
import { idRule } from "../../../core/aws/ids";
import { talosInstanceTypeRule } from "../../../core/aws/instance-types";
import { DEFAULT_INSTANCE_TYPES, type AwsNode } from "../../../core/aws/nodes";
import { zoneRule } from "../../../core/aws/regions";
import { dataVolumeRule, DEFAULT_ROOT_VOLUME_GIB, rootVolumeRule } from "../../../core/aws/volumes";
import { mapValues } from "../../../core/collections";
import { countedNodes, namesWithRole, NODE_ROLES, type Nodes } from "../../../core/nodes";
import type { KarpenterPool } from "../../../core/karpenter";
import { omniEndpointRule } from "../../../core/omni/rules";
import type { WorkerPool } from "../../../core/pools";
import { wholeNumberRule } from "../../../core/problems";
import type { VariablesOf } from "../../platform";
import { flag, map, number, object, oneOf, text } from "../../types";
import { awsVariables } from "../../variables/aws";
import { addonsVariable, commonVariables } from "../../variables/common";
import {
  autoscalerVariable,
  groupPools,
  karpenterPools,
  poolSettings,
  removePools,
  workerPools,
} from "../../variables/pools";
import { POOL_CHARTS } from "../../variables/scaling-checks";
import { allowQuorumLoss, extensions, talosVariables } from "../../variables/talos";

const amiId = text(idRule("ami"));

const nodeSettings = {
  role: oneOf(NODE_ROLES).describe("The node's role, which it keeps for life."),
  instance_type: text().optional().describe("Defaults to the role's type."),
  availability_zone: text(zoneRule).optional().describe("By default each role's nodes take the zones in turn."),
  talos_ami: amiId.optional().describe("The node's own image."),
  root_volume_size: number().optional().describe("In GiB. Defaults to the cluster's `root_volume_size`."),
  data_volume_size: number(dataVolumeRule).optional().describe("In GiB, or 0 for none. Defaults to the role's size."),
};

export const talosAwsVariables = {
  ...commonVariables,
  ...talosVariables,
  ...awsVariables,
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
  worker_pools: workerPools({
    ...poolSettings,
    talos_ami: amiId.optional().describe("The pool's own image."),
    talos_extensions: extensions.optional().describe("The extensions in the pool's image, in place of the cluster's."),
  }),
  remove_pools: removePools,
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
  addons: addonsVariable([
    "cilium",
    "aws-cloud-controller-manager",
    "cluster-autoscaler",
    "karpenter-crd",
    "karpenter",
    "aws-load-balancer-controller",
    "aws-node-termination-handler",
    ...POOL_CHARTS,
  ]),
};

export type TalosAwsVariables = VariablesOf<typeof talosAwsVariables>;

export interface FixedNode extends AwsNode {
  readonly instanceType: string;
  readonly rootVolumeSizeGiB: number;
  readonly dataVolumeSizeGiB: number;
}

/** The nodes as declared, whether by `nodes` or by the counts. */
export function declaredNodes(v: TalosAwsVariables): Nodes<VariablesOf<typeof nodeSettings>> {
  return v.nodes ?? countedNodes(v.control_plane_count ?? 3, v.worker_count ?? 5);
}

export function fixedNodesOf(v: TalosAwsVariables): Nodes<FixedNode> {
  return mapValues(declaredNodes(v), (node) => {
    const worker = node.role === "worker";
    return {
      role: node.role,
      instanceType: node.instance_type ?? (worker ? v.worker_instance_type : v.control_plane_instance_type),
      availabilityZone: node.availability_zone,
      amiId: node.talos_ami,
      rootVolumeSizeGiB: node.root_volume_size ?? v.root_volume_size,
      dataVolumeSizeGiB: node.data_volume_size ?? (worker ? v.worker_volume_size : v.control_plane_volume_size),
    };
  });
}

export function hasFixedWorkers(v: TalosAwsVariables): boolean {
  return namesWithRole(declaredNodes(v), "worker").length > 0;
}

/** Workloads then run on the control planes. */
export function hasNoWorkers(v: TalosAwsVariables): boolean {
  return !hasFixedWorkers(v) && Object.keys(v.worker_pools).length === 0;
}

/** The pools that are Auto Scaling groups. */
export function poolsOf(v: TalosAwsVariables): Record<string, WorkerPool> {
  return groupPools(v, v.root_volume_size);
}

export function karpenterPoolsOf(v: TalosAwsVariables): Record<string, KarpenterPool> {
  return karpenterPools(v, v.root_volume_size);
}

export function healthCheckOf(v: TalosAwsVariables): HealthCheck {
  return {
    intervalSeconds: v.health_check_interval,
    timeoutSeconds: v.health_check_timeout,
    threshold: v.healthy_threshold,
  };
}

export function hasLoadBalancerController(v: TalosAwsVariables): boolean {
  return v.enable_lb_controller ?? v.enable_ccm;
}

/** Whether Cluster Autoscaler is needed. For pools of fixed size it is not. */
export function hasAutoscaler(v: TalosAwsVariables): boolean {
  return Object.values(groupPools(v)).some((pool) => pool.minSize !== pool.maxSize);
}
