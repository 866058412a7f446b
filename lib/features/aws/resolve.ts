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
    ...v.pick("assume_role_arn", "vpc_endpoints", "log_retention_days"),
    flowLogs: v.at("enable_flow_logs"),
    securityGroupRules: v
      .at("security_group_rules")
      .ifSet(
        (rules) =>
          rules.each((rule) =>
            rule.resolve(
              rule.pick("group", "protocol", "port", "last_port", "cidrs", "security_group_ids", "prefix_list_ids"),
            ),
          ).value,
      ),
    eventQueues: v.resolve({ requested: v.at("enable_event_queues"), name: v.at("event_queue_name") }),
  });
}
