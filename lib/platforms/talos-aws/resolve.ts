import type { VariablesOf } from "../../config/types";
import { countedNodes, namesWithRole, type NodeRole, type Nodes } from "../../core/nodes";
import { withAddons } from "../../features/addons/resolve";
import { resolveAws } from "../../features/aws/resolve";
import { resolveCluster } from "../../features/cluster/resolve";
import { resolveImages } from "../../features/images/resolve";
import { resolvePools } from "../../features/pools/resolve";
import { patchedMaxPods, resolveTalos, talosNodeFields } from "../../features/talos/resolve";
import type { HealthCheck } from "../../modules/aws/rules/load-balancer";
import type { AwsNode } from "../../modules/aws/rules/nodes";
import type { AwsSpec, FixedNode, TalosClusterSpec } from "../../spec/cluster";
import type { Setting } from "../../spec/setting";
import { TALOS_ON_AWS, type nodeSettings, type TalosAwsVariables } from "./variables";

export interface Ec2Node extends AwsNode, FixedNode {
  readonly instanceType: string;
  readonly rootVolumeSizeGiB: number;
  readonly dataVolumeSizeGiB: number;
}

export interface TalosAwsSpec extends TalosClusterSpec {
  readonly aws: AwsSpec;
  readonly nodes: Nodes<Ec2Node>;
  readonly fixedWorkerCount: number;
  readonly management: TalosAwsVariables["talos_management"];
  readonly omniEndpoint?: string;
  /** The settings of the API load balancer. Under Omni there is none, and the settings keep their defaults. */
  readonly loadBalancer: { readonly internal: boolean; readonly crossZone: boolean; readonly healthCheck: HealthCheck };
}

function resolveNodes(v: Setting<TalosAwsVariables>): Setting<Nodes<Ec2Node>> {
  const { control_plane_count: controlPlanes = 3, worker_count: workers = 5 } = v.value;
  const counted: Nodes<VariablesOf<typeof nodeSettings>> = countedNodes(controlPlanes, workers);
  return v
    .at("nodes")
    .or(counted)
    .each((node) => {
      const role = node.value.role === "worker" ? "worker" : "control_plane";
      const dataVolumeSizeGiB = node.at("data_volume_size").or(v.at(`${role}_volume_size`));
      return node.resolve({
        ...node.pick("role", "availability_zone", "schedule_tag"),
        ...talosNodeFields(node),
        instanceType: node.at("instance_type").or(v.at(`${role}_instance_type`)),
        amiId: node.at("talos_ami"),
        rootVolumeSizeGiB: node.at("root_volume_size").or(v.at("root_volume_size")),
        dataVolumeSizeGiB,
        hasDataVolume: dataVolumeSizeGiB.value > 0,
      });
    });
}

export function resolveTalosAws(v: Setting<TalosAwsVariables>, stackName: string): TalosAwsSpec {
  const aws = resolveAws(v);
  const nodes = resolveNodes(v);
  const count = (role: NodeRole, shorthand: "control_plane_count" | "worker_count"): Setting<number> =>
    v.at(v.value.nodes ? "nodes" : shorthand).map(() => namesWithRole(nodes.value, role).length);
  const [controlPlaneCount, fixedWorkerCount] = [
    count("control-plane", "control_plane_count"),
    count("worker", "worker_count"),
  ];
  const scaling = resolvePools(v, {
    rootVolumeSizeGiB: v.at("root_volume_size"),
    impliedMaxPods: patchedMaxPods(v.value),
  });
  const scheduleOnControlPlanes = fixedWorkerCount.value + Object.keys(scaling.pools.value).length === 0;
  const talos = resolveTalos(v, { controlPlaneCount, scheduleOnControlPlanes });
  const cluster = v.resolve({
    ...resolveCluster(v, stackName, aws),
    ...scaling,
    ...v.pick("omni_endpoint"),
    hosting: TALOS_ON_AWS,
    aws,
    talos,
    nodes,
    fixedWorkerCount,
    controllerNodeCount: controlPlaneCount,
    images: resolveImages(talos, nodes.value, scaling.pools.value),
    management: v.at("talos_management"),
    loadBalancer: v.resolve({
      internal: v.at("nlb_internal"),
      crossZone: v.at("enable_cross_zone_load_balancing"),
      healthCheck: v.resolve({
        intervalSeconds: v.at("health_check_interval"),
        timeoutSeconds: v.at("health_check_timeout"),
        threshold: v.at("healthy_threshold"),
      }),
    }),
  });
  return withAddons(v, cluster);
}
