import { flag, map, number, object, oneOf, set, text } from "../../config/types";
import { boundaryRule, keyArnRule, roleArnRule } from "../../modules/aws/rules/account";
import { endpointServiceRule } from "../../modules/aws/rules/endpoints";
import { idRule } from "../../modules/aws/rules/ids";
import { RULE_GROUPS } from "../../modules/aws/rules/ingress";
import { DEFAULT_LOG_RETENTION_DAYS, logRetentionRule } from "../../modules/aws/rules/logs";
import { sourceRangeRule } from "../../modules/aws/rules/network";
import { eventQueueNameRule } from "../../modules/aws/rules/queues";
import { PROTOCOLS } from "../../modules/aws/rules/traffic";

const trimmed = (written: string): string => written.trim();
const arn = (rule: typeof keyArnRule): ReturnType<typeof text> => text((written) => rule(trimmed(written)), trimmed);

const ingressRule = object({
  group: oneOf(RULE_GROUPS).describe("The security group. On EKS, `control-plane` is the private endpoint."),
  protocol: oneOf(PROTOCOLS).default("tcp").describe("The protocol."),
  port: number().optional().describe("The port, or the first of a range. TCP and UDP need it."),
  last_port: number().optional().describe("The last port of a range."),
  cidrs: set(text(sourceRangeRule)).optional().describe("The ranges to admit."),
  security_group_ids: set(text(idRule("sg")))
    .optional()
    .describe("The security groups to admit."),
  prefix_list_ids: set(text(idRule("pl")))
    .optional()
    .describe("The managed prefix lists to admit."),
});

/** The variables that fit a cluster to the rules of a company's account. Every platform with a region has them. */
export const accountVariables = {
  assume_role_arn: arn(roleArnRule)
    .optional()
    .describe("A role that the provider, an S3 backend and the commands assume."),
  permissions_boundary: arn(boundaryRule).optional().describe("The ARN of the policy that limits every role and user."),
  kms_key_arn: arn(keyArnRule)
    .optional()
    .describe("The key of every volume, queue, bucket and log group. Defaults to AWS's own keys."),
  vpc_endpoints: set(text(endpointServiceRule))
    .optional()
    .describe("The services that get a VPC endpoint, such as `s3`, which is a free gateway, or `ecr.api`."),
  enable_flow_logs: flag().optional().describe("Records the VPC's connections in CloudWatch Logs. Defaults to off."),
  log_retention_days: number(logRetentionRule)
    .optional()
    .describe(`How long CloudWatch keeps the flow logs; 0 is for ever. Defaults to ${DEFAULT_LOG_RETENTION_DAYS}.`),
  security_group_rules: map(ingressRule).optional().describe("Further inbound rules, by name."),
  enable_event_queues: flag()
    .optional()
    .describe("Creates a queue for your own use, with one for its dead letters. Defaults to on only for Talos on AWS."),
  event_queue_name: text(eventQueueNameRule)
    .optional()
    .describe("That queue's name. Defaults to `<environment>-events`."),
};
