import { DataAwsVpcEndpointService } from "@cdktf/provider-aws/lib/data-aws-vpc-endpoint-service";
import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { VpcEndpoint, type VpcEndpointConfig } from "@cdktf/provider-aws/lib/vpc-endpoint";
import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { fromKeys, sortedUnique } from "../../core/collections";
import { hcl } from "../../terraform/expressions";
import { condition } from "../../terraform/meta-arguments";
import { ec2Tags } from "./identity";
import { GATEWAY_SERVICES } from "./rules/endpoints";
import { resourceName } from "./rules/ids";
import type { ClusterIdentity } from "./rules/tags";

/** The parts of a VPC that its endpoints attach to. */
export interface EndpointSite {
  readonly vpcId: string;
  readonly cidr: string;
  /** The IDs of the nodes' subnets, by zone. */
  readonly subnetIds: Readonly<Record<string, string>>;
  /** The route tables of those subnets. */
  readonly routeTableIds: readonly string[];
}

export interface VpcEndpointsProps extends ClusterIdentity, EndpointSite {
  readonly services: readonly string[];
}

/** Keeps the nodes' traffic to AWS's services inside a VPC. S3 and DynamoDB get gateways, and the others interfaces. */
export class VpcEndpoints extends Construct {
  /** The endpoints, by service. */
  readonly endpoints: Readonly<Record<string, VpcEndpoint>>;
  private admission?: VpcSecurityGroupIngressRule;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: VpcEndpointsProps,
  ) {
    super(scope, id);
    this.endpoints = fromKeys(sortedUnique(props.services), (service) => {
      const own = new Construct(this, service.replaceAll(".", "_"));
      const tags = ec2Tags(props, service);
      const type = GATEWAY_SERVICES.includes(service) ? "Gateway" : "Interface";
      // The lookup fails the plan for a service that the region lacks.
      const found = new DataAwsVpcEndpointService(own, "service", { service, serviceType: type });
      return new VpcEndpoint(own, "Resource", {
        vpcId: props.vpcId,
        serviceName: found.serviceName,
        vpcEndpointType: type,
        ...(type === "Gateway" ? { routeTableIds: [...props.routeTableIds] } : this.interfaces(service, found)),
        tags,
      });
    });
  }

  /** Some services are not offered in every zone. A node in another zone reaches them through one that has them. */
  private interfaces(service: string, found: DataAwsVpcEndpointService): Partial<VpcEndpointConfig> {
    const subnets = hcl`[for zone, id in ${this.props.subnetIds} : id if contains(${found}.availability_zones, zone)]`;
    const isOffered = condition(
      hcl`length(${subnets}) > 0`,
      `None of the VPC's zones has an endpoint for ${service}. Take it out of vpc_endpoints, or add one of ${hcl`join(", ", ${found}.availability_zones)`}.`,
    );
    return {
      subnetIds: Token.asList(subnets),
      // Private DNS sends the nodes here at once, so the endpoint waits until its group admits them.
      securityGroupIds: [(this.admission ??= this.admitVpc()).securityGroupId],
      privateDnsEnabled: true,
      lifecycle: { precondition: [isOffered] },
    };
  }

  private admitVpc(): VpcSecurityGroupIngressRule {
    const { props } = this;
    const group = new SecurityGroup(this, "Resource", {
      name: resourceName(props.clusterName, "vpc-endpoints", 255),
      description: "Interface endpoints of AWS services",
      vpcId: props.vpcId,
      tags: ec2Tags(props, "vpc-endpoints"),
    });
    return new VpcSecurityGroupIngressRule(this, "https_from_vpc", {
      securityGroupId: group.id,
      description: "HTTPS from the VPC",
      ipProtocol: "tcp",
      fromPort: 443,
      toPort: 443,
      cidrIpv4: props.cidr,
    });
  }
}
