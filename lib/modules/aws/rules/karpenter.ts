import type { Taint } from "../../../core/kubernetes";
import { dnsLabelRule } from "../../../core/names";
import { ifSet, patternRule, problem, under, wholeNumberRule, type Problem, type Rule } from "../../../core/problems";
import { poolSchedulingProblems, poolSizeRule, taintProblems, type PoolNodes } from "../../pools/pool";
import { instanceChoiceProblems, type InstanceChoice } from "./instance-choice";
import { clusterTags, MOST_TAGS, type ClusterIdentity, type Tags } from "./tags";

export const CONSOLIDATION_POLICIES = ["WhenEmptyOrUnderutilized", "WhenEmpty"] as const;

/** The limits on the total resources of a pool's nodes. */
export interface PoolLimits {
  /** The number of vCPUs. */
  readonly cpu?: number;
  /** The amount of memory with its unit, as in `256Gi`. */
  readonly memory?: string;
  /** The number of NVIDIA GPUs. */
  readonly gpu?: number;
}

/** Workers that Karpenter launches one by one, each of the cheapest type that fits the waiting pods. */
export interface KarpenterPool extends PoolNodes, InstanceChoice {
  /** The resource limits. A pool needs a CPU or memory limit, or both `instanceTypes` and `maxSize`. */
  readonly limits?: PoolLimits;
  /**
   * The maximum node count. Karpenter checks it only between bursts of launches, so only `limits` bounds a burst.
   * @default any number
   */
  readonly maxSize?: number;
  /** @default WhenEmptyOrUnderutilized */
  readonly consolidationPolicy?: (typeof CONSOLIDATION_POLICIES)[number];
  /** The time after a node's pods last changed before the node may be consolidated, or `Never`. @default 5m */
  readonly consolidateAfter?: string;
  /**
   * The age at which a node is replaced, or `Never`.
   * @default 720h
   */
  readonly expireAfter?: string;
  /** The time that a drain may take before the remaining pods are deleted. @default 10m */
  readonly terminationGracePeriod?: string;
  /**
   * On EKS, the release of Amazon Linux 2023, as in `v20260801`.
   * @default latest: each new release replaces the nodes
   */
  readonly amiVersion?: string;
}

/** Keeps pods off a node until Karpenter has given it its pool's labels and taints. Only Karpenter removes it. */
export const UNREGISTERED_TAINT: Taint = { key: "karpenter.sh/unregistered", effect: "NoExecute" };

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600 };

export function durationSeconds(duration: string): number {
  const parts = [...duration.matchAll(/(\d+)([smh])/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_SECONDS[unit] ?? 0), 0);
}

/** Karpenter's schema accepts any number of digits, but its controller cannot parse 293 years or more. */
const LONGEST_DURATION_HOURS = 1_000_000;

function durationRule(shortest: string, orNever: boolean): Rule<string> {
  return (duration) => {
    if (orNever && duration === "Never") return undefined;
    const days = /^(\d+)d$/.exec(duration)?.[1];
    if (days) return `Karpenter has no unit for days; write "${Number(days) * 24}h"`;
    if (!/^(\d+[smh])+$/.test(duration)) {
      return `write a duration such as "30s", "15m" or "1h30m"${orNever ? ', or "Never"' : ""}`;
    }
    const seconds = durationSeconds(duration);
    return seconds < durationSeconds(shortest) || seconds > LONGEST_DURATION_HOURS * 3600
      ? `use from ${shortest} to ${LONGEST_DURATION_HOURS}h`
      : undefined;
  };
}

const memoryRule = patternRule(/^\d+(\.\d+)?[MGT]i?$/, 'write an amount with its unit, as in "64Gi"');
const countRule = wholeNumberRule(0, 1_000_000);

function limitProblems({ limits: { cpu, memory, gpu } = {}, maxSize, instanceTypes }: KarpenterPool): Problem[] {
  const bounded = cpu !== undefined || memory !== undefined || (maxSize !== undefined && instanceTypes);
  return [
    ...problem(
      ["limits"],
      !bounded && "missing a cpu or memory limit, so the bill has no bound; set one, as in { cpu = 100 }",
    ),
    ...ifSet(["limits", "cpu"], cpu, countRule),
    ...ifSet(["limits", "memory"], memory, memoryRule),
    ...ifSet(["limits", "gpu"], gpu, countRule),
    ...ifSet(["maxSize"], maxSize, poolSizeRule),
  ];
}

const isKarpenters = (key: string): boolean => /^[^/]*karpenter\.(sh|k8s\.aws)(\/|$)/.test(key);

/** A NodePool allows 100 labels, and the pool label takes one. */
const MOST_LABELS = 99;

function schedulingProblems({ labels = {}, taints = [], startupTaints = [], maxPods }: KarpenterPool): Problem[] {
  const slots = taints.map(({ key, effect }) => `${key}:${effect}`);
  const repeated = slots.find((slot, index) => slots.indexOf(slot) !== index);
  const own = "Karpenter keeps this prefix for itself; use another";
  return [
    ...poolSchedulingProblems({ labels, taints, startupTaints, maxPods }),
    ...Object.keys(labels).flatMap((key) => problem(["labels", key], isKarpenters(key) && own)),
    ...problem(["labels"], Object.keys(labels).length > MOST_LABELS && `use ${MOST_LABELS} labels at most`),
    ...taintProblems({ taints, startupTaints }, ({ key }) => isKarpenters(key) && `${key}: ${own}`),
    ...problem(["taints"], repeated && `${repeated} has two values, and a node takes one; keep one`),
  ];
}

const amiVersionRule = patternRule(/^(latest|v\d{8})$/, 'write "latest", or a release such as "v20260801"');

/** Validates a pool's own settings. `typeRule` checks that its operating system can run on an instance type. */
export function karpenterPoolProblems(name: string, pool: KarpenterPool, typeRule: Rule<string>): Problem[] {
  return [
    ...problem([], dnsLabelRule(name)),
    ...instanceChoiceProblems(pool, typeRule),
    ...limitProblems(pool),
    ...schedulingProblems(pool),
    ...ifSet(["consolidateAfter"], pool.consolidateAfter, durationRule("0s", true)),
    // A node that expires before it has joined would be replaced endlessly.
    ...ifSet(["expireAfter"], pool.expireAfter, durationRule("15m", true)),
    ...ifSet(["terminationGracePeriod"], pool.terminationGracePeriod, durationRule("1s", false)),
    ...ifSet(["amiVersion"], pool.amiVersion, amiVersionRule),
  ];
}

/** Returns the tags for Karpenter to put on a pool's instances, volumes and launch templates. */
export function karpenterTags(identity: ClusterIdentity, pool: string): Tags {
  return {
    ...clusterTags({ ...identity, tags: { ManagedBy: "karpenter", ...identity.tags } }),
    Name: `${identity.clusterName}-${pool}`,
    NodeType: "worker",
    Pool: pool,
  };
}

/** Karpenter adds five tags of its own. The tags that EC2 Fleet adds do not count toward the limit. */
const MOST_OF_OUR_TAGS = MOST_TAGS - 5;

export function karpenterTagProblems(identity: ClusterIdentity): Problem[] {
  const keys = Object.keys(karpenterTags(identity, ""));
  const excess = keys.length - MOST_OF_OUR_TAGS;
  return under(
    ["tags"],
    problem([], excess > 0 && `with Karpenter's own, an instance would pass AWS's ${MOST_TAGS} tags; remove ${excess}`),
    keys.flatMap((key) => problem([key], key.startsWith("eks:") && "Karpenter and EKS set such keys; choose another")),
  );
}
