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
import { EVERYWHERE } from "../../core/cidr";
import { fromKeys, sortedUnique } from "../../core/collections";
import { byRole, type ByRole } from "../../core/nodes";
import { eachItem, problem } from "../../core/problems";
import { checkProps } from "../../terraform/props";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { KUBESPAN_PORT } from "../talos/kubespan";
import { Connections } from "./connections";
import { ec2Tags } from "./identity";
import { addIngressRules } from "./ingress";
import { inZones, vpcFor, VPC_AT_SYNTH, vpcProblems, type NodeNetwork, type VpcProps } from "./network";
import { rangesOf, ruleForEach, vpcLifecycle } from "./ranges";
import { resourceName } from "./rules/ids";
import { INGRESS_AT_SYNTH, ingressProblems, type IngressRule, type WithIngressRules } from "./rules/ingress";
import { DEFAULT_VPC_CIDR, siteRangeCountRule, sourceRangeRule } from "./rules/network";
import { addVpcServices } from "./vpc-services";

export interface BurstNetworkProps extends Omit<VpcProps, "singleNatGateway">, WithIngressRules {
  /**
   * The source ranges of the rest of the cluster. Only these ranges may reach the KubeSpan port.
   * @default anywhere: WireGuard answers nobody but its peers
   */
  readonly siteCidrs?: readonly string[];
}

/** Returns the rules that the site's ranges have, which no further rule may repeat. */
export function siteRules(cidrs: readonly string[] = [EVERYWHERE]): IngressRule[] {
  return [{ group: "worker", protocol: "udp", port: KUBESPAN_PORT, cidrs }];
}

interface Layout {
  readonly vpcId: string;
  readonly subnetIds: Readonly<Record<string, string>>;
  readonly isPublic: boolean;
}

/**
 * The network for the AWS workers of a cluster that runs elsewhere. The workers have public addresses, so a site behind
 * NAT can open the tunnels, and empty pools cost nothing because there is no NAT gateway. In an existing VPC, the
 * workers use the public subnets, or the private ones if no public subnets are listed.
 */
export class BurstNetwork extends Construct implements NodeNetwork {
  /** The VPC that this construct creates. It is undefined when an existing VPC is used. */
  readonly vpc?: Vpc;
  readonly securityGroup: SecurityGroup;
  readonly vpcId: string;
  /** The IDs of the workers' subnets by zone, which may be public despite the name. */
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  readonly publicAddresses: boolean;
  /** Both roles map to the same security group, because this network has only workers. */
  readonly securityGroupIds: ByRole<string>;
  /** Nodes are named by instance ID, because an IP address can be reused while its old Node still exists. */
  readonly namesNodesById = true;
  readonly ready: ITerraformDependable;
  /** Opens ports between the workers and other security groups. */
  readonly connections: Connections;
  private readonly paths: ITerraformDependable[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: BurstNetworkProps,
  ) {
    super(scope, id);
    const { siteCidrs = [EVERYWHERE] } = props;
    checkProps(
      this,
      props,
      [
        ...vpcProblems(props),
        ...ingressProblems(props.securityGroupRules, ["worker"], siteRules(siteCidrs)),
        ...eachItem(["siteCidrs"], siteCidrs, sourceRangeRule),
        ...problem(["siteCidrs"], siteRangeCountRule(siteCidrs)),
      ],
      [...VPC_AT_SYNTH, ...INGRESS_AT_SYNTH],
    );
    if (!props.existingVpc && !props.sharedVpc) {
      const [cidrBlock, tags] = [props.vpcCidr ?? DEFAULT_VPC_CIDR, ec2Tags(props, "vpc")];
      this.vpc = new Vpc(this, "vpc", {
        cidrBlock,
        enableDnsHostnames: true,
        enableDnsSupport: true,
        tags,
        lifecycle: vpcLifecycle(cidrBlock),
      });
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
    this.connections = new Connections(this, props.clusterName, { worker: this.securityGroup.id });
    this.addRules(sortedUnique(siteCidrs));
    this.ready = new TerraformData(this, "ready", {}, { dependsOn: this.paths });
  }

  private existing(): Layout {
    const { vpcId, publicSubnetIds, privateSubnetIds, routing } = vpcFor(this, this.props);
    this.paths.push(...routing);
    const isPublic = Object.keys(publicSubnetIds).length > 0;
    return { vpcId, subnetIds: inZones(isPublic ? publicSubnetIds : privateSubnetIds, this.props), isPublic };
  }

  private layOut(vpc: Vpc): Layout {
    const [{ props }, vpcId] = [this, vpc.id];
    new DefaultSecurityGroup(this, "default", { vpcId, tags: ec2Tags(props, "default") });
    const gatewayId = new InternetGateway(this, "internet", { vpcId, tags: ec2Tags(props, "internet") }).id;
    const routeTableId = new RouteTable(this, "routes", { vpcId, tags: ec2Tags(props, "public") }).id;
    this.paths.push(new Route(this, "routes_default", { routeTableId, destinationCidrBlock: EVERYWHERE, gatewayId }));
    const subnetIds = fromKeys(sortedUnique(props.availabilityZones), (zone) => {
      const subnet = new Subnet(this, zone, {
        vpcId,
        availabilityZone: zone,
        // The subnet is public, but takes the zone's larger private range, which is sized for nodes.
        cidrBlock: rangesOf(props.vpcCidr ?? DEFAULT_VPC_CIDR, zone).private,
        tags: ec2Tags(props, `public-${zone}`),
      });
      this.paths.push(new RouteTableAssociation(this, `routes_${zone}`, { routeTableId, subnetId: subnet.id }));
      return subnet.id;
    });
    this.paths.push(...addVpcServices(this, props, vpc, { subnetIds, routeTableIds: [routeTableId] }));
    return { vpcId, subnetIds, isPublic: true };
  }

  /** Adds the security group rules. Kubelet, Talos API and pod traffic uses the tunnel, so those ports stay closed. */
  private addRules(siteCidrs: readonly string[]): void {
    const securityGroupId = this.securityGroup.id;
    const everything = { securityGroupId, ipProtocol: "-1" };
    this.paths.push(
      ...ruleForEach(
        siteCidrs,
        (cidr, name) =>
          new VpcSecurityGroupIngressRule(this, `kubespan_from_${name}`, {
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
      ...addIngressRules(this, this.props.securityGroupRules, () => securityGroupId),
    );
  }
}
