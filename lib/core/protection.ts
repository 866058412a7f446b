import { problem, type Problem } from "./problems";

/** Which losses a plan may contain. */
export interface Protection {
  /**
   * Whether a plan that would destroy or replace a node, a data volume or the cluster's secrets fails.
   * @default true
   */
  readonly enabled?: boolean;
  /**
   * Nodes (`wn-01`, which includes its volume) and volumes (`wn-01/data`) that are no longer declared and may go.
   * @default none
   */
  readonly remove?: readonly string[];
  /**
   * Declared nodes (`wn-01`, which leaves its volume guarded) and volumes (`wn-01/data`) that may be replaced.
   * @default none
   */
  readonly rebuild?: readonly string[];
  /**
   * Whether a plan may stop a control plane that etcd's quorum needs.
   * @default false
   */
  readonly allowQuorumLoss?: boolean;
}

/** The input of a guard that holds nothing back. A plan does not show `prevent_destroy`, so this is how a review can tell. */
export const UNGUARDED = "unguarded";

export function dataVolumeName(node: string): string {
  return `${node}/data`;
}

export function isDataVolumeName(name: string): boolean {
  return name.endsWith("/data");
}

/** The nodes, or the data volumes, whose guard is lifted. */
export function releasedNames({ remove = [], rebuild = [] }: Protection, kind: "node" | "volume"): string[] {
  const volumesOfRemoved = remove.filter((name) => !isDataVolumeName(name)).map(dataVolumeName);
  return [...remove, ...volumesOfRemoved, ...rebuild].filter((name) => isDataVolumeName(name) === (kind === "volume"));
}

/** Checks the two lists against the names of the nodes and volumes that are declared. */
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
