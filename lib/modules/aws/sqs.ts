import { CloudwatchEventRule } from "@cdktf/provider-aws/lib/cloudwatch-event-rule";
import { CloudwatchEventTarget } from "@cdktf/provider-aws/lib/cloudwatch-event-target";
import { SqsQueue, type SqsQueueConfig } from "@cdktf/provider-aws/lib/sqs-queue";
import { SqsQueuePolicy } from "@cdktf/provider-aws/lib/sqs-queue-policy";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { shorten } from "../../core/names";
import { ifSet } from "../../core/problems";
import { dependenciesOf } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { condition, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import type { Protection } from "../../terraform/protection";
import { identityProblems, serviceTags } from "./identity";
import { policyDocument, type Statement } from "./policies/document";
import type { GrantTarget } from "./policies/grants";
import { eventQueueName, eventQueueNameRule } from "./rules/queues";
import type { ClusterIdentity } from "./rules/tags";

const DAY_SECONDS = 86400;

export interface SqsProps extends ClusterIdentity, Dependent {
  /** The name of the queue of `Sqs`. That of its dead letters has `-dlq` after it. @default `<environment>-events` */
  readonly name?: string;
  /** @default on: a plan that would rename the event queues, and so replace them, fails */
  readonly protection?: Pick<Protection, "enabled">;
}

function encryption({ kmsKeyArn }: ClusterIdentity): Pick<SqsQueueConfig, "kmsMasterKeyId" | "sqsManagedSseEnabled"> {
  return kmsKeyArn ? { kmsMasterKeyId: kmsKeyArn } : { sqsManagedSseEnabled: true };
}

/** Guards a queue's name, because Terraform would rename a queue by deleting it together with its messages. */
function named(name: string, { protection }: SqsProps): Pick<SqsQueueConfig, "name" | "lifecycle"> {
  if (protection?.enabled === false) return { name };
  // `try` is needed because Terraform also evaluates the postcondition after a failed creation.
  const deployed = hcl`try(self.name, ${name})`;
  const keepsName = condition(
    hcl`${deployed} == ${name}`,
    `The queue ${deployed} would be deleted with its messages, to make ${name}. Put the old environment or event_queue_name back. ` +
      "To replace the queues, apply with a -replace for each.",
  );
  return { name, lifecycle: { ignoreChanges: ["name"], postcondition: [keepsName] } };
}

/** The environment's event queue, and the queue for messages that fail three times. */
export class Sqs extends Construct implements GrantTarget {
  readonly queue: SqsQueue;
  readonly deadLetterQueue: SqsQueue;
  /** The ARN of `queue`, so that a role's grants take this construct. */
  readonly arn: string;
  readonly kmsKeyArn?: string;

  constructor(scope: Construct, id: string, props: SqsProps) {
    super(scope, id);
    const { name = eventQueueName(props.environment) } = props;
    checkProps(this, props, [...identityProblems(props), ...ifSet(["name"], props.name, eventQueueNameRule)]);
    const shared = { ...encryption(props), tags: serviceTags(props), dependsOn: dependenciesOf(this, props.dependsOn) };
    this.deadLetterQueue = new SqsQueue(this, "events_dlq", {
      ...shared,
      ...named(`${name}-dlq`, props),
      messageRetentionSeconds: 14 * DAY_SECONDS,
    });
    this.queue = new SqsQueue(this, "events", {
      ...shared,
      ...named(name, props),
      messageRetentionSeconds: 4 * DAY_SECONDS,
      receiveWaitTimeSeconds: 20,
      redrivePolicy: JSON.stringify({ deadLetterTargetArn: this.deadLetterQueue.arn, maxReceiveCount: 3 }),
    });
    this.arn = this.queue.arn;
    this.kmsKeyArn = props.kmsKeyArn;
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

/** The queue `<cluster>-interruptions`, and the EventBridge rules that send it instance interruption events. */
export class InterruptionQueue extends Construct {
  readonly queue: SqsQueue;
  readonly queueName: string;
  readonly rules: Readonly<Record<string, CloudwatchEventRule>>;
  /** The resources that must exist before events reach the queue. */
  readonly delivery: readonly ITerraformDependable[];

  constructor(scope: Construct, id: string, props: SqsProps) {
    super(scope, id);
    checkProps(this, props, identityProblems(props));
    const tags = serviceTags(props);
    this.queueName = `${props.clusterName}-interruptions`;
    this.queue = new SqsQueue(this, "Resource", {
      name: this.queueName,
      // Retention is short, because a spot instance is gone two minutes after its notice.
      messageRetentionSeconds: 300,
      ...encryption(props),
      dependsOn: dependenciesOf(this, props.dependsOn),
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
    const onlyTls: Statement = {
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
