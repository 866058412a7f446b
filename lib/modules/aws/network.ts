import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { cidrRule } from "../../core/cidr";
import { sortedUnique } from "../../core/collections";
import { DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, type Cni } from "../../core/kubernetes";
import { byRole, type ByRole } from "../../core/nodes";
import type { Port } from "../../core/ports";
import { eachField, eachItem, problem, type Problem } from "../../core/problems";
import { hcl } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import { Target } from "../../terraform/target";
import { ExistingVpc, type ExistingVpcSettings } from "./existing-vpc";
import { identityProblems } from "./identity";
import { adminRangeCountRule, DEFAULT_VPC_CIDR, vpcCidrRule } from "./rules/network";
import { zoneRule } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";
import { SecurityGroups } from "./security-groups";
import { OwnVpc } from "./vpc";

/** The network that nodes run in. Pass a `Network`, or an object with your own subnets and security groups. */
export interface NodeNetwork {
  /** The IDs of the private subnets, by zone. */
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  readonly securityGroupIds: ByRole<string>;
  /**
   * Whether nodes are named by instance ID, which the cloud controller resolves whatever the VPC's DHCP domain is.
   * @default false: nodes are named after their address
   */
  readonly namesNodesById?: boolean;
  /** A dependency that is complete once a node can reach its peers and the internet. @default nothing is waited for */
  readonly ready?: ITerraformDependable;
}

/** The network that the API load balancer runs in. */
export interface LoadBalancerNetwork {
  readonly vpcId: string;
  readonly internalLoadBalancer: boolean;
  readonly loadBalancerSubnetIds: readonly string[];
  readonly loadBalancerSecurityGroupId: string;
}

export interface VpcProps extends ClusterIdentity {
  /** The availability zones, in any order. */
  readonly availabilityZones: readonly string[];
  /** @default 10.0.0.0/16 */
  readonly vpcCidr?: string;
  /**
   * Whether all zones share one NAT gateway, which is cheaper but a single point of failure for outbound traffic.
   * @default false
   */
  readonly singleNatGateway?: boolean;
  /** @default a VPC is made */
  readonly existingVpc?: ExistingVpcSettings;
  /**
   * The pod and service ranges, which an existing VPC is checked against.
   * @default 10.244.0.0/16 and 10.96.0.0/12
   */
  readonly clusterCidrs?: readonly string[];
}

export interface NetworkProps extends VpcProps {
  /** The ranges that may reach the Kubernetes and Talos APIs. @default nobody but the nodes */
  readonly adminCidrs?: readonly string[];
  /** The CNI, which determines the overlay ports that the control planes open to workers. @default cilium */
  readonly cni?: Cni;
  /**
   * Whether to open the KubeSpan port between nodes. Traffic inside the tunnel bypasses the security groups.
   * @default false
   */
  readonly kubespan?: boolean;
  /** Whether the network has an API load balancer. Without one, no outside traffic reaches a node. @default true */
  readonly loadBalancer?: boolean;
  /** @default false */
  readonly internalLoadBalancer?: boolean;
  /** Whether admins may reach the workers' Talos API through the load balancer. @default true */
  readonly workerTalosApi?: boolean;
  /**
   * Whether admins may reach the per-node ports of `LoadBalancer.serveEach` instead of the workers' shared port.
   * @default false
   */
  readonly portPerNode?: boolean;
  /** Additional control plane ports that workers may reach, such as metrics ports. @default none */
  readonly ports?: readonly Port[];
}

export function vpcProblems(props: VpcProps): Problem[] {
  const { availabilityZones: zones, vpcCidr, existingVpc, singleNatGateway } = props;
  return [
    ...identityProblems(props),
    ...problem(["availabilityZones"], zones.length === 0 && "list at least one zone"),
    ...eachItem(["availabilityZones"], zones, zoneRule),
    ...eachField({
      vpcCidr: vpcCidr && (existingVpc ? "an existing VPC has its own range; remove this" : vpcCidrRule(vpcCidr)),
      singleNatGateway: singleNatGateway && existingVpc && "an existing VPC has its own gateways; remove this",
    }),
  ];
}

/** Creates a VPC, or reads the existing one. */
export function vpcFor(scope: Construct, props: VpcProps): OwnVpc | ExistingVpc {
  const zones = sortedUnique(props.availabilityZones);
  const { existingVpc, vpcCidr = DEFAULT_VPC_CIDR, singleNatGateway = false } = props;
  const { clusterCidrs = [DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR] } = props;
  return existingVpc
    ? new ExistingVpc(scope, "vpc", { ...existingVpc, zones, clusterCidrs })
    : new OwnVpc(scope, "vpc", { ...props, zones, cidr: vpcCidr, singleNatGateway });
}

/** The VPC, subnets, routes and security groups of a Talos cluster. */
export class Network extends Construct implements NodeNetwork, LoadBalancerNetwork {
  readonly vpc: OwnVpc | ExistingVpc;
  readonly securityGroups: SecurityGroups;
  readonly vpcId: string;
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  readonly securityGroupIds: ByRole<string>;
  readonly namesNodesById: boolean;
  readonly internalLoadBalancer: boolean;
  readonly loadBalancerSubnetIds: readonly string[];
  readonly ready: ITerraformDependable;

  constructor(scope: Construct, id: string, props: NetworkProps) {
    super(scope, id);
    const {
      existingVpc,
      cni = "cilium",
      loadBalancer = true,
      internalLoadBalancer = false,
      workerTalosApi = true,
    } = props;
    const adminCidrs = sortedUnique(props.adminCidrs ?? []);
    checkProps(this, props, [
      ...vpcProblems(props),
      ...eachItem(["adminCidrs"], props.adminCidrs, cidrRule()),
      ...problem(["adminCidrs"], adminRangeCountRule(adminCidrs.length, props.availabilityZones.length)),
      ...problem(
        ["existingVpc", "publicSubnetIds"],
        existingVpc &&
          loadBalancer &&
          !internalLoadBalancer &&
          !existingVpc.publicSubnetIds?.length &&
          "a public load balancer needs public subnets; list them, or make it internal",
      ),
    ]);

    this.vpc = vpcFor(this, props);
    this.vpcId = this.vpc.vpcId;
    this.securityGroups = new SecurityGroups(this, "sg", {
      ...props,
      vpcId: this.vpcId,
      adminCidrs,
      cni,
      loadBalancer,
      workerTalosApi,
      egressCidrs: loadBalancer && !internalLoadBalancer ? this.egressBeyond(adminCidrs) : undefined,
    });
    const { groups, rules } = this.securityGroups;
    this.privateSubnetIds = this.vpc.privateSubnetIds;
    this.securityGroupIds = byRole((role) => groups[role].id);
    this.namesNodesById = Boolean(existingVpc);
    this.internalLoadBalancer = internalLoadBalancer;
    this.loadBalancerSubnetIds = Object.values(internalLoadBalancer ? this.privateSubnetIds : this.vpc.publicSubnetIds);
    this.ready = new Target(this, "ready", [...this.vpc.routing, ...rules]);
  }

  get loadBalancerSecurityGroupId(): string {
    return this.securityGroups.idOf("load-balancer");
  }

  /**
   * Omits egress ranges that are also admin ranges, because AWS rejects a second rule for one range. They coincide when
   * a deployer inside an existing VPC shares its NAT address with the nodes.
   */
  private egressBeyond(adminCidrs: readonly string[]): string {
    const ranges = this.vpc.egressCidrs;
    return this.vpc instanceof OwnVpc
      ? ranges
      : hcl`{ for key, range in ${ranges} : key => range if !contains(${adminCidrs}, range) }`;
  }
}
