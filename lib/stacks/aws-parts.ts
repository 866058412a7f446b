import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import type { AwsVariables } from "../config/variables/aws";
import { DEFAULT_VPC_CIDR } from "../core/aws/subnets";
import type { ClusterIdentity } from "../core/aws/tags";
import { PROVIDER_VERSIONS } from "../core/versions";
import type { VpcProps } from "../modules/aws/network";
import { literal } from "../terraform/expressions";
import type { ClusterStack } from "../terraform/stack";

/** What the stacks that run on AWS share. */

export function addAwsProvider(stack: ClusterStack, v: AwsVariables): void {
  const provider = new AwsProvider(stack, "aws", {
    region: v.region,
    profile: v.aws_profile ? literal(v.aws_profile) : undefined,
    allowedAccountIds: v.aws_account_id ? [v.aws_account_id] : undefined,
  });
  stack.constrain(provider, PROVIDER_VERSIONS.aws);
}

export function identityOf(v: AwsVariables): ClusterIdentity {
  return { clusterName: v.cluster_name, environment: v.environment, project: v.project, tags: v.tags };
}

export function vpcPropsOf(v: AwsVariables): VpcProps {
  const existing = v.existing_vpc;
  return {
    ...identityOf(v),
    availabilityZones: v.availability_zones,
    vpcCidr: v.vpc_cidr,
    singleNatGateway: v.single_nat_gateway,
    existingVpc: existing && {
      vpcId: existing.vpc_id,
      privateSubnetIds: existing.private_subnet_ids,
      publicSubnetIds: existing.public_subnet_ids,
      egressCidrs: existing.egress_cidrs,
    },
  };
}

export function awsPins(v: AwsVariables): Record<string, string> {
  return {
    region: v.region,
    vpc_cidr: v.existing_vpc ? "unset" : (v.vpc_cidr ?? DEFAULT_VPC_CIDR),
    existing_vpc: v.existing_vpc?.vpc_id ?? "unset",
  };
}
