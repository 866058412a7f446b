import { architectureOf, type Architecture } from "./aws/instance-types";
import { clusterTags, MOST_TAGS, type ClusterIdentity, type Tags } from "./aws/tags";
import type { Taint } from "./kubernetes";
import { dnsLabelRule } from "./names";
import { poolSchedulingProblems, poolSizeRule, type PoolNodes } from "./pools";
import { patternRule, problem, under, wholeNumberRule, type Problem, type Rule } from "./problems";

export const CONSOLIDATION_POLICIES = ["WhenEmptyOrUnderutilized", "WhenEmpty"] as const;

/** The most that a pool's nodes may have between them. */
export interface PoolLimits {
  /** In vCPUs. */
  readonly cpu?: number;
  /** With a unit, as in `256Gi`. */
  readonly memory?: string;
  /** NVIDIA GPUs. */
  readonly gpu?: number;
}

/** Workers that Karpenter launches one by one, each of the cheapest type that fits the waiting pods. */
export interface KarpenterPool extends PoolNodes {
  /** Types of one architecture. Give these or `instanceCategories`. */
  readonly instanceTypes?: readonly string[];
  /** The letters before a type's generation: `m` stands for m5, m7g and so on. */
  readonly instanceCategories?: readonly string[];
  /**
   * The oldest generation of the categories.
   * @default any
   */
  readonly minGeneration?: number;
  /** @default that of the types, or amd64 */
  readonly architecture?: Architecture;
  /** A pool needs a limit on CPU or memory, or `instanceTypes` and `maxSize`. */
  readonly limits?: PoolLimits;
  /**
   * The most nodes. Karpenter counts them only between bursts of launches, so one burst is bounded by `limits` alone.
   * @default any number
   */
  readonly maxSize?: number;
  /** @default WhenEmptyOrUnderutilized */
  readonly consolidationPolicy?: (typeof CONSOLIDATION_POLICIES)[number];
  /**
   * How long after its pods last changed a node may be consolidated, or `Never`.
   * @default 5m
   */
  readonly consolidateAfter?: string;
  /**
   * The age at which a node is replaced, or `Never`.
   * @default 720h
   */
  readonly expireAfter?: string;
  /**
   * How long a drain may take, after which the pods that remain are deleted.
   * @default 10m
   */
  readonly terminationGracePeriod?: string;
  /**
   * On EKS, the release of Amazon Linux 2023, as in `v20260801`.
   * @default latest: each new release replaces the nodes
   */
  readonly amiVersion?: string;
}

/** Keeps pods off a node until Karpenter has given it its pool's labels and taints. Only Karpenter removes it. */
export const UNREGISTERED_TAINT: Taint = { key: "karpenter.sh/unregistered", effect: "NoExecute" };

export function poolArchitecture(pool: Pick<KarpenterPool, "architecture" | "instanceTypes">): Architecture {
  const [first] = pool.instanceTypes ?? [];
  return first ? architectureOf(first) : (pool.architecture ?? "amd64");
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600 };

export function durationSeconds(duration: string): number {
  const parts = [...duration.matchAll(/(\d+)([smh])/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_SECONDS[unit] ?? 0), 0);
}

/** Karpenter's schema takes any number of digits, and its controller then cannot read one of 293 years. */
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

/** Passes over a value that is not set. */
const ifSet = <T>(value: T | undefined, rule: Rule<T>): string | undefined =>
  value === undefined ? undefined : rule(value);

const categoryRule = patternRule(
  /^[a-z]{1,4}$/,
  'not a category; write the letters before the generation, as "m" for m7g.large',
);

function instanceProblems(pool: KarpenterPool, typeRule: Rule<string>): Problem[] {
  const { instanceTypes: types, instanceCategories: categories, minGeneration } = pool;
  if (!types) {
    return [
      ...problem(["instanceTypes"], !categories && 'missing; list types, or categories such as ["c", "m", "r"]'),
      ...problem(["instanceCategories"], categories?.length === 0 && "list a category"),
      ...(categories ?? []).flatMap((category) => {
        const fault = categoryRule(category);
        return problem(["instanceCategories"], fault && `"${category}" is ${fault}`);
      }),
      ...problem(["minGeneration"], ifSet(minGeneration, wholeNumberRule(1, 20))),
    ];
  }
  const each = types.flatMap((type, index) => problem(["instanceTypes", index], typeRule(type)));
  const other = each.length === 0 && types.find((type) => architectureOf(type) !== poolArchitecture(pool));
  return [
    ...each,
    ...problem(["instanceTypes"], types.length === 0 && "list a type"),
    ...problem(
      ["instanceTypes"],
      other && `${types[0]} and ${other} differ in architecture; give each architecture its own pool`,
    ),
    ...problem(["instanceCategories"], categories && "the pool lists its types already; keep one of the two"),
    ...problem(["minGeneration"], minGeneration !== undefined && "applies to categories, not to types; remove it"),
  ];
}

/** A stated architecture must be that of the listed types. */
export function architectureProblems(pool: Pick<KarpenterPool, "architecture" | "instanceTypes">): Problem[] {
  const actual = poolArchitecture(pool);
  return problem(
    ["architecture"],
    (pool.architecture ?? actual) !== actual &&
      `${pool.instanceTypes?.[0]} is ${actual}; change the types, or remove this`,
  );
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
    ...problem(["limits", "cpu"], ifSet(cpu, countRule)),
    ...problem(["limits", "memory"], ifSet(memory, memoryRule)),
    ...problem(["limits", "gpu"], ifSet(gpu, countRule)),
    ...problem(["maxSize"], ifSet(maxSize, poolSizeRule)),
  ];
}

const isKarpenters = (key: string): boolean => /^[^/]*karpenter\.(sh|k8s\.aws)(\/|$)/.test(key);

/** A NodePool holds 100 labels, and one is ours. */
const MOST_LABELS = 99;

function schedulingProblems({ labels = {}, taints = [], startupTaints = [] }: KarpenterPool): Problem[] {
  const slots = taints.map(({ key, effect }) => `${key}:${effect}`);
  const repeated = slots.find((slot, index) => slots.indexOf(slot) !== index);
  const own = "Karpenter keeps this prefix for itself; use another";
  return [
    ...poolSchedulingProblems({ labels, taints, startupTaints }),
    ...Object.keys(labels).flatMap((key) => problem(["labels", key], isKarpenters(key) && own)),
    ...problem(["labels"], Object.keys(labels).length > MOST_LABELS && `use ${MOST_LABELS} labels at most`),
    ...Object.entries({ taints, startupTaints }).flatMap(([list, listed]) =>
      listed.flatMap(({ key }) => problem([list], isKarpenters(key) && `${key}: ${own}`)),
    ),
    ...problem(["taints"], repeated && `${repeated} has two values, and a node takes one; keep one`),
  ];
}

const amiVersionRule = patternRule(/^(latest|v\d{8})$/, 'write "latest", or a release such as "v20260801"');

/** What is wrong with a pool on its own. `typeRule` says what its operating system can run on. */
export function karpenterPoolProblems(name: string, pool: KarpenterPool, typeRule: Rule<string>): Problem[] {
  return [
    ...problem([], dnsLabelRule(name)),
    ...instanceProblems(pool, typeRule),
    ...architectureProblems(pool),
    ...limitProblems(pool),
    ...schedulingProblems(pool),
    ...problem(["consolidateAfter"], ifSet(pool.consolidateAfter, durationRule("0s", true))),
    // A node that expires before it has joined is replaced without end.
    ...problem(["expireAfter"], ifSet(pool.expireAfter, durationRule("15m", true))),
    ...problem(["terminationGracePeriod"], ifSet(pool.terminationGracePeriod, durationRule("1s", false))),
    ...problem(["amiVersion"], ifSet(pool.amiVersion, amiVersionRule)),
  ];
}

/** The tags that we ask Karpenter to put on a pool's instances, volumes and launch templates. */
export function karpenterTags(identity: ClusterIdentity, pool: string): Tags {
  return {
    ...clusterTags({ ...identity, tags: { ManagedBy: "karpenter", ...identity.tags } }),
    Name: `${identity.clusterName}-${pool}`,
    NodeType: "worker",
    Pool: pool,
  };
}

/** Karpenter adds five tags, and EC2 Fleet's own do not count. */
const MOST_OF_OUR_TAGS = MOST_TAGS - 5;

export function karpenterTagProblems(identity: ClusterIdentity): Problem[] {
  const keys = Object.keys(karpenterTags(identity, ""));
  const excess = keys.length - MOST_OF_OUR_TAGS;
  return under(
    ["tags"],
    [
      ...problem(
        [],
        excess > 0 && `with Karpenter's own, an instance would pass AWS's ${MOST_TAGS} tags; remove ${excess}`,
      ),
      ...keys.flatMap((key) =>
        problem([key], key.startsWith("eks:") && "Karpenter and EKS set such keys; choose another"),
      ),
    ],
  );
}
