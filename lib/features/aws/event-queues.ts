import type { Claim } from "../../core/claims";
import { warning, type Problem } from "../../core/problems";
import { eventQueueName } from "../../modules/aws/rules/queues";
import { Sqs } from "../../modules/aws/sqs";
import type { ClusterSpec } from "../../spec/cluster";
import { NameGuard } from "../../terraform/guard";
import type { ClusterStack } from "../../terraform/stack";
import { awsClaim } from "./claims";

const onByDefault = ({ hosting }: ClusterSpec): boolean => hosting.system === "talos" && hosting.inAws;

/** Returns the name of the cluster's event queue, if it has one. */
export function eventQueueOf(spec: ClusterSpec): string | undefined {
  const { requested = onByDefault(spec), name = eventQueueName(spec.identity.environment) } =
    spec.aws?.eventQueues ?? {};
  return requested ? name : undefined;
}

export function eventQueueWarnings(spec: ClusterSpec): Problem[] {
  const isUnused = spec.aws?.eventQueues?.name && !eventQueueOf(spec);
  return warning(
    ["aws", "eventQueues", "name"],
    isUnused && "there are no queues; remove this, or set enable_event_queues = true",
  );
}

export function eventQueueClaims(spec: ClusterSpec): Claim[] {
  const [{ aws }, name] = [spec, eventQueueOf(spec)];
  if (!aws || !name) return [];
  return [
    awsClaim(aws, aws.eventQueues?.name ? "event_queue_name" : "environment", `the queue ${name} in ${aws.region}`),
  ];
}

/** Adds the event queues, if the cluster has them. Only `enable_event_queues = false` removes them, and a dropped line does not. */
export function addEventQueues(stack: ClusterStack, spec: ClusterSpec): Sqs | undefined {
  const { identity, protection, aws } = spec;
  const name = eventQueueOf(spec);
  const guard =
    !onByDefault(spec) &&
    new NameGuard(stack, "queues_guard", {
      kind: "node",
      names: name ? ["events"] : [],
      protection: { enabled: protection.enabled, remove: aws?.eventQueues?.requested === false ? ["events"] : [] },
      releasedBy: "until_enable_event_queues_is_false",
    });
  const dependsOn = guard ? [guard.resource] : undefined;
  return name ? new Sqs(stack, "sqs", { ...identity, protection, name: aws?.eventQueues?.name, dependsOn }) : undefined;
}
