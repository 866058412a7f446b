import { problem, wholeNumberRule, type Problem } from "./problems";

/** How much of a pool's allocatable resources pods may request before it grows. Passing either is enough. */
export interface Thresholds {
  /** @default memory is not watched */
  readonly memoryPercent?: number;
  /** @default CPU is not watched */
  readonly cpuPercent?: number;
}

export const HEADROOM_NAMESPACE = "headroom";

/** The lowest priority whose waiting pods still make Cluster Autoscaler add a node. */
export const PLACEHOLDER_PRIORITY = -10;

const LOWEST_PERCENT = 30;
const HIGHEST_PERCENT = 95;

/**
 * A placeholder is at most this fraction of the share that pods may use. A node can waste up to one placeholder's
 * worth of room, so this bounds how early a pool grows, and by how much it overshoots when its load is spread evenly.
 */
const GRAIN = 1 / 12;

const stated = ({ memoryPercent, cpuPercent }: Thresholds): number[] =>
  [memoryPercent, cpuPercent].filter((percent) => percent !== undefined);

/** Together they hold one node's spare share. An empty node takes about twelve more than it brings, so growth ends. */
export function placeholdersPerNode(thresholds: Thresholds): number {
  return Math.max(...stated(thresholds).map((percent) => Math.ceil((100 - percent) / (percent * GRAIN) - 1e-9)));
}

/**
 * How many placeholders each node brings, on average. The gaps that pods leave on a node are spare room too, and with the
 * full number a pool on its way down would keep a node more than it needs. The total is rounded up, so a pool of up to
 * three nodes has them all.
 */
export function placeholderRate(thresholds: Thresholds): number {
  return placeholdersPerNode(thresholds) - 0.25;
}

/** A node goes only if all placeholders, its own too, fit on the others. This many nodes stay even with no load. */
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
