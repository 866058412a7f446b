import { flag, object, ruled, set, text, type VariablesOf } from "../../config/types";
import { eachField, patternRule, type Problem } from "../../core/problems";
import { idRule } from "../../modules/aws/rules/ids";
import { NOT_OUR_VPC, sourceRangeRule, vpcCidrRule } from "../../modules/aws/rules/network";
import { regionRule, zoneRule } from "../../modules/aws/rules/regions";
import { accountVariables } from "./account-variables";

const subnetIds = set(text(idRule("subnet")));

const existingVpc = object({
  vpc_id: text(idRule("vpc")).describe("The VPC."),
  private_subnet_ids: subnetIds.describe("One subnet in each zone, with a route to the internet."),
  public_subnet_ids: subnetIds.default([]).describe("One subnet in each zone, for a public load balancer."),
  egress_cidrs: set(text(sourceRangeRule))
    .optional()
    .describe("The ranges that nodes reach the internet from. Defaults to the addresses of the VPC's NAT gateways."),
});

export const zones = set(text(zoneRule));

/** The variables that all platforms on AWS share. */
export const awsVariables = {
  region: text(regionRule).describe("The AWS region."),
  availability_zones: ruled(zones, (listed) => (listed.length > 0 ? undefined : "list at least one zone")).describe(
    "Zones of the region, in any order.",
  ),
  aws_profile: text(undefined, (profile) => profile.trim())
    .optional()
    .describe("A profile of the AWS CLI. Defaults to the usual credential chain."),
  aws_account_id: text(patternRule(/^\d{12}$/, "write its 12 digits in quotes"))
    .optional()
    .describe("Terraform refuses to run against any other account."),
  allowed_admin_cidrs: set(text(sourceRangeRule))
    .default([])
    .describe("Who may reach the cluster's APIs. Include the machine that deploys. Empty means nobody."),
  vpc_cidr: text(vpcCidrRule).optional().describe("The VPC's range, from /16 to /23. Defaults to `10.0.0.0/16`."),
  single_nat_gateway: flag().default(false).describe("One NAT gateway for all zones instead of one in each."),
  existing_vpc: existingVpc.optional().describe("A VPC to use instead of making one. Nothing in it is changed."),
  enable_ssm: flag().default(false).describe("Gives the node roles Systems Manager's instance policy."),
  ...accountVariables,
};

export type AwsVariables = VariablesOf<typeof awsVariables>;

export function awsConflicts(
  v: Partial<Pick<AwsVariables, "vpc_cidr" | "single_nat_gateway" | "vpc_endpoints" | "enable_flow_logs">> & {
    existing_vpc?: object;
  },
): Problem[] {
  if (!v.existing_vpc) return [];
  return eachField({
    vpc_cidr: v.vpc_cidr && "existing_vpc has its own range; remove one of the two",
    single_nat_gateway: v.single_nat_gateway && "existing_vpc has its own gateways; remove this",
    vpc_endpoints: Boolean(v.vpc_endpoints?.length) && NOT_OUR_VPC,
    enable_flow_logs: v.enable_flow_logs && NOT_OUR_VPC,
  });
}
