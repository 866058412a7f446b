import { sortedUnique, sum } from "../../core/collections";
import { KUBERNETES_API_PORT } from "../../core/kubernetes";
import { billedNetwork, natGatewayZones } from "../../features/aws/layout";
import { placePools } from "../../features/pools/layout";
import { loadBalancerName } from "../../modules/aws/rules/ids";
import { placeNodes } from "../../modules/aws/rules/nodes";
import { TALOS_API_PORT, WORKER_TALOS_API_PORT } from "../../modules/talos/ports";
import type { Billed, Layout } from "../../spec/layout";
import type { Ec2Node, TalosAwsSpec } from "./resolve";

function entrance(spec: TalosAwsSpec): Layout["entrance"] {
  const { identity, talos, management, omniEndpoint, loadBalancer, fixedWorkerCount } = spec;
  if (omniEndpoint) return ["Kubernetes API", `Omni at ${new URL(omniEndpoint).host}`];
  const further = management === "manual" ? ["one for each node"] : fixedWorkerCount > 0 ? [WORKER_TALOS_API_PORT] : [];
  return [
    `${loadBalancer.internal ? "Internal" : "Public"} load balancer`,
    talos.clusterEndpointHost ?? loadBalancerName(identity.clusterName, "api"),
    `ports ${[KUBERNETES_API_PORT, TALOS_API_PORT, ...further].join(", ")}`,
  ];
}

export function talosAwsLayout(spec: TalosAwsSpec): Layout {
  const { aws, management, loadBalancer } = spec;
  const zones = placeNodes(spec.nodes, aws.availabilityZones);
  const nodes = Object.values(spec.nodes);
  const kindOf = ({ instanceType, role }: Ec2Node): string => `EC2: \`${instanceType}\` ${role} nodes`;
  const instances = sortedUnique(nodes.map(kindOf)).map((kind): Billed => {
    const alike = nodes.filter((node) => kindOf(node) === kind);
    return [kind, alike.length, "", alike[0]];
  });
  return {
    entrance: entrance(spec),
    nodes: Object.entries(spec.nodes).map(([name, { role, instanceType }]) => ({
      name,
      role,
      place: zones[name] ?? "",
      size: instanceType,
    })),
    pools: [...placePools(spec.groups, "Auto Scaling group", aws), ...placePools(spec.nodePools, "Karpenter", aws)],
    zones: aws.availabilityZones,
    natGatewayZones: natGatewayZones(aws),
    billed: [
      ...instances,
      ["EBS gp3: fixed nodes' system disks", sum(nodes.map((node) => node.rootVolumeSizeGiB)), "GiB", "gp3"],
      ["EBS gp3: data volumes", sum(nodes.map((node) => node.dataVolumeSizeGiB)), "GiB", "gp3"],
      ...billedNetwork(aws, management === "omni" ? undefined : loadBalancer.internal ? "internal" : "public"),
    ],
  };
}
