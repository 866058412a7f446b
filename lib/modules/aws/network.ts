import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { adminRangeCountRule } from "../../core/aws/access";
import type { ControllerName } from "../../core/aws/metrics-ports";
import { zoneRule } from "../../core/aws/regions";
import { DEFAULT_VPC_CIDR, vpcCidrRule } from "../../core/aws/subnets";
import type { ClusterIdentity } from "../../core/aws/tags";
import { cidrRule } from "../../core/cidr";
import { sortedUnique } from "../../core/collections";
import { DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, type Cni } from "../../core/kubernetes";
import { byRole, type ByRole } from "../../core/nodes";
import { problem, type Problem } from "../../core/problems";
import { hcl } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import { Target } from "../../terraform/target";
import { ExistingVpc, type ExistingVpcSettings } from "./existing-vpc";
import { identityProblems } from "./identity";
import { SecurityGroups } from "./security-groups";
import { OwnVpc } from "./vpc";

/** Where nodes go. `Network` is one; an object that describes your own subnets and groups is another. */
export interface NodeNetwork {
  /** By zone. */
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  readonly securityGroupIds: ByRole<string>;
  /**
   * Names nodes after their instance id. The cloud controller finds such a name whatever the VPC's DHCP domain is.
   * @default false: nodes are named after their address
   */
  readonly namesNodesById?: boolean;
  /**
   * Exists once a node can reach its peers and the internet.
   * @default nothing is waited for
   */
  readonly ready?: ITerraformDependable;
}

/** Where the API load balancer goes. */
export interface LoadBalancerNetwork {
  readonly vpcId: string;
  readonly internalLoadBalancer: boolean;
  readonly loadBalancerSubnetIds: readonly string[];
  readonly loadBalancerSecurityGroupId: string;
}

export interface VpcProps extends ClusterIdentity {
  /** Their order does not matter. */
  readonly availabilityZones: readonly string[];
  /** @default 10.0.0.0/16 */
  readonly vpcCidr?: string;
  /**
   * One NAT gateway for all zones: cheaper, and a single point of failure for outbound traffic.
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
  /**
   * Who may reach the Kubernetes and Talos APIs.
   * @default nobody but the nodes
   */
  readonly adminCidrs?: readonly string[];
  /**
   * Decides which overlay ports the control planes open to workers.
   * @default cilium
   */
  readonly cni?: Cni;
  /**
   * Opens KubeSpan's port between the nodes. What they send through the tunnel passes no security group.
   * @default false
   */
  readonly kubespan?: boolean;
  /**
   * Whether an API load balancer is to stand in this network. Without one, nothing from outside reaches a node.
   * @default true
   */
  readonly loadBalancer?: boolean;
  /** @default false */
  readonly internalLoadBalancer?: boolean;
  /**
   * Whether admins may reach the workers' Talos API through the load balancer.
   * @default true
   */
  readonly workerTalosApi?: boolean;
  /**
   * Admits admins to the ports of `LoadBalancer.serveEach`, in place of the one that all workers share.
   * @default false
   */
  readonly portPerNode?: boolean;
  /**
   * The controllers on the control planes whose metrics the workers may scrape.
   * @default none
   */
  readonly controllers?: readonly ControllerName[];
}

export function vpcProblems(props: VpcProps): Problem[] {
  const { availabilityZones: zones, vpcCidr, existingVpc, singleNatGateway } = props;
  return [
    ...identityProblems(props),
    ...problem(["availabilityZones"], zones.length === 0 && "list at least one zone"),
    ...zones.flatMap((zone, index) => problem(["availabilityZones", index], zoneRule(zone))),
    ...problem(
      ["vpcCidr"],
      vpcCidr && (existingVpc ? "an existing VPC has its own range; remove this" : vpcCidrRule(vpcCidr)),
    ),
    ...problem(
      ["singleNatGateway"],
      singleNatGateway && existingVpc && "an existing VPC has its own gateways; remove this",
    ),
  ];
}

/** Makes a VPC, or reads the existing one. */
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
      ...(props.adminCidrs ?? []).flatMap((cidr, index) => problem(["adminCidrs", index], cidrRule()(cidr))),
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

  /** AWS refuses a second rule for one range, and a deployer inside an existing VPC shares its NAT address with the nodes. */
  private egressBeyond(adminCidrs: readonly string[]): string {
    const ranges = this.vpc.egressCidrs;
    return this.vpc instanceof OwnVpc
      ? ranges
      : hcl`{ for key, range in ${ranges} : key => range if !contains(${adminCidrs}, range) }`;
  }
}
