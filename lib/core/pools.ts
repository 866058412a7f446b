import type { Thresholds } from "./headroom";
import { nodeLabelProblems, taintRule, type Taint } from "./kubernetes";
import { problem, under, wholeNumberRule, type Problem } from "./problems";

/** The label that names a node's pool. */
export const POOL_LABEL = "cdktf-clusters/pool";

/** The label of a spot pool's nodes. */
export const SPOT_LABEL = { "cdktf-clusters/spot": "true" } as const;

export const AUTOSCALERS = ["cluster-autoscaler", "karpenter"] as const;
export type Autoscaler = (typeof AUTOSCALERS)[number];

/** What a pool's nodes are like, under either autoscaler. */
export interface PoolNodes {
  /** @default false */
  readonly spot?: boolean;
  /** @default only the label that names the pool */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default none */
  readonly taints?: readonly Taint[];
  /**
   * Taints that a node starts with and that a DaemonSet removes. The autoscaler waits for that, and launches no other node.
   * @default none
   */
  readonly startupTaints?: readonly Taint[];
  /** @default every zone of the network */
  readonly availabilityZones?: readonly string[];
  /** @default the cluster's image */
  readonly amiId?: string;
  /**
   * The Talos extensions that the pool's image holds, so that an upgrade keeps them.
   * @default the cluster's
   */
  readonly extensions?: readonly string[];
  /** @default 50 */
  readonly rootVolumeSizeGiB?: number;
  /**
   * The thresholds that a `Headroom` holds the pool to. A group is then tagged so that placeholders do not keep its nodes.
   * @default the pool grows when a pod cannot be scheduled
   */
  readonly scaleUpAt?: Thresholds;
  /**
   * Whether the nodes have NVIDIA GPUs. `withGpus` sets it, with the labels and the taint that go with it.
   * @default false
   */
  readonly gpu?: boolean;
}

/** A set of like workers that Cluster Autoscaler grows and shrinks. */
export interface WorkerPool extends PoolNodes {
  /** Types of one size and architecture. On demand, the first is preferred. */
  readonly instanceTypes: readonly string[];
  readonly minSize: number;
  readonly maxSize: number;
  /**
   * Whether a node goes as soon as its pods fit elsewhere, however full it is.
   * @default only if at most half of it is requested
   */
  readonly shrinksEagerly?: boolean;
}

/** The labels of a pool's nodes. Both the machine config and the autoscaler's tags come from here. */
export function poolLabels(name: string, pool: Pick<PoolNodes, "labels" | "spot">): Record<string, string> {
  return { ...pool.labels, ...(pool.spot && SPOT_LABEL), [POOL_LABEL]: name };
}

/** The taints with which a pool's nodes register. */
export function registeredTaints({
  taints = [],
  startupTaints = [],
}: Pick<PoolNodes, "taints" | "startupTaints">): Taint[] {
  return [...taints, ...startupTaints];
}

/** Kubernetes is tested with up to 5,000 nodes. */
export const poolSizeRule = wholeNumberRule(0, 5000);

export function poolSizeProblems({ minSize, maxSize }: Pick<WorkerPool, "minSize" | "maxSize">): Problem[] {
  return [
    ...problem(["minSize"], poolSizeRule(minSize)),
    ...problem(
      ["maxSize"],
      poolSizeRule(maxSize) ?? (maxSize < minSize && `below the minimum of ${minSize}; raise it or lower the minimum`),
    ),
  ];
}

export function poolSchedulingProblems(pool: Pick<PoolNodes, "labels" | "taints" | "startupTaints">): Problem[] {
  const { labels = {}, taints = [], startupTaints = [] } = pool;
  const keys = registeredTaints(pool).map(({ key }) => key);
  const repeated = startupTaints.find(({ key }) => keys.indexOf(key) !== keys.lastIndexOf(key));
  return [
    ...under(["labels"], nodeLabelProblems(labels)),
    ...problem(["labels", POOL_LABEL], POOL_LABEL in labels && "this label is set to the pool's name; remove it"),
    ...taints.flatMap((taint) => problem(["taints"], taintRule(taint))),
    ...startupTaints.flatMap((taint) => problem(["startupTaints"], taintRule(taint))),
    ...problem(
      ["startupTaints"],
      repeated && `the pool has another taint with the key "${repeated.key}", which would be ignored too; keep one`,
    ),
  ];
}
