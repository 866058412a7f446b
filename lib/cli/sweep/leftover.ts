import type { Tags } from "../../core/aws/tags";
import type { Aws } from "./aws";

/** Something that Kubernetes made under the cluster's name. */
export interface Leftover {
  /** Its id or name, as the console shows it. */
  readonly name: string;
  readonly tags: Tags;
  readonly vpcId?: string;
  /** Asks for its deletion, and may be called again. False means that it is still on its way out. */
  readonly remove?: () => Promise<boolean>;
}

export interface Kind {
  readonly noun: string;
  find(aws: Aws, cluster: string): Promise<Leftover[]>;
}

/** A deletion that waiting will not bring about. The message says what will. */
export class Obstacle extends Error {}

/** For a deletion that is complete once AWS accepts it. */
export function removedBy(request: () => Promise<unknown>): () => Promise<boolean> {
  return async () => {
    await request();
    return true;
  };
}
