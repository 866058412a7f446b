import type { Construct } from "constructs";
import { sortedUnique } from "../../core/collections";
import { checkProps } from "../../terraform/props";
import { VPC_AT_SYNTH, vpcProblems, type VpcProps } from "./network";
import { DEFAULT_VPC_CIDR } from "./rules/network";
import { OwnVpc } from "./vpc";

export interface SharedVpcProps extends Omit<VpcProps, "clusterName" | "existingVpc" | "sharedVpc" | "clusterCidrs"> {
  /** Begins the names of the VPC's resources, and is their `Cluster` tag. No cluster may have this name. */
  readonly name: string;
}

/** The variables that put an environment into a `SharedVpc`. */
export interface SharedVpcVariables {
  readonly availability_zones: readonly string[];
  readonly existing_vpc: {
    readonly vpc_id: string;
    readonly private_subnet_ids: readonly string[];
    readonly public_subnet_ids: readonly string[];
  };
}

/**
 * A VPC for any number of clusters, laid out like a cluster's own. Its subnets have no cluster's tag, because the
 * controllers of every other cluster would then put no load balancer in them.
 */
export class SharedVpc extends OwnVpc {
  /** The variables for `defineEnvironment`. The environment's stack is deployed after this one. */
  readonly variables: SharedVpcVariables;

  constructor(scope: Construct, id: string, props: SharedVpcProps) {
    const { name: clusterName, vpcCidr: cidr = DEFAULT_VPC_CIDR, singleNatGateway = false } = props;
    const problems = vpcProblems({ ...props, clusterName }).map((found) =>
      found.path[0] === "clusterName" ? { ...found, path: ["name"] } : found,
    );
    checkProps({ scope, id }, props, problems, VPC_AT_SYNTH);
    const zones = sortedUnique(props.availabilityZones);
    super(scope, id, { ...props, clusterName, zones, cidr, singleNatGateway, isShared: true });
    this.variables = {
      availability_zones: zones,
      existing_vpc: {
        vpc_id: this.vpcId,
        private_subnet_ids: Object.values(this.privateSubnetIds),
        public_subnet_ids: Object.values(this.publicSubnetIds),
      },
    };
  }
}
