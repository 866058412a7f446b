import { SqsQueue } from "@cdktf/provider-aws/lib/sqs-queue";
import { Construct } from "constructs";
import type { ClusterIdentity } from "../../core/aws/tags";
import { checkProps } from "../../terraform/props";
import { identityProblems, serviceTags } from "./identity";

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
