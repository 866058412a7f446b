import type { Vpc } from "@cdktf/provider-aws/lib/vpc";
import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { VpcEndpoints, type EndpointSite } from "./endpoints";
import { FlowLogs } from "./flow-logs";
import { regionOf } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";

/** What a VPC may have besides its subnets and routes. */
export interface VpcServices {
  /** The AWS services that get a VPC endpoint, such as `s3` or `ecr.api`. @default none */
  readonly vpcEndpoints?: readonly string[];
  /** Whether to record the VPC's traffic in CloudWatch Logs. @default false */
  readonly flowLogs?: boolean;
  /** How long CloudWatch keeps the flow logs. Zero is for ever. @default 90 */
  readonly logRetentionDays?: number;
}

/** Adds the endpoints and flow logs that `props` ask for. Returns the endpoints, which the nodes should wait for. */
export function addVpcServices(
  scope: Construct,
  props: ClusterIdentity & VpcServices,
  vpc: Vpc,
  site: Pick<EndpointSite, "subnetIds" | "routeTableIds">,
): ITerraformDependable[] {
  const { vpcEndpoints: services = [] } = props;
  const [zone = ""] = Object.keys(site.subnetIds);
  if (props.flowLogs) new FlowLogs(scope, "flow_logs", { ...props, vpc, region: regionOf(zone) });
  if (services.length === 0) return [];
  const settings = { ...props, ...site, services, vpcId: vpc.id, cidr: vpc.cidrBlock };
  return Object.values(new VpcEndpoints(scope, "endpoint", settings).endpoints);
}
