import { CloudwatchEventRule } from "@cdktf/provider-aws/lib/cloudwatch-event-rule";
import { CloudwatchEventTarget } from "@cdktf/provider-aws/lib/cloudwatch-event-target";
import { SqsQueue } from "@cdktf/provider-aws/lib/sqs-queue";
import { SqsQueuePolicy } from "@cdktf/provider-aws/lib/sqs-queue-policy";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { ClusterIdentity } from "../../core/aws/tags";
import { mapValues } from "../../core/collections";
import { shorten } from "../../core/names";
import { checkProps } from "../../terraform/props";
import { identityProblems, serviceTags } from "./identity";
import { policyDocument } from "./policies/document";

const DAY_SECONDS = 86400;

export type SqsProps = ClusterIdentity;

/** The environment's event queue, and the queue for messages that fail three times. */
export class Sqs extends Construct {
  readonly queue: SqsQueue;
  readonly deadLetterQueue: SqsQueue;

  constructor(scope: Construct, id: string, props: SqsProps) {
    super(scope, id);
    checkProps(this, props, identityProblems(props));
    const shared = { sqsManagedSseEnabled: true, tags: serviceTags(props) };
    this.deadLetterQueue = new SqsQueue(this, "events_dlq", {
      ...shared,
      name: `${props.environment}-events-dlq`,
      messageRetentionSeconds: 14 * DAY_SECONDS,
    });
    this.queue = new SqsQueue(this, "events", {
      ...shared,
      name: `${props.environment}-events`,
      messageRetentionSeconds: 4 * DAY_SECONDS,
      receiveWaitTimeSeconds: 20,
      redrivePolicy: JSON.stringify({ deadLetterTargetArn: this.deadLetterQueue.arn, maxReceiveCount: 3 }),
    });
  }
}

const LONGEST_RULE_NAME = 64;

/** The source and detail type of each event that announces the end of an instance. */
const INTERRUPTIONS = {
  health: ["aws.health", "AWS Health Event"],
  spot: ["aws.ec2", "EC2 Spot Instance Interruption Warning"],
  rebalance: ["aws.ec2", "EC2 Instance Rebalance Recommendation"],
  state: ["aws.ec2", "EC2 Instance State-change Notification"],
  reservation: ["aws.ec2", "EC2 Capacity Reservation Instance Interruption Warning"],
} as const;

/** The queue `<cluster>-interruptions`, and the event rules that tell it of instances about to be taken away. */
export class InterruptionQueue extends Construct {
  readonly queue: SqsQueue;
  readonly queueName: string;
  readonly rules: Readonly<Record<string, CloudwatchEventRule>>;
  /** What must exist for events to arrive. */
  readonly delivery: readonly ITerraformDependable[];

  constructor(scope: Construct, id: string, props: SqsProps) {
    super(scope, id);
    checkProps(this, props, identityProblems(props));
    const tags = serviceTags(props);
    this.queueName = `${props.clusterName}-interruptions`;
    this.queue = new SqsQueue(this, "Resource", {
      name: this.queueName,
      // A spot instance is gone two minutes after its notice.
      messageRetentionSeconds: 300,
      sqsManagedSseEnabled: true,
      tags,
    });
    this.rules = mapValues(
      INTERRUPTIONS,
      ([source, type], name) =>
        new CloudwatchEventRule(this, name, {
          name: shorten(`${props.clusterName}-interruptions-${name}`, LONGEST_RULE_NAME),
          description: type,
          eventPattern: JSON.stringify({ source: [source], "detail-type": [type] }),
          tags,
        }),
    );
    const { arn } = this.queue;
    const fromOurRules = {
      Sid: "FromOurRules",
      Principal: { Service: "events.amazonaws.com" },
      Action: ["sqs:SendMessage"],
      Resource: arn,
      Condition: { ArnEquals: { "aws:SourceArn": Object.values(this.rules).map((rule) => rule.arn) } },
    };
    const onlyTls = {
      Sid: "OnlyTls",
      Effect: "Deny",
      Principal: { AWS: "*" },
      Action: ["sqs:*"],
      Resource: arn,
      Condition: { Bool: { "aws:SecureTransport": "false" } },
    };
    this.delivery = [
      new SqsQueuePolicy(this, "policy", { queueUrl: this.queue.url, policy: policyDocument([fromOurRules, onlyTls]) }),
      ...Object.entries(this.rules).map(
        ([name, rule]) =>
          new CloudwatchEventTarget(this, `${name}_target`, { rule: rule.name, targetId: "queue", arn }),
      ),
    ];
  }
}
