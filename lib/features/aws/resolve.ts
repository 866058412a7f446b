import { DEFAULT_VPC_CIDR } from "../../modules/aws/rules/network";
import type { AwsSpec } from "../../spec/cluster";
import type { Setting } from "../../spec/setting";
import type { AwsVariables } from "./variables";

/** Resolves the AWS settings. An on-premises file has only some of these variables, and may omit the zones. */
export function resolveAws(v: Setting<Partial<AwsVariables>>): AwsSpec {
  const region = v.at("region").or("");
  const existingVpc = v
    .at("existing_vpc")
    .ifSet((vpc) => vpc.resolve(vpc.pick("vpc_id", "private_subnet_ids", "public_subnet_ids", "egress_cidrs")));
  return v.resolve({
    region,
    profile: v.at("aws_profile"),
    accountId: v.at("aws_account_id"),
    availabilityZones: v.at("availability_zones").or([`${region.value}a`]),
    vpcCidr: v.at("vpc_cidr").map((cidr = DEFAULT_VPC_CIDR) => (existingVpc.value ? undefined : cidr)),
    existingVpc,
    singleNatGateway: v.at("single_nat_gateway").or(false),
    adminCidrs: v.at("allowed_admin_cidrs").or([]),
    ssm: v.at("enable_ssm").or(false),
  });
}
