import { idRule, isExampleId } from "../../core/aws/ids";
import { regionOf, regionRule, zoneRule } from "../../core/aws/regions";
import { vpcCidrRule } from "../../core/aws/subnets";
import { isPortableTag, tagProblems } from "../../core/aws/tags";
import type { AwsAccess } from "../../core/backend";
import { cidrRule, EVERYWHERE, isExampleRange } from "../../core/cidr";
import { patternRule, problem, under, warning } from "../../core/problems";
import type { Check } from "../parse";
import type { Claim, VariablesOf } from "../platform";
import { flag, object, ruled, set, text } from "../types";
import type { CommonVariables } from "./common";

const subnetIds = set(text(idRule("subnet")));

const existingVpc = object({
  vpc_id: text(idRule("vpc")).describe("The VPC."),
  private_subnet_ids: subnetIds.describe("One subnet in each zone, with a route to the internet."),
  public_subnet_ids: subnetIds.default([]).describe("One subnet in each zone, for a public load balancer."),
  egress_cidrs: set(text(cidrRule()))
    .optional()
    .describe("The ranges that nodes reach the internet from. Defaults to the addresses of the VPC's NAT gateways."),
});

export const zones = set(text(zoneRule));

/** The variables of everything that runs on AWS. */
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
  allowed_admin_cidrs: set(text(cidrRule()))
    .default([])
    .describe("Who may reach the cluster's APIs. Include the machine that deploys. Empty means nobody."),
  vpc_cidr: text(vpcCidrRule).optional().describe("The VPC's range, from /16 to /23. Defaults to `10.0.0.0/16`."),
  single_nat_gateway: flag().default(false).describe("One NAT gateway for all zones instead of one in each."),
  existing_vpc: existingVpc.optional().describe("A VPC to use instead of making one. Nothing in it is changed."),
  enable_ssm: flag().default(false).describe("Gives the node roles Systems Manager's instance policy."),
};

export type AwsVariables = CommonVariables & VariablesOf<typeof awsVariables>;

export function awsAccess({ region, aws_profile }: AwsVariables): AwsAccess {
  return { region, ...(aws_profile && { profile: aws_profile }) };
}

/** A name that is unique in an account, or in one region of it. */
export function awsClaim(variables: AwsVariables, variable: string, what: string): Claim {
  const { aws_account_id: account, aws_profile: profile } = variables;
  // Two profiles may lead to one account, but that cannot be known here. Account ids settle it.
  return { variable, what, within: account ? { account } : { profile: profile || "default" } };
}

export function exampleIdAdvice(id: string | undefined): string | undefined {
  return id && isExampleId(id) ? "this is an example id; replace it with your own" : undefined;
}

function adminRangeAdvice(cidr: string): string | undefined {
  if (cidr === EVERYWHERE) return `${cidr} opens the cluster's APIs to the whole internet; list your own addresses`;
  return isExampleRange(cidr) ? `${cidr} is an example range; replace it with the address you deploy from` : undefined;
}

function tagAdvice(key: string, value: string): string | undefined {
  return isPortableTag(value, key)
    ? undefined
    : "only EC2 resources get this tag; for IAM, SQS and load balancers too, use letters, digits, spaces and _.:/=+-@";
}

export const awsChecks: Check<AwsVariables>[] = [
  ({ availability_zones, region }) =>
    availability_zones.flatMap((zone) =>
      problem(
        ["availability_zones"],
        regionOf(zone) !== region && `${zone} is not in ${region}; use zones such as ${region}a`,
      ),
    ),
  ({ tags }) => under(["tags"], tagProblems(tags)),
  ({ tags }) => Object.entries(tags).flatMap(([key, value]) => warning(["tags", key], tagAdvice(key, value))),
  ({ project }) => warning(["project"], project && tagAdvice("Project", project)),
  ({ allowed_admin_cidrs: cidrs }) => [
    ...cidrs.flatMap((cidr) => warning(["allowed_admin_cidrs"], adminRangeAdvice(cidr))),
    ...warning(
      ["allowed_admin_cidrs"],
      cidrs.length === 0 && "nobody may reach the cluster's APIs, not even Terraform; add the address you deploy from",
    ),
  ],
  ({ aws_account_id }) =>
    warning(["aws_account_id"], aws_account_id === "123456789012" && "this is an example id; replace it with your own"),
  (v) => problem(["vpc_cidr"], v.existing_vpc && v.vpc_cidr && "existing_vpc has its own range; remove one of the two"),
  (v) =>
    problem(
      ["single_nat_gateway"],
      v.existing_vpc && v.single_nat_gateway && "existing_vpc has its own gateways; remove this",
    ),
  ({ existing_vpc: vpc, availability_zones: { length: wanted } }) => {
    if (!vpc) return [];
    const perZone = ({ length }: string[]): string | false =>
      length !== wanted && `${length} subnets for ${wanted} availability_zones; list one in each zone`;
    return under(
      ["existing_vpc"],
      [
        ...warning(["vpc_id"], exampleIdAdvice(vpc.vpc_id)),
        ...problem(["private_subnet_ids"], perZone(vpc.private_subnet_ids)),
        ...problem(["public_subnet_ids"], vpc.public_subnet_ids.length > 0 && perZone(vpc.public_subnet_ids)),
        ...problem(
          ["egress_cidrs"],
          vpc.egress_cidrs?.length === 0 && "nodes could not reach their endpoint; list a range, or leave it out",
        ),
      ],
    );
  },
];
