import { problem, wholeNumberRule, type Problem } from "../../core/problems";

/** The share of a pool's allocatable resources that pods may request. The pool grows when either is exceeded. */
export interface Thresholds {
  /** @default memory is not watched */
  readonly memoryPercent?: number;
  /** @default CPU is not watched */
  readonly cpuPercent?: number;
}

export const HEADROOM_NAMESPACE = "headroom";

/** The lowest priority at which pending pods still make Cluster Autoscaler add a node. */
export const PLACEHOLDER_PRIORITY = -10;

const LOWEST_PERCENT = 30;
const HIGHEST_PERCENT = 95;

/**
 * The maximum size of a placeholder pod, as a fraction of the share that pods may use. A node can waste up to one
 * placeholder's capacity, so this bounds how early a pool grows and how far it overshoots under an even load.
 */
const GRAIN = 1 / 12;

const stated = ({ memoryPercent, cpuPercent }: Thresholds): number[] =>
  [memoryPercent, cpuPercent].filter((percent) => percent !== undefined);

/**
 * Returns how many placeholder pods reserve one node's spare capacity. An empty node fits about twelve more
 * placeholders than it adds, so the pool stops growing.
 */
export function placeholdersPerNode(thresholds: Thresholds): number {
  return Math.max(...stated(thresholds).map((percent) => Math.ceil((100 - percent) / (percent * GRAIN) - 1e-9)));
}

/**
 * Returns the average number of placeholder pods per node. It is below the full number because gaps between pods are
 * spare capacity too, and a shrinking pool would otherwise keep one node too many. The total is rounded up, so a pool
 * of up to three nodes has the full number.
 */
export function placeholderRate(thresholds: Thresholds): number {
  return placeholdersPerNode(thresholds) - 0.25;
}

/** Returns how many nodes stay with no load, as a node is removed only if all placeholders fit on the others. */
export function idleNodes(thresholds: Thresholds): number {
  return Math.floor(100 / Math.min(...stated(thresholds)));
}

function percentRule(percent: number): string | undefined {
  const fault = wholeNumberRule(LOWEST_PERCENT, HIGHEST_PERCENT)(percent);
  if (!fault) return undefined;
  if (percent > 0 && percent < 1) return `this is a percentage, not a fraction; ${fault}`;
  if (percent < LOWEST_PERCENT)
    return `DaemonSets alone could pass it, and the pool would grow to its maximum; ${fault}`;
  return percent > HIGHEST_PERCENT ? `leaves no room for a pod to start in; ${fault}` : fault;
}

export function thresholdProblems(thresholds: Thresholds): Problem[] {
  return [
    ...problem([], stated(thresholds).length === 0 && "names no threshold; set one for memory or CPU, or remove it"),
    ...(["memoryPercent", "cpuPercent"] as const).flatMap((name) => {
      const percent = thresholds[name];
      return problem([name], percent !== undefined && percentRule(percent));
    }),
  ];
}

/** Returns the percentage of a pool's nodes that its lower threshold keeps free. */
export function spareShare(thresholds: Thresholds): number {
  return 100 - Math.min(...stated(thresholds));
}
