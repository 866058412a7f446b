import { DefaultSecurityGroup } from "@cdktf/provider-aws/lib/default-security-group";
import { Eip } from "@cdktf/provider-aws/lib/eip";
import { InternetGateway } from "@cdktf/provider-aws/lib/internet-gateway";
import { NatGateway } from "@cdktf/provider-aws/lib/nat-gateway";
import { Route } from "@cdktf/provider-aws/lib/route";
import { RouteTable } from "@cdktf/provider-aws/lib/route-table";
import { RouteTableAssociation } from "@cdktf/provider-aws/lib/route-table-association";
import { Subnet } from "@cdktf/provider-aws/lib/subnet";
import { Vpc } from "@cdktf/provider-aws/lib/vpc";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { EVERYWHERE } from "../../core/cidr";
import { fromKeys, mapValues } from "../../core/collections";
import { exported } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { ec2Tags } from "./identity";
import { rangesOf, vpcLifecycle } from "./ranges";
import { ownershipTagKey, type ClusterIdentity } from "./rules/tags";
import { addVpcServices, type VpcServices } from "./vpc-services";

/** The VPC details that the rest of a cluster needs, whether the VPC is created or already exists. */
export interface VpcLayout {
  readonly vpcId: string;
  /** The IDs of the private subnets, by zone. */
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  /** The IDs of the public subnets, by zone. The map is empty if an existing VPC lists none. */
  readonly publicSubnetIds: Readonly<Record<string, string>>;
  /** An expression for the nodes' public source ranges, as a map whose keys are known at plan time. */
  readonly egressCidrs: string;
  /** The resources that must exist before a public load balancer can be created. */
  readonly internetAccess: readonly ITerraformDependable[];
  /** The resources that must exist before a node can reach the internet. */
  readonly routing: readonly ITerraformDependable[];
}

export interface OwnVpcProps extends ClusterIdentity, VpcServices {
  readonly zones: readonly string[];
  readonly cidr: string;
  readonly singleNatGateway: boolean;
  /** Whether the subnets belong to no cluster. @default false */
  readonly isShared?: boolean;
}

/** A VPC with a public and a private subnet in each zone. */
export class OwnVpc extends Construct implements VpcLayout {
  readonly resource: Vpc;
  readonly privateSubnets: Readonly<Record<string, Subnet>>;
  readonly publicSubnets: Readonly<Record<string, Subnet>>;
  /** The NAT gateways, as one `for_each` resource keyed by zone. */
  readonly natGateways: NatGateway;
  readonly vpcId: string;
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  readonly publicSubnetIds: Readonly<Record<string, string>>;
  readonly egressCidrs: string;
  readonly internetAccess: readonly ITerraformDependable[];
  readonly routing: ITerraformDependable[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: OwnVpcProps,
  ) {
    super(scope, id);
    this.resource = new Vpc(this, "Resource", {
      cidrBlock: props.cidr,
      enableDnsHostnames: true,
      enableDnsSupport: true,
      tags: ec2Tags(props, "vpc"),
      lifecycle: vpcLifecycle(props.cidr),
    });
    this.vpcId = this.resource.id;
    // Adopting the default security group without rules removes its rules, so it allows no traffic.
    new DefaultSecurityGroup(this, "default", { vpcId: this.vpcId, tags: ec2Tags(props, "default") });
    this.publicSubnets = this.subnets("public", "kubernetes.io/role/elb");
    this.privateSubnets = this.subnets("private", "kubernetes.io/role/internal-elb");
    this.publicSubnetIds = mapValues(this.publicSubnets, (subnet) => subnet.id);
    this.privateSubnetIds = mapValues(this.privateSubnets, (subnet) => subnet.id);

    const gateway = new InternetGateway(this, "internet", { vpcId: this.vpcId, tags: ec2Tags(props, "internet") });
    this.internetAccess = [gateway];
    this.routeTable("public", this.publicSubnetIds, { gatewayId: gateway.id });

    const natZone = props.singleNatGateway ? this.singleNatZone() : undefined;
    const natZones = hcl`toset(${natZone ? [natZone] : props.zones})`;
    const tags = ec2Tags(props, `nat-${EACH_KEY}`);
    const addresses = forEach(new Eip(this, "nat_address", { domain: "vpc", tags, dependsOn: [gateway] }), natZones);
    this.natGateways = forEach(
      new NatGateway(this, "nat", {
        allocationId: hcl`${addresses}[each.key].id`,
        subnetId: hcl`${this.publicSubnetIds}[each.key]`,
        tags,
      }),
      natZones,
    );
    this.egressCidrs = exported(
      this,
      "egress",
      hcl`{ for zone, address in ${addresses} : zone => format("%s/32", address.public_ip) }`,
    );
    const routeTableIds = Object.entries(this.privateSubnetIds).map(([zone, subnetId]) => {
      const natGatewayId = hcl`${this.natGateways}[${natZone ?? zone}].id`;
      return this.routeTable(`private_${zone}`, { [zone]: subnetId }, { natGatewayId });
    });
    this.routing.push(
      ...addVpcServices(this, props, this.resource, { subnetIds: this.privateSubnetIds, routeTableIds }),
    );
  }

  private subnets(tier: "public" | "private", roleTag: string): Record<string, Subnet> {
    const { props } = this;
    const own = { [roleTag]: "1", ...(!props.isShared && { [ownershipTagKey(props.clusterName)]: "owned" }) };
    return fromKeys(
      props.zones,
      (zone) =>
        new Subnet(this, `${tier}_${zone}`, {
          vpcId: this.vpcId,
          availabilityZone: zone,
          cidrBlock: rangesOf(props.cidr, zone)[tier],
          tags: ec2Tags(props, `${tier}-${zone}`, own),
        }),
    );
  }

  /** Returns the zone that was first at creation, so the gateway stays there with its address when zones are added. */
  private singleNatZone(): string {
    const { zones } = this.props;
    const kept = new Remembered(this, "nat_zone", zones[0], [
      condition(
        hcl`contains(${zones}, self.input)`,
        `The single NAT gateway is in ${hcl`self.input`}, which is no longer listed. Put that zone back, or first deploy with a gateway in each zone.`,
      ),
    ]);
    return hcl`${kept}.input`;
  }

  private routeTable(
    name: string,
    subnetIds: Readonly<Record<string, string>>,
    target: { gatewayId: string } | { natGatewayId: string },
  ): string {
    const scope = new Construct(this, `${name}_routes`);
    const tags = ec2Tags(this.props, name.replace("_", "-"));
    const routeTableId = new RouteTable(scope, "Resource", { vpcId: this.vpcId, tags }).id;
    this.routing.push(new Route(scope, "default", { routeTableId, destinationCidrBlock: EVERYWHERE, ...target }));
    for (const [zone, subnetId] of Object.entries(subnetIds)) {
      this.routing.push(new RouteTableAssociation(scope, zone, { routeTableId, subnetId }));
    }
    return routeTableId;
  }
}
