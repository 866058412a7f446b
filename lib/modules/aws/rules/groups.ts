import { sortedEntries } from "../../../core/collections";
import { dnsLabelRule } from "../../../core/names";
import { eachItem, problem, type Problem, type Rule } from "../../../core/problems";
import { GPU_RESOURCE } from "../../pools/gpu";
import { podLimit, poolLabels, poolSchedulingProblems, poolSizeProblems, type WorkerPool } from "../../pools/pool";
import { alikeTypesRule, talosInstanceTypeRule } from "./instance-types";
import { listedZoneRule } from "./regions";
import { clusterTags, LONGEST_TAG_KEY, MOST_TAGS, ownershipTagKey, type ClusterIdentity, type Tags } from "./tags";
import { allocatableStorageMiB, DEFAULT_ROOT_VOLUME_GIB } from "./volumes";

const PREFIX = "k8s.io/cluster-autoscaler";

/** Returns the tag by which the autoscaler discovers a cluster's groups, and by which IAM lets it resize them. */
export function discoveryTag(clusterName: string): { readonly key: string; readonly value: string } {
  return { key: `${PREFIX}/${clusterName}`, value: "owned" };
}

/** The tag for the number of GPUs per node. Its value comes from EC2 at plan time. */
export const GPU_COUNT_TAG = `${PREFIX}/node-template/resources/${GPU_RESOURCE}`;

const scaleDownTag = (kind: "" | "gpu"): string =>
  `${PREFIX}/node-template/autoscaling-options/scaledown${kind}utilizationthreshold`;

/**
 * Returns optional tags that improve the autoscaler's decisions, as many as fit beside `required`. Without the CPU and
 * memory tags, the autoscaler assumes that an empty group's node can allocate its type's full capacity.
 */
export function tuningTags(
  pool: WorkerPool,
  allocatable: Readonly<Record<"cpu" | "memory", string>>,
  required: Tags,
): Tags {
  // The autoscaler measures a GPU node's utilization by its GPUs alone.
  const eagerly = pool.shrinksEagerly || pool.scaleUpAt ? [[scaleDownTag(pool.gpu ? "gpu" : ""), "1"] as const] : [];
  const amounts = (["memory", "cpu"] as const).map(
    (resource) => [`${PREFIX}/node-template/resources/${resource}`, allocatable[resource]] as const,
  );
  const pods = podLimit(pool) ? [[`${PREFIX}/node-template/resources/pods`, String(podLimit(pool))] as const] : [];
  const wanted = [...eagerly, ...amounts, ...pods].filter(([key]) => !(key in required));
  return Object.fromEntries(wanted.slice(0, Math.max(0, MOST_TAGS - Object.keys(required).length)));
}

/** Returns the tags that describe a pool's nodes to the autoscaler while the group is empty. */
export function nodeTemplateTags(name: string, pool: WorkerPool): Tags {
  const storage = allocatableStorageMiB(pool.rootVolumeSizeGiB ?? DEFAULT_ROOT_VOLUME_GIB);
  return Object.fromEntries([
    ...sortedEntries(poolLabels(name, pool)).map(([key, value]) => [`${PREFIX}/node-template/label/${key}`, value]),
    ...(pool.taints ?? []).map(({ key, value = "", effect }) => [
      `${PREFIX}/node-template/taint/${key}`,
      `${value}:${effect}`,
    ]),
    [`${PREFIX}/node-template/resources/ephemeral-storage`, `${storage}Mi`],
    // Placeholder pods count as utilization, and by default the autoscaler removes no node that is over half used.
    ...(pool.scaleUpAt ? [[scaleDownTag(""), "1"]] : []),
  ]) as Tags;
}

/** Returns the name of a pool's Auto Scaling group, which is also the name of its launch template. */
export function groupName(clusterName: string, pool: string): string {
  return `${clusterName}-${pool}`;
}

/** Returns every tag of a pool's group. */
export function groupTags(identity: ClusterIdentity, name: string, pool: WorkerPool): Tags {
  const discovery = discoveryTag(identity.clusterName);
  return {
    ...clusterTags(identity),
    Pool: name,
    [`${PREFIX}/enabled`]: "true",
    [discovery.key]: discovery.value,
    ...nodeTemplateTags(name, pool),
  };
}

/** Returns every tag of the Auto Scaling group behind an EKS managed node group, including those that EKS sets. */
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

/** The limits on the instance types that a kind of group can launch. */
export interface GroupKind {
  readonly typeRule: Rule<string>;
  readonly mostTypes: number;
}

const TALOS_GROUP: GroupKind = { typeRule: talosInstanceTypeRule("worker"), mostTypes: 40 };

function instanceTypeProblems(types: readonly string[], { typeRule, mostTypes }: GroupKind): Problem[] {
  const each = eachItem(["instanceTypes"], types, typeRule);
  if (each.length > 0) return each;
  const repeated = types.find((type, index) => types.indexOf(type) !== index);
  return problem(
    ["instanceTypes"],
    ((types.length === 0 || types.length > mostTypes) && `list 1 to ${mostTypes} types`) ||
      (repeated && `${repeated} is listed twice; list it once`) ||
      alikeTypesRule(types),
  );
}

/** Validates the settings of a pool that do not depend on the rest of the cluster. */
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
