import { parseDocument } from "yaml";
import { isMap } from "../../core/collections";
import { valueAt } from "../../core/problems";
import type { Resource } from "./resource";

/** A Kubernetes object in a plan. It may hold secrets, so no part of it is ever printed. */
export type PlannedObject = Record<string, unknown>;

export const fieldOf = (object: PlannedObject | undefined, path: string): unknown => valueAt(object, path.split("."));

/** Returns the name of a release's chart, even if the release refers to it by URL, folder or archive. */
export function chartOf(release: Resource): string {
  const last = String(release.value("chart")).split("/").at(-1) ?? "";
  return last.replace(/(-v?\d+\.\d+\.\d+.*|\.tgz)$/, "");
}

/**
 * Returns the objects of a `kubernetes_manifest`, or of a release that `KubernetesObjects` created. The result is
 * undefined for any other resource, and when the objects are not known until apply.
 */
export function objectsOf(resource: Resource, side: "before" | "after"): PlannedObject[] | undefined {
  if (resource.type === "kubernetes_manifest") {
    const manifest = resource[side]("manifest");
    return isMap(manifest) ? [manifest] : undefined;
  }
  const values = resource[side]("values.0");
  if (resource.type !== "helm_release" || chartOf(resource) !== "objects" || typeof values !== "string")
    return undefined;
  const document = parseDocument(values, { logLevel: "silent" });
  const objects = document.errors.length === 0 && valueAt(document.toJS(), ["objects"]);
  return isMap(objects) ? Object.values(objects).filter(isMap) : undefined;
}

const identityOf = (object: PlannedObject): string =>
  JSON.stringify(["kind", "metadata.namespace", "metadata.name"].map((path) => fieldOf(object, path)));

/** Returns the objects that the apply deletes from the cluster. Helm leaves those whose resource policy is `keep`. */
export function deletedObjects(resource: Resource): PlannedObject[] | undefined {
  const before = objectsOf(resource, "before");
  if (!resource.isDestroyed && resource.action !== "update") return [];
  const remaining = resource.isDestroyed ? [] : (objectsOf(resource, "after") ?? before ?? []).map(identityOf);
  const isKept = (object: PlannedObject): boolean =>
    resource.type === "helm_release" &&
    valueAt(object, ["metadata", "annotations", "helm.sh/resource-policy"]) === "keep";
  return before?.filter((object) => !remaining.includes(identityOf(object)) && !isKept(object));
}
