import { sortedUnique } from "../../core/collections";
import { ADDONS } from "../../features/addons/list";
import { PLATFORM_NAMESPACE } from "../../modules/vcluster/rules/platform";
import { counted, listOf } from "../markdown";
import { finding, notUnderstood, stateful, type Assessment, type Finding } from "./findings";
import { chartOf, deletedObjects } from "./objects";
import { assessKarpenterPool } from "./pools";
import type { Resource } from "./resource";
import { STATELESS_KINDS } from "./stateless";
import { STORE_KINDS } from "./stores";

/** Assesses a resource by the Kubernetes objects that it deletes, if the plan shows them. */
function assessObjects(resource: Resource, subject: string): Finding {
  const kinds = deletedObjects(resource)?.map(({ kind }) => String(kind));
  if (!kinds) return resource.isDestroyed ? notUnderstood(resource, subject) : finding(resource, subject);
  const stores = kinds.filter((kind) => STORE_KINDS.includes(kind));
  if (stores.length > 0) {
    const counts = sortedUnique(stores).map((kind) => counted(stores.filter((other) => other === kind).length, kind));
    return finding(resource, subject, `That deletes ${listOf(counts)}, and the data in there.`, "Lost");
  }
  if (!kinds.every((kind) => STATELESS_KINDS.includes(kind))) return notUnderstood(resource, subject);
  return assessKarpenterPool(resource) ?? finding(resource, subject);
}

export const assessManifest: Assessment = (resource) => assessObjects(resource, resource.reference);

export const assessRelease: Assessment = (resource) => {
  const subject = `Helm release ${resource.label}`;
  const chart = chartOf(resource);
  const holdsTenants =
    resource.before("namespace") === PLATFORM_NAMESPACE &&
    /^(tenant-|vcluster-platform$)/.test(String(resource.before("name")));
  if (holdsTenants) return stateful(resource, subject, "Tenants' data, VMs and networks go with it.");
  if (!resource.isDestroyed || !ADDONS.some((addon) => addon.chart.name === chart))
    return assessObjects(resource, subject);
  if (chart === "cilium") return finding(resource, subject, "It is the pods' network.", "Outage");
  return finding(resource, subject, chart === "karpenter-crd" && "Every Karpenter pool goes with it, and their nodes.");
};
