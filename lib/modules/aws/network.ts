import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { filterValues, sortedUnique } from "../../core/collections";
import { DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, type Cni } from "../../core/kubernetes";
import { byRole, type ByRole } from "../../core/nodes";
import type { Port } from "../../core/ports";
import { eachField, eachItem, ifSet, problem, type Problem } from "../../core/problems";
import { hcl } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import { Target } from "../../terraform/target";
import { Connections } from "./connections";
import { ExistingVpc, type ExistingVpcSettings } from "./existing-vpc";
import { identityProblems } from "./identity";
import { endpointServiceRule } from "./rules/endpoints";
import { INGRESS_AT_SYNTH, ingressProblems, type WithIngressRules } from "./rules/ingress";
import { logRetentionRule } from "./rules/logs";
import { adminRangeCountRule, DEFAULT_VPC_CIDR, NOT_OUR_VPC, sourceRangeRule, vpcCidrRule } from "./rules/network";
import { zoneRule } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";
import { adminRules, SecurityGroups, talosGroups } from "./security-groups";
import { OwnVpc } from "./vpc";
import type { VpcServices } from "./vpc-services";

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

export interface VpcProps extends ClusterIdentity, VpcServices {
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
  /** A `SharedVpc` of this app, in any stack, which has at least `availabilityZones`. @default a VPC is made */
  readonly sharedVpc?: OwnVpc;
  /**
   * The pod and service ranges, which an existing VPC is checked against.
   * @default 10.244.0.0/16 and 10.96.0.0/12
   */
  readonly clusterCidrs?: readonly string[];
}

export interface NetworkProps extends VpcProps, WithIngressRules {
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
  /** Whether workloads run on the control planes, which `connections` then covers too. @default false */
  readonly scheduleOnControlPlanes?: boolean;
}

/** The props of `VpcProps` that cannot be tokens. */
export const VPC_AT_SYNTH = ["availabilityZones", "vpcEndpoints"];

export function vpcProblems(props: VpcProps): Problem[] {
  const { availabilityZones: zones, vpcCidr, sharedVpc, singleNatGateway } = props;
  const existingVpc = props.existingVpc ?? sharedVpc;
  const shared = sharedVpc && Object.keys(sharedVpc.privateSubnetIds);
  return [
    ...identityProblems(props),
    ...problem(["availabilityZones"], zones.length === 0 && "list at least one zone"),
    ...eachItem(
      ["availabilityZones"],
      zones,
      (zone) =>
        zoneRule(zone) ??
        (shared && !shared.includes(zone) ? `the shared VPC has no subnet there; use ${shared.join(", ")}` : undefined),
    ),
    ...eachField({
      vpcCidr: vpcCidr && (existingVpc ? "an existing VPC has its own range; remove this" : vpcCidrRule(vpcCidr)),
      singleNatGateway: singleNatGateway && existingVpc && "an existing VPC has its own gateways; remove this",
      sharedVpc: sharedVpc && props.existingVpc && "existingVpc names another VPC; remove one of the two",
      vpcEndpoints: existingVpc && Boolean(props.vpcEndpoints?.length) && NOT_OUR_VPC,
      flowLogs: existingVpc && props.flowLogs && NOT_OUR_VPC,
    }),
    ...eachItem(["vpcEndpoints"], props.vpcEndpoints, endpointServiceRule),
    ...ifSet(["logRetentionDays"], props.logRetentionDays, logRetentionRule),
  ];
}

/** Creates a VPC, reads the existing one, or returns the shared one. */
export function vpcFor(scope: Construct, props: VpcProps): OwnVpc | ExistingVpc {
  if (props.sharedVpc) return props.sharedVpc;
  const zones = sortedUnique(props.availabilityZones);
  const { existingVpc, vpcCidr = DEFAULT_VPC_CIDR, singleNatGateway = false } = props;
  const { clusterCidrs = [DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR] } = props;
  return existingVpc
    ? new ExistingVpc(scope, "vpc", { ...existingVpc, zones, clusterCidrs })
    : new OwnVpc(scope, "vpc", { ...props, zones, cidr: vpcCidr, singleNatGateway });
}

/** Returns the subnets in the cluster's zones, as a shared VPC may have more. */
export function inZones(
  subnetIds: Readonly<Record<string, string>>,
  { availabilityZones }: VpcProps,
): Record<string, string> {
  return filterValues(subnetIds, (_, zone) => availabilityZones.includes(zone));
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
  /** Opens ports between the nodes that run workloads and other security groups. */
  readonly connections: Connections;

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
    checkProps(
      this,
      props,
      [
        ...vpcProblems(props),
        ...ingressProblems(
          props.securityGroupRules,
          talosGroups(loadBalancer),
          adminRules({ ...props, workerTalosApi }),
        ),
        ...eachItem(["adminCidrs"], props.adminCidrs, sourceRangeRule),
        ...problem(["adminCidrs"], adminRangeCountRule(adminCidrs.length, props.availabilityZones.length)),
        ...problem(
          ["existingVpc", "publicSubnetIds"],
          existingVpc &&
            loadBalancer &&
            !internalLoadBalancer &&
            !existingVpc.publicSubnetIds?.length &&
            "a public load balancer needs public subnets; list them, or make it internal",
        ),
      ],
      [...VPC_AT_SYNTH, "cni", "clusterCidrs", "ports", ...INGRESS_AT_SYNTH],
    );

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
    this.privateSubnetIds = inZones(this.vpc.privateSubnetIds, props);
    this.securityGroupIds = byRole((role) => groups[role].id);
    this.namesNodesById = Boolean(existingVpc);
    this.internalLoadBalancer = internalLoadBalancer;
    this.loadBalancerSubnetIds = Object.values(
      internalLoadBalancer ? this.privateSubnetIds : inZones(this.vpc.publicSubnetIds, props),
    );
    this.ready = new Target(this, "ready", [...this.vpc.routing, ...rules]);
    const withPods = filterValues(
      this.securityGroupIds,
      (_, role) => role === "worker" || Boolean(props.scheduleOnControlPlanes),
    );
    this.connections = new Connections(this, props.clusterName, withPods);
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
