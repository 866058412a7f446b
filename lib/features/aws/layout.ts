import { GATEWAY_SERVICES } from "../../modules/aws/rules/endpoints";
import type { AwsSpec, ClusterSpec } from "../../spec/cluster";
import type { Billed } from "../../spec/layout";
import { eventQueueOf } from "./event-queues";

export function natGatewayZones({ existingVpc, singleNatGateway, availabilityZones }: AwsSpec): readonly string[] {
  return existingVpc ? [] : availabilityZones.slice(0, singleNatGateway ? 1 : undefined);
}

/** Lists the billable network resources of a cluster in AWS. `loadBalancer` is its load balancer's scheme, if any. */
export function billedNetwork(aws: AwsSpec, loadBalancer: "public" | "internal" | undefined): Billed[] {
  const gateways = natGatewayZones(aws).length;
  return [
    ["Network load balancers, and their traffic", loadBalancer ? 1 : 0, "", "loadBalancer"],
    [
      "Public IPv4 addresses of load balancers",
      loadBalancer === "public" ? aws.availabilityZones.length : 0,
      "",
      "publicIpv4",
    ],
    ["NAT gateways, and their traffic", gateways, "", "natGateway"],
    ["Elastic IP addresses", gateways, "", "publicIpv4"],
  ];
}

/** Lists what the account's settings add to the bill on any platform. Karpenter has a queue of its own. */
export function billedForAccount(spec: ClusterSpec): Billed[] {
  const { aws, autoscaler, hosting, pools } = spec;
  if (!aws) return [];
  const hasVpc = hosting.inAws || Object.keys(pools).length > 0;
  const interfaces = (aws.vpcEndpoints ?? []).filter((service) => hasVpc && !GATEWAY_SERVICES.includes(service));
  return [
    [
      "Interface endpoints in each zone, and their traffic",
      interfaces.length * aws.availabilityZones.length,
      "",
      "vpcEndpoint",
    ],
    ["CloudWatch log groups, by size", Number(hosting.system === "eks") + Number(hasVpc && Boolean(aws.flowLogs))],
    ["SQS queues, by request", (eventQueueOf(spec) ? 2 : 0) + Number(autoscaler === "karpenter")],
  ];
}
