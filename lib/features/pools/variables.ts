import { z } from "zod";
import { flag, list, map, number, object, oneOf, set, text, type Schema, type VariablesOf } from "../../config/types";
import { formatTaint, parseTaint, TAINT_EFFECTS } from "../../core/kubernetes";
import { dnsLabelRule } from "../../core/names";
import { eachEntry, given, problem, under, type Problem } from "../../core/problems";
import { CAPACITY_TYPES } from "../../modules/aws/rules/instance-choice";
import { CONSOLIDATION_POLICIES } from "../../modules/aws/rules/karpenter";
import { AUTOSCALERS, type Autoscaler } from "../../modules/pools/pool";
import type { ConfigPatch } from "../../modules/talos/config-patch";
import { zones } from "../aws/variables";

const taint = text(
  (written) =>
    parseTaint(written) ? undefined : `write key=value:Effect or key:Effect, with one of ${TAINT_EFFECTS.join(", ")}`,
  (written) => {
    const parsed = parseTaint(written);
    return parsed ? formatTaint(parsed) : written;
  },
);

export const taints = set(taint);

const architecture = oneOf(["amd64", "arm64"]);

/** A list of one architecture is parsed as that architecture, so that both spellings give the same output. */
const architectures = z
  .union([architecture, set(architecture)], { error: 'use "amd64" or "arm64", or a list of both' })
  .overwrite((value) => (Array.isArray(value) && value.length === 1 ? (value[0] ?? value) : value));

const duration = text(undefined, (written) => written.replace(/^never$/i, "Never"));

/** The settings that only Karpenter can honour. */
export const karpenterSettings = {
  instance_families: set(text()).optional().describe("Karpenter: instead of types, their families, such as `m7g`."),
  instance_categories: set(text())
    .optional()
    .describe("Karpenter: instead of types, the letters before their generation, such as `m` for m5 and m7g."),
  min_generation: number().optional().describe("Karpenter: the oldest generation of the categories."),
  instance_cpus: list(number())
    .optional()
    .describe("Karpenter: the vCPU counts that the families or categories may have."),
  capacity_types: set(oneOf(CAPACITY_TYPES))
    .optional()
    .describe("Karpenter: instead of `spot`. With both, it launches on demand only when it gets no spot instance."),
  limits: object({
    cpu: number().optional().describe("In vCPUs."),
    memory: text().optional().describe("With a unit, as in `256Gi`."),
    gpu: number().optional().describe("NVIDIA GPUs."),
  })
    .optional()
    .describe("Karpenter: the most that the pool's nodes may have between them."),
  consolidation_policy: oneOf(CONSOLIDATION_POLICIES)
    .optional()
    .describe("Karpenter: which nodes may be removed to save money. Defaults to `WhenEmptyOrUnderutilized`."),
  consolidate_after: duration
    .optional()
    .describe("Karpenter: how long after its pods last changed a node may go, or `Never`. Defaults to `5m`."),
  expire_after: duration
    .optional()
    .describe("Karpenter: the age at which a node is replaced, or `Never`. Defaults to `720h`."),
  termination_grace_period: duration
    .optional()
    .describe("Karpenter: how long a drain may take before the remaining pods are deleted. Defaults to `10m`."),
};

/** The pool settings that both autoscalers accept. Which of them are required depends on the autoscaler. */
export const groupSettings = {
  instance_types: list(text())
    .optional()
    .describe("Types of one architecture. Cluster Autoscaler requires them, of one size, and prefers the first."),
  min_size: number().optional().describe("The fewest nodes. Cluster Autoscaler requires it; Karpenter takes only 0."),
  max_size: number()
    .optional()
    .describe("The most nodes. Cluster Autoscaler requires it, and equal to `min_size` it fixes the pool's size."),
  architecture: architectures
    .optional()
    .describe("Defaults to that of the types or families, or to `amd64`. Karpenter takes a list of both."),
  spot: flag().default(false).describe("Launches spot instances."),
  labels: map(text()).default({}).describe("Node labels."),
  taints: taints.default([]).describe("Node taints, as `key=value:Effect` or `key:Effect`."),
  startup_taints: taints
    .default([])
    .describe("Taints that a node starts with and a DaemonSet removes. The autoscaler waits for that."),
  availability_zones: zones.optional().describe("Some of the cluster's zones. Defaults to all of them."),
  root_volume_size: number().optional().describe("In GiB. Defaults to the cluster's `root_volume_size`."),
  max_pods: number()
    .optional()
    .describe("The most pods on a node. Defaults to 110 on Talos, and on EKS to what the type has addresses for."),
  scale_up_at: object({
    memory_percent: number().optional().describe("From 30 to 95."),
    cpu_percent: number().optional().describe("From 30 to 95."),
  })
    .optional()
    .describe("Grows the pool when pods request more than this share of it, before any has to wait."),
};

export const poolSettings = { ...groupSettings, ...karpenterSettings };

/** The variables of a pool, including the settings that only some platforms have. */
export type PoolVariables = VariablesOf<typeof poolSettings> & {
  readonly talos_ami?: string;
  readonly talos_extensions?: string[];
  readonly kernel_args?: string[];
  readonly patches?: ConfigPatch[];
  readonly ami_version?: string;
};

export interface PoolsVariables {
  /** The chosen autoscaler. A platform without this variable uses Cluster Autoscaler. */
  readonly autoscaler?: Autoscaler;
  readonly worker_pools: Readonly<Record<string, PoolVariables>>;
}

export function poolVariables<Settings extends z.ZodRawShape>(
  settings: Settings,
  description = "Pools of workers that scale by themselves, by name.",
): { worker_pools: Schema<Record<string, VariablesOf<Settings>>>; remove_pools: Schema<string[]> } {
  return {
    worker_pools: map(object(settings)).default({}).describe(description),
    remove_pools: set(text(dnsLabelRule))
      .default([])
      .describe(
        "Pools that may be destroyed with all their nodes: dropped, renamed, replaced or given to the other autoscaler.",
      ),
  };
}

export function autoscalerVariable(usual: Autoscaler): Schema<Autoscaler> {
  return oneOf(AUTOSCALERS).default(usual).describe("What scales the pools.");
}

const KARPENTER_ONLY = [...Object.keys(karpenterSettings), "ami_version"] as (keyof PoolVariables)[];
const GROUP_NEEDS = { instance_types: "a list, as in [ ... ]", min_size: "a number", max_size: "a number" };

const CONFLICTS: Readonly<Record<Autoscaler, (pool: PoolVariables) => Problem[]>> = {
  "cluster-autoscaler": (pool) => [
    ...Object.entries(GROUP_NEEDS).flatMap(([setting, wanted]) =>
      problem([setting], pool[setting as keyof PoolVariables] === undefined && `missing; set it to ${wanted}`),
    ),
    ...[
      ...KARPENTER_ONLY.filter((setting) => pool[setting] !== undefined),
      ...(Array.isArray(pool.architecture) ? ["architecture"] : []),
    ].flatMap((setting) =>
      problem([setting], 'Cluster Autoscaler cannot honour this; remove it, or set autoscaler = "karpenter"'),
    ),
  ],
  karpenter: ({ min_size }) =>
    problem(
      ["min_size"],
      Boolean(min_size) &&
        'Karpenter keeps no minimum, and launches nodes only for pods; write 0, or set autoscaler = "cluster-autoscaler"',
    ),
};

/** Finds the settings that the chosen autoscaler needs and a pool lacks, and those that it cannot honour. */
export function poolConflicts({ autoscaler = "cluster-autoscaler", worker_pools: pools }: PoolsVariables): Problem[] {
  const each = eachEntry([], pools, (pool) => CONFLICTS[autoscaler](pool));
  return given(["autoscaler"], under(["worker_pools"], each));
}
