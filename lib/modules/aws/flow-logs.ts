import { CloudwatchLogGroup } from "@cdktf/provider-aws/lib/cloudwatch-log-group";
import { FlowLog } from "@cdktf/provider-aws/lib/flow-log";
import type { Vpc } from "@cdktf/provider-aws/lib/vpc";
import { Construct } from "constructs";
import { ec2Tags, serviceTags } from "./identity";
import { actions } from "./policies/document";
import { Role } from "./role";
import { DEFAULT_LOG_RETENTION_DAYS } from "./rules/logs";
import type { ClusterIdentity } from "./rules/tags";

export interface FlowLogsProps extends ClusterIdentity {
  readonly region: string;
  readonly vpc: Vpc;
  /** @default 90 */
  readonly logRetentionDays?: number;
}

/** Records a VPC's accepted and rejected connections in the log group `/aws/vpc/<cluster>/flow-logs`. */
export class FlowLogs extends Construct {
  readonly resource: FlowLog;
  readonly logGroup: CloudwatchLogGroup;

  constructor(scope: Construct, id: string, props: FlowLogsProps) {
    super(scope, id);
    const { vpc, logRetentionDays = DEFAULT_LOG_RETENTION_DAYS } = props;
    this.logGroup = new CloudwatchLogGroup(this, "group", {
      name: `/aws/vpc/${props.clusterName}/flow-logs`,
      retentionInDays: logRetentionDays,
      kmsKeyId: props.kmsKeyArn,
      tags: serviceTags(props),
    });
    const role = new Role(this, "role", {
      ...props,
      name: "flow-logs-role",
      trust: {
        Action: ["sts:AssumeRole"],
        Principal: { Service: "vpc-flow-logs.amazonaws.com" },
        Condition: { StringEquals: { "aws:SourceAccount": vpc.ownerId } },
      },
    });
    // The role cannot create the group, or a late delivery would bring it back after a destroy.
    const mayWrite = role.grant("flow-logs", [
      {
        Action: actions("logs", "CreateLogStream DescribeLogStreams PutLogEvents"),
        Resource: `${this.logGroup.arn}:*`,
      },
      { Action: ["logs:DescribeLogGroups"], Resource: "*" },
    ]);
    this.resource = new FlowLog(this, "Resource", {
      vpcId: vpc.id,
      trafficType: "ALL",
      logDestination: this.logGroup.arn,
      iamRoleArn: role.resource.arn,
      tags: ec2Tags(props, "flow-logs"),
      dependsOn: [mayWrite],
    });
  }
}
