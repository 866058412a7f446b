import type { Tags } from "../../modules/aws/rules/tags";
import type { Aws } from "../aws";

/** An AWS resource that Kubernetes created and tagged with the cluster's name. */
export interface Leftover {
  /** The resource's id or name, as the AWS console shows it. */
  readonly name: string;
  readonly tags: Tags;
  readonly vpcId?: string;
  /** Why the resource stays, if its kind decides that. */
  readonly kept?: string;
  /** Requests the deletion, and may be called repeatedly. It returns false while the deletion is in progress. */
  readonly remove?: () => Promise<boolean>;
}

export interface Kind {
  readonly noun: string;
  find(aws: Aws, cluster: string): Promise<Leftover[]>;
}

/** The error for a deletion that cannot succeed by waiting. Its message tells the user what to do. */
export class Obstacle extends Error {}

/** Returns the `remove` function for a resource whose deletion is complete once AWS accepts the request. */
export function removedBy(request: () => Promise<unknown>): () => Promise<boolean> {
  return async () => {
    await request();
    return true;
  };
}
