import { DefaultSecurityGroup } from "@cdktf/provider-aws/lib/default-security-group";
import { InternetGateway } from "@cdktf/provider-aws/lib/internet-gateway";
import { Route } from "@cdktf/provider-aws/lib/route";
import { RouteTable } from "@cdktf/provider-aws/lib/route-table";
import { RouteTableAssociation } from "@cdktf/provider-aws/lib/route-table-association";
import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { Subnet } from "@cdktf/provider-aws/lib/subnet";
import { Vpc } from "@cdktf/provider-aws/lib/vpc";
import { VpcSecurityGroupEgressRule } from "@cdktf/provider-aws/lib/vpc-security-group-egress-rule";
import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { siteRangeCountRule } from "../../core/aws/burst";
import { resourceName } from "../../core/aws/ids";
import { DEFAULT_VPC_CIDR, zoneRanges } from "../../core/aws/subnets";
import { cidrRule, EVERYWHERE } from "../../core/cidr";
import { fromKeys, sortedUnique } from "../../core/collections";
import { byRole, type ByRole } from "../../core/nodes";
import { problem } from "../../core/problems";
import { KUBESPAN_PORT } from "../../core/talos/kubespan";
import { checkProps } from "../../terraform/props";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { ec2Tags } from "./identity";
import { vpcFor, vpcProblems, type NodeNetwork, type VpcProps } from "./network";

export interface BurstNetworkProps extends Omit<VpcProps, "singleNatGateway"> {
  /**
   * The ranges from which the rest of the cluster arrives. Only they may send to KubeSpan's port.
   * @default anywhere: WireGuard answers nobody but its peers
   */
  readonly siteCidrs?: readonly string[];
}

interface Layout {
  readonly vpcId: string;
  readonly subnetIds: Readonly<Record<string, string>>;
  readonly isPublic: boolean;
}

/**
 * Where the AWS workers of a cluster that runs elsewhere go. They have public addresses, so that a site behind NAT can
 * open the tunnels, and so that empty pools cost nothing: there is no NAT gateway. Of an existing VPC they use the
 * public subnets, or the private ones if it offers no others.
 */
export class BurstNetwork extends Construct implements NodeNetwork {
  /** Absent with an existing VPC. */
  readonly vpc?: Vpc;
  readonly securityGroup: SecurityGroup;
  readonly vpcId: string;
  /** The workers' subnets by zone, public or not. */
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  readonly publicAddresses: boolean;
  /** There is one group, as there are only workers. */
  readonly securityGroupIds: ByRole<string>;
  /** An address comes round again, and its Node may still be there. An instance id never does. */
  readonly namesNodesById = true;
  readonly ready: ITerraformDependable;
  private readonly paths: ITerraformDependable[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: BurstNetworkProps,
  ) {
    super(scope, id);
    const { siteCidrs = [EVERYWHERE] } = props;
    checkProps(this, props, [
      ...vpcProblems(props),
      ...siteCidrs.flatMap((cidr, index) => problem(["siteCidrs", index], cidrRule()(cidr))),
      ...problem(["siteCidrs"], siteRangeCountRule(siteCidrs)),
    ]);
    if (!props.existingVpc) {
      const [cidrBlock, tags] = [props.vpcCidr ?? DEFAULT_VPC_CIDR, ec2Tags(props, "vpc")];
      this.vpc = new Vpc(this, "vpc", { cidrBlock, enableDnsHostnames: true, enableDnsSupport: true, tags });
    }
    const layout = this.vpc ? this.layOut(this.vpc) : this.existing();
    this.vpcId = layout.vpcId;
    this.privateSubnetIds = layout.subnetIds;
    this.publicAddresses = layout.isPublic;

    this.securityGroup = new SecurityGroup(this, "worker", {
      name: resourceName(props.clusterName, "worker", 255),
      description: "Workers that join over KubeSpan",
      vpcId: this.vpcId,
      tags: ec2Tags(props, "worker"),
    });
    this.securityGroupIds = byRole(() => this.securityGroup.id);
    this.addRules(sortedUnique(siteCidrs));
    this.ready = new TerraformData(this, "ready", {}, { dependsOn: this.paths });
  }

  private existing(): Layout {
    const { vpcId, publicSubnetIds, privateSubnetIds } = vpcFor(this, this.props);
    const isPublic = Object.keys(publicSubnetIds).length > 0;
    return { vpcId, subnetIds: isPublic ? publicSubnetIds : privateSubnetIds, isPublic };
  }

  private layOut({ id: vpcId }: Vpc): Layout {
    const { props } = this;
    new DefaultSecurityGroup(this, "default", { vpcId, tags: ec2Tags(props, "default") });
    const gatewayId = new InternetGateway(this, "internet", { vpcId, tags: ec2Tags(props, "internet") }).id;
    const routeTableId = new RouteTable(this, "routes", { vpcId, tags: ec2Tags(props, "public") }).id;
    this.paths.push(new Route(this, "routes_default", { routeTableId, destinationCidrBlock: EVERYWHERE, gatewayId }));
    const subnetIds = fromKeys(sortedUnique(props.availabilityZones), (zone) => {
      const subnet = new Subnet(this, zone, {
        vpcId,
        availabilityZone: zone,
        // The zone's large range, which is the one for nodes.
        cidrBlock: zoneRanges(props.vpcCidr ?? DEFAULT_VPC_CIDR, zone).private,
        tags: ec2Tags(props, `public-${zone}`),
      });
      this.paths.push(new RouteTableAssociation(this, `routes_${zone}`, { routeTableId, subnetId: subnet.id }));
      return subnet.id;
    });
    return { vpcId, subnetIds, isPublic: true };
  }

  /** The kubelet, the Talos API and the pods' traffic arrive inside the tunnel, so none of their ports is opened. */
  private addRules(siteCidrs: readonly string[]): void {
    const securityGroupId = this.securityGroup.id;
    const everything = { securityGroupId, ipProtocol: "-1" };
    this.paths.push(
      ...siteCidrs.map(
        (cidr) =>
          new VpcSecurityGroupIngressRule(this, `kubespan_from_${cidr.replace(/\W/g, "-")}`, {
            securityGroupId,
            description: `KubeSpan from ${cidr}`,
            ipProtocol: "udp",
            fromPort: KUBESPAN_PORT,
            toPort: KUBESPAN_PORT,
            cidrIpv4: cidr,
          }),
      ),
      new VpcSecurityGroupIngressRule(this, "all_from_worker", {
        ...everything,
        description: "All traffic from worker",
        referencedSecurityGroupId: securityGroupId,
      }),
      new VpcSecurityGroupEgressRule(this, "all_to_anywhere", {
        ...everything,
        description: "All traffic to anywhere",
        cidrIpv4: EVERYWHERE,
      }),
    );
  }
}
