import { problem, type Problem } from "../core/problems";

/** The settings that say what a plan may destroy. */
export interface Protection {
  /**
   * Whether a plan that would destroy or replace a node, a data volume or the cluster's secrets fails.
   * @default true
   */
  readonly enabled?: boolean;
  /**
   * The nodes (`wn-01`, including its volume) and volumes (`wn-01/data`) that are undeclared and may be destroyed.
   * @default none
   */
  readonly remove?: readonly string[];
  /**
   * Declared nodes (`wn-01`, which leaves its volume guarded) and volumes (`wn-01/data`) that may be replaced.
   * @default none
   */
  readonly rebuild?: readonly string[];
  /** Whether a plan may stop a control plane that etcd's quorum needs. @default false */
  readonly allowQuorumLoss?: boolean;
  /**
   * Whether EC2, the load balancer, EKS and Proxmox refuse a deletion themselves, which holds outside Terraform too.
   * @default the flags that EC2 and EKS have stay as they are, and the others are off
   */
  readonly termination?: boolean;
}

/** The prop through which a caller says what a plan may destroy. */
export interface Protected {
  /** @default on, with nothing released */
  readonly protection?: Protection;
}

/** The input of a disabled guard. A plan does not show `prevent_destroy`, so a plan review looks for this instead. */
export const UNGUARDED = "unguarded";

/**
 * Returns the flag of a resource whose provider cannot lift it while destroying. It goes off with the guards, so that the
 * deploy before a destroy lifts it.
 */
export function deletionFlag({ termination, enabled = true }: Protection = {}): boolean | undefined {
  return termination && enabled;
}

export function dataVolumeName(node: string): string {
  return `${node}/data`;
}

export function isDataVolumeName(name: string): boolean {
  return name.endsWith("/data");
}

/** Returns the names of the nodes, or of the data volumes, whose guard is lifted. */
export function releasedNames({ remove = [], rebuild = [] }: Protection, kind: "node" | "volume"): string[] {
  const volumesOfRemoved = remove.filter((name) => !isDataVolumeName(name)).map(dataVolumeName);
  return [...remove, ...volumesOfRemoved, ...rebuild].filter((name) => isDataVolumeName(name) === (kind === "volume"));
}

/** Validates `remove` and `rebuild` against the names of the declared nodes and volumes. */
export function protectionProblems({ remove = [], rebuild = [] }: Protection, declared: readonly string[]): Problem[] {
  return [
    ...remove.flatMap((name) =>
      problem(
        ["remove"],
        declared.includes(name) &&
          `"${name}" is still declared, and this list only permits a removal; drop its declaration too, or take it off the list`,
      ),
    ),
    ...rebuild.flatMap((name) =>
      problem(
        ["rebuild"],
        !declared.includes(name) &&
          `"${name}" is not a declared node or data volume; correct it or take it off the list`,
      ),
    ),
  ];
}
