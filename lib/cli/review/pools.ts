import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../core/collections";
import { SYSTEM_POOL } from "../../modules/aws/eks/rules";
import { code, counted } from "../markdown";
import { finding, type Assessment, type Finding } from "./findings";
import { chartOf, deletedObjects, fieldOf, objectsOf, type PlannedObject } from "./objects";
import type { Resource } from "./resource";

/** An Auto Scaling group, an EKS node group or a Karpenter pool. Only `label` may be printed. */
export interface PlannedPool {
  readonly resource: Resource;
  readonly label: string;
  /** The pool's name in the variables file. */
  readonly name: unknown;
  readonly cluster: unknown;
  /** Whether the pool has nodes. A plan does not count Karpenter's nodes, so its pools are assumed to have some. */
  readonly hasNodes: boolean;
  /** Whether the apply terminates all of the pool's nodes at once. */
  readonly isEmptied: boolean;
  /** Whether a taint keeps ordinary pods off the pool's nodes. */
  readonly isTainted: boolean;
}

const mapsIn = (value: unknown): Record<string, unknown>[] => [value].flat().filter(isMap);

const repels = (effect: unknown): boolean => /(^|:)no_?(schedule|execute)$/i.test(String(effect));

const runningIn = (group: Resource): number => Number(group.before("desired_capacity") ?? 0);

/** Returns how many of an Auto Scaling group's running nodes are left after an update. */
const leftIn = (group: Resource): number =>
  Math.min(...["max_size", "desired_capacity"].map((path) => Number(group.after(path) ?? runningIn(group))));

export const assessGroup: Assessment = (resource) => {
  const subject = `Pool ${resource.label}`;
  const terminates = (count: number): string | false =>
    count > 0 && `That terminates ${resource.show("desired_capacity") ? counted(count, "node") : "nodes"}, undrained.`;
  if (resource.isDestroyed) return finding(resource, subject, terminates(runningIn(resource)));
  if (resource.action !== "update") {
    const [least, most] = [resource.show("min_size"), resource.show("max_size")];
    return finding(resource, least && most ? `${subject}, of ${least} to ${most} nodes,` : subject);
  }
  if (resource.after("instance_refresh.0") && resource.changes("launch_template", "mixed_instances_policy")) {
    return finding(resource, subject, "An instance refresh replaces its nodes, undrained.", "Replaced");
  }
  const shrinks = terminates(runningIn(resource) - leftIn(resource));
  return shrinks ? finding(resource, subject, shrinks, "Removed") : finding(resource, subject, "Running nodes stay.");
};

/** Returns the pool of an Auto Scaling group. A group without a cluster's tag is not a pool, and is skipped. */
function groupPool(resource: Resource): PlannedPool | [] {
  const tags = new Map(mapsIn(resource.value("tag")).map(({ key, value }) => [String(key), value]));
  if (![...tags.keys()].some((key) => /^(k8s\.io\/cluster-autoscaler|kubernetes\.io\/cluster)\//.test(key))) return [];
  const hasNodes = runningIn(resource) > 0;
  return {
    resource,
    label: resource.label,
    name: tags.get("Pool"),
    cluster: tags.get("Cluster"),
    hasNodes,
    isEmptied: resource.isDestroyed || (hasNodes && leftIn(resource) === 0),
    isTainted: [...tags].some(([key, value]) => key.includes("/node-template/taint/") && repels(value)),
  };
}

const nodeGroupLabel = (resource: Resource): string => resource.show("node_group_name") ?? code(resource.address);

export const isSystemGroup = (resource: Resource): boolean => resource.value("node_group_name") === SYSTEM_POOL;

export const assessNodeGroup: Assessment = (resource) => {
  const subject = `Node group ${nodeGroupLabel(resource)}`;
  if (resource.action === "update" && resource.changes("version", "release_version", "launch_template")) {
    return finding(resource, subject, "EKS drains and replaces its nodes in turn.", "Replaced");
  }
  return resource.isDestroyed && isSystemGroup(resource)
    ? finding(resource, subject, "All its nodes are terminated, and CoreDNS runs on no others.", "Outage")
    : finding(resource, subject, resource.isDestroyed && "All its nodes are terminated.");
};

function nodeGroupPool(resource: Resource): PlannedPool {
  const size = "scaling_config.0.desired_size";
  const hasNodes = resource.action !== "create" && resource.before(size) !== 0;
  return {
    resource,
    label: nodeGroupLabel(resource),
    name: resource.value("node_group_name"),
    cluster: resource.value("cluster_name"),
    hasNodes,
    isEmptied: resource.isDestroyed || (hasNodes && resource.after(size) === 0),
    isTainted: mapsIn(resource.value("taint")).some(({ effect }) => repels(effect)),
  };
}

const ofKind = (objects: readonly PlannedObject[] | undefined, kind: string): PlannedObject | undefined =>
  objects?.find((object) => object.kind === kind && /^karpenter\./.test(String(object.apiVersion)));

/** Detects a Karpenter pool by its release name or its objects. A new pool's objects are not known until apply. */
function isKarpenterPool(resource: Resource): boolean {
  const isOurs = resource.type === "helm_release" && String(resource.value("name")).startsWith("karpenter-pool-");
  return (
    isOurs || ofKind(objectsOf(resource, resource.action === "create" ? "after" : "before"), "NodePool") !== undefined
  );
}

const losesNodePool = (resource: Resource): boolean =>
  resource.isDestroyed || ofKind(deletedObjects(resource), "NodePool") !== undefined;

/** Returns the settings that Karpenter compares with each node in order to replace the nodes that have drifted. */
function nodeSettings(resource: Resource, side: "before" | "after"): unknown[] {
  const objects = objectsOf(resource, side);
  return [fieldOf(ofKind(objects, "NodePool"), "spec.template"), ofKind(objects, "EC2NodeClass")?.spec];
}

export function assessKarpenterPool(resource: Resource): Finding | undefined {
  if (!isKarpenterPool(resource)) return undefined;
  const subject = `Karpenter pool ${resource.label}`;
  if (losesNodePool(resource)) return finding(resource, subject, "Karpenter drains and terminates all its nodes.");
  if (resource.action !== "update") return finding(resource, subject);
  // On Talos the machine config is among the sensitive values.
  const drifts =
    resource.changes("set_sensitive") ||
    !isDeepStrictEqual(nodeSettings(resource, "before"), nodeSettings(resource, "after"));
  return drifts
    ? finding(resource, subject, "Karpenter drains and replaces, in turn, its nodes that no longer match.", "Replaced")
    : finding(resource, subject, "Running nodes stay.");
}

function karpenterPool(resource: Resource, losesCrds: boolean): PlannedPool | [] {
  if (!isKarpenterPool(resource)) return [];
  const objects = objectsOf(resource, "before");
  const pool = ofKind(objects, "NodePool");
  const hasNodes = resource.action !== "create";
  return {
    resource,
    label: resource.label,
    name: fieldOf(pool, "metadata.name"),
    cluster: fieldOf(ofKind(objects, "EC2NodeClass"), "spec.tags.Cluster"),
    hasNodes,
    isEmptied: hasNodes && (losesCrds || losesNodePool(resource)),
    isTainted: mapsIn(fieldOf(pool, "spec.template.spec.taints")).some(({ effect }) => repels(effect)),
  };
}

export function poolsIn(all: readonly Resource[]): PlannedPool[] {
  const losesCrds = all.some((resource) => resource.isDestroyed && chartOf(resource) === "karpenter-crd");
  return all.flatMap((resource) => {
    if (resource.type === "aws_autoscaling_group") return groupPool(resource);
    return resource.type === "aws_eks_node_group" ? nodeGroupPool(resource) : karpenterPool(resource, losesCrds);
  });
}
