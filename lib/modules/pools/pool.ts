import { sum } from "../../core/collections";
import { nodeLabelProblems, taintRule, type Taint } from "../../core/kubernetes";
import { eachField, ifSet, problem, under, wholeNumberRule, type Problem } from "../../core/problems";
import type { Thresholds } from "./thresholds";

/** The label that names a node's pool. */
export const POOL_LABEL = "cdktf-clusters/pool";

/** The label of a spot pool's nodes. */
export const SPOT_LABEL = { "cdktf-clusters/spot": "true" } as const;

export const AUTOSCALERS = ["cluster-autoscaler", "karpenter"] as const;
export type Autoscaler = (typeof AUTOSCALERS)[number];

/** The settings of a pool's nodes that apply to both autoscalers. */
export interface PoolNodes {
  /** @default false */
  readonly spot?: boolean;
  /** @default only the label that names the pool */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default none */
  readonly taints?: readonly Taint[];
  /**
   * Taints that a node starts with and a DaemonSet removes. The autoscaler waits instead of launching another node.
   * @default none
   */
  readonly startupTaints?: readonly Taint[];
  /** @default every zone of the network */
  readonly availabilityZones?: readonly string[];
  /** @default the cluster's image */
  readonly amiId?: string;
  /**
   * The Talos extensions in the pool's image, which are listed so that an upgrade keeps them.
   * @default the cluster's
   */
  readonly extensions?: readonly string[];
  /** The kernel arguments in the pool's Talos image. @default the cluster's */
  readonly kernelArgs?: readonly string[];
  /** The most pods that a node runs. @default 110 on Talos, and on EKS as many as the type has addresses for */
  readonly maxPods?: number;
  /** The limit on pods that follows from a patch or from the CNI's settings. The autoscalers are told of it. */
  readonly impliedMaxPods?: number;
  /** @default 50 */
  readonly rootVolumeSizeGiB?: number;
  /**
   * The utilization thresholds that `Headroom` enforces. The pool's Auto Scaling group is then tagged so that
   * placeholder pods do not block scale-down.
   * @default the pool grows when a pod cannot be scheduled
   */
  readonly scaleUpAt?: Thresholds;
  /** Whether the nodes have NVIDIA GPUs. `withGpus` sets it along with the GPU labels and taint. @default false */
  readonly gpu?: boolean;
}

/** A set of similar workers that Cluster Autoscaler grows and shrinks. */
export interface WorkerPool extends PoolNodes {
  /** The instance types, which share one size and architecture. An on-demand pool prefers the first. */
  readonly instanceTypes: readonly string[];
  readonly minSize: number;
  readonly maxSize: number;
  /**
   * Whether a node is removed as soon as its pods fit elsewhere, however full it is.
   * @default only if at most half of it is requested
   */
  readonly shrinksEagerly?: boolean;
}

/** Returns the labels of a pool's nodes, for both the machine config and the autoscaler's tags. */
export function poolLabels(name: string, pool: Pick<PoolNodes, "labels" | "spot">): Record<string, string> {
  return { ...pool.labels, ...(pool.spot && SPOT_LABEL), [POOL_LABEL]: name };
}

/** Returns the taints with which a pool's nodes register. */
export function registeredTaints(pool: Pick<PoolNodes, "taints" | "startupTaints">): Taint[] {
  const { taints = [], startupTaints = [] } = pool;
  return [...taints, ...startupTaints];
}

/** Returns the most pods that a node of the pool runs, if that is not the system's default. */
export function podLimit(pool: Pick<PoolNodes, "maxPods" | "impliedMaxPods">): number | undefined {
  return pool.impliedMaxPods ?? pool.maxPods;
}

/** Fewer pods would not fit the DaemonSets and a workload. */
export const maxPodsRule = wholeNumberRule(8, 1000);

/** Kubernetes is tested with up to 5,000 nodes. */
export const poolSizeRule = wholeNumberRule(0, 5000);

export function poolSizeProblems({ minSize, maxSize }: Pick<WorkerPool, "minSize" | "maxSize">): Problem[] {
  return eachField({
    minSize: poolSizeRule(minSize),
    maxSize:
      poolSizeRule(maxSize) ?? (maxSize < minSize && `below the minimum of ${minSize}; raise it or lower the minimum`),
  });
}

/** Validates each of a pool's taints and startup taints. */
export function taintProblems(
  pool: Pick<PoolNodes, "taints" | "startupTaints">,
  rule: (taint: Taint) => string | false | undefined,
): Problem[] {
  return (["taints", "startupTaints"] as const).flatMap((list) =>
    (pool[list] ?? []).flatMap((taint) => problem([list], rule(taint))),
  );
}

export function poolSchedulingProblems(
  pool: Pick<PoolNodes, "labels" | "taints" | "startupTaints" | "maxPods">,
): Problem[] {
  const { labels = {}, startupTaints = [] } = pool;
  const keys = registeredTaints(pool).map(({ key }) => key);
  const repeated = startupTaints.find(({ key }) => keys.indexOf(key) !== keys.lastIndexOf(key));
  return [
    ...under(["labels"], nodeLabelProblems(labels)),
    ...problem(["labels", POOL_LABEL], POOL_LABEL in labels && "this label is set to the pool's name; remove it"),
    ...taintProblems(pool, taintRule),
    ...ifSet(["maxPods"], pool.maxPods, maxPodsRule),
    ...problem(
      ["startupTaints"],
      repeated && `the pool has another taint with the key "${repeated.key}", which would be ignored too; keep one`,
    ),
  ];
}

/** Returns the pools' total maximum node count. A pool that has only resource limits counts as zero. */
export function mostPoolNodes(pools: Readonly<Record<string, { readonly maxSize?: number }>>): number {
  return sum(Object.values(pools).map(({ maxSize = 0 }) => maxSize));
}

/** The settings of a pool that can hold no token, as `checkProps` takes them. */
export const POOL_AT_SYNTH = ["availabilityZones", "extensions", "kernelArgs", "startupTaints", "taints", "labels.#"];
