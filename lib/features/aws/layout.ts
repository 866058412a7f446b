import type { AwsSpec, ClusterSpec } from "../../spec/cluster";
import type { Billed } from "../../spec/layout";

export function natGatewayZones({ existingVpc, singleNatGateway, availabilityZones }: AwsSpec): readonly string[] {
  return existingVpc ? [] : availabilityZones.slice(0, singleNatGateway ? 1 : undefined);
}

/** Lists the billable network resources of a cluster in AWS. `loadBalancer` is its load balancer's scheme, if any. */
export function billedNetwork(aws: AwsSpec, loadBalancer: "public" | "internal" | undefined): Billed[] {
  const gateways = natGatewayZones(aws).length;
  return [
    ["Network load balancers, and their traffic", loadBalancer ? 1 : 0],
    ["Public IPv4 addresses of load balancers", loadBalancer === "public" ? aws.availabilityZones.length : 0],
    ["NAT gateways, and their traffic", gateways],
    ["Elastic IP addresses", gateways],
  ];
}

/** Counts the billable SQS queues. Karpenter has a queue of its own, besides the cluster's event queues. */
export function billedQueues({ autoscaler }: ClusterSpec, eventQueues: number): Billed {
  return ["SQS queues, by request", eventQueues + Number(autoscaler === "karpenter")];
}
