import { sortedEntries } from "../collections";
import { GPU_RESOURCE } from "../gpu";
import { dnsLabelRule } from "../names";
import { poolLabels, poolSchedulingProblems, poolSizeProblems, type WorkerPool } from "../pools";
import { problem, type Problem, type Rule } from "../problems";
import { alikeTypesRule, talosInstanceTypeRule } from "./instance-types";
import { listedZoneRule } from "./regions";
import { LONGEST_TAG_KEY, MOST_TAGS, ownershipTagKey, type Tags } from "./tags";
import { allocatableStorageMiB, DEFAULT_ROOT_VOLUME_GIB } from "./volumes";

/** A worker pool as an Auto Scaling group that Cluster Autoscaler can model. */

const PREFIX = "k8s.io/cluster-autoscaler";

/** The tag by which the autoscaler finds, and IAM lets it change, one cluster's groups. */
export function discoveryTag(clusterName: string): { readonly key: string; readonly value: string } {
  return { key: `${PREFIX}/${clusterName}`, value: "owned" };
}

/** Its value, the GPUs of one node, is known only to EC2. */
export const GPU_COUNT_TAG = `${PREFIX}/node-template/resources/${GPU_RESOURCE}`;

const scaleDownTag = (kind: "" | "gpu"): string =>
  `${PREFIX}/node-template/autoscaling-options/scaledown${kind}utilizationthreshold`;

/**
 * Tags that improve the autoscaler's decisions, as many as fit beside `required`. Without the amounts it would take an empty
 * group's node to have all of its type's CPU and memory.
 */
export function tuningTags(
  pool: WorkerPool,
  allocatable: Readonly<Record<"cpu" | "memory", string>>,
  required: Tags,
): Tags {
  // The autoscaler weighs a GPU node by its GPUs alone.
  const eagerly = pool.shrinksEagerly || pool.scaleUpAt ? [[scaleDownTag(pool.gpu ? "gpu" : ""), "1"] as const] : [];
  const amounts = (["memory", "cpu"] as const).map(
    (resource) => [`${PREFIX}/node-template/resources/${resource}`, allocatable[resource]] as const,
  );
  const wanted = [...eagerly, ...amounts].filter(([key]) => !(key in required));
  return Object.fromEntries(wanted.slice(0, Math.max(0, MOST_TAGS - Object.keys(required).length)));
}

/** What the autoscaler imagines a pool's node to be while the group is empty. */
export function nodeTemplateTags(name: string, pool: WorkerPool): Tags {
  const storage = allocatableStorageMiB(pool.rootVolumeSizeGiB ?? DEFAULT_ROOT_VOLUME_GIB);
  return Object.fromEntries([
    ...sortedEntries(poolLabels(name, pool)).map(([key, value]) => [`${PREFIX}/node-template/label/${key}`, value]),
    ...(pool.taints ?? []).map(({ key, value = "", effect }) => [
      `${PREFIX}/node-template/taint/${key}`,
      `${value}:${effect}`,
    ]),
    [`${PREFIX}/node-template/resources/ephemeral-storage`, `${storage}Mi`],
    // Placeholders count as use, and the autoscaler would consider no node that is more than half used.
    ...(pool.scaleUpAt ? [[scaleDownTag(""), "1"]] : []),
  ]) as Tags;
}

/** Every tag of a pool's group, given the tags that all of the cluster's resources share. */
export function groupTags(clusterName: string, shared: Tags, name: string, pool: WorkerPool): Tags {
  const discovery = discoveryTag(clusterName);
  return {
    ...shared,
    Pool: name,
    [`${PREFIX}/enabled`]: "true",
    [discovery.key]: discovery.value,
    ...nodeTemplateTags(name, pool),
  };
}

/** Every tag of the group behind an EKS managed node group: ours, and those that EKS sets. */
export function managedGroupTags(clusterName: string, name: string, pool: WorkerPool): Tags {
  const discovery = discoveryTag(clusterName);
  return {
    "eks:cluster-name": clusterName,
    "eks:nodegroup-name": name,
    [ownershipTagKey(clusterName)]: "owned",
    [`${PREFIX}/enabled`]: "true",
    [discovery.key]: discovery.value,
    ...nodeTemplateTags(name, pool),
  };
}

/** What a kind of group can launch. */
export interface GroupKind {
  readonly typeRule: Rule<string>;
  readonly mostTypes: number;
}

const TALOS_GROUP: GroupKind = { typeRule: talosInstanceTypeRule("worker"), mostTypes: 40 };

function instanceTypeProblems(types: readonly string[], { typeRule, mostTypes }: GroupKind): Problem[] {
  const each = types.flatMap((type, index) => problem(["instanceTypes", index], typeRule(type)));
  if (each.length > 0) return each;
  const repeated = types.find((type, index) => types.indexOf(type) !== index);
  return problem(
    ["instanceTypes"],
    ((types.length === 0 || types.length > mostTypes) && `list 1 to ${mostTypes} types`) ||
      (repeated && `${repeated} is listed twice; list it once`) ||
      alikeTypesRule(types),
  );
}

/** What is wrong with a pool on its own. */
export function groupProblems(name: string, pool: WorkerPool, kind = TALOS_GROUP): Problem[] {
  const taintKeys = (pool.taints ?? []).map(({ key }) => key);
  const repeatedTaint = taintKeys.find((key, index) => taintKeys.indexOf(key) !== index);
  const longKeys = Object.keys(nodeTemplateTags(name, pool)).filter((key) => key.length > LONGEST_TAG_KEY);
  return [
    ...problem([], dnsLabelRule(name)),
    ...instanceTypeProblems(pool.instanceTypes, kind),
    ...poolSizeProblems(pool),
    ...poolSchedulingProblems(pool),
    ...problem(
      ["taints"],
      repeatedTaint && `the autoscaler's tags can describe one taint per key, and "${repeatedTaint}" has two; keep one`,
    ),
    ...longKeys.flatMap((key) =>
      problem(
        [],
        `the autoscaler's tag ${key} passes AWS's ${LONGEST_TAG_KEY} characters; shorten the label or taint key`,
      ),
    ),
  ];
}

export function groupZoneProblems(pool: Pick<WorkerPool, "availabilityZones">, zones: readonly string[]): Problem[] {
  return [
    ...problem(
      ["availabilityZones"],
      pool.availabilityZones?.length === 0 && "list a zone, or leave it out to use all",
    ),
    ...(pool.availabilityZones ?? []).flatMap((zone) => problem(["availabilityZones"], listedZoneRule(zones)(zone))),
  ];
}

export function groupTagCountRule(tags: Tags): string | undefined {
  const count = Object.keys(tags).length;
  return count > MOST_TAGS
    ? `its group would need ${count} tags and AWS allows ${MOST_TAGS}; use fewer tags, labels or taints`
    : undefined;
}
