import { parseYaml } from "../../../config/yaml";
import { isMap } from "../../../core/collections";
import { valueAt } from "../../../core/problems";
import { hasToken, NEEDED_AT_SYNTH } from "../../../core/tokens";
import type { KubernetesObject } from "../../addons/objects";
import type { ManifestSettings } from "./settings";

function objectRule(object: unknown): string | undefined {
  if (!isMap(object)) return "is not a mapping; write the objects themselves, as no file or URL is read";
  const missing = ["apiVersion", "kind", "metadata.name"].find((field) => {
    const value = valueAt(object, field.split("."));
    return typeof value !== "string" || value === "";
  });
  if (missing) return `has no ${missing} as text; add it`;
  const unknown = ["apiVersion", "kind", "metadata.name", "metadata.namespace"].find((field) =>
    hasToken(String(valueAt(object, field.split(".")))),
  );
  return unknown && `has a token as its ${unknown}: ${NEEDED_AT_SYNTH}`;
}

/** Returns a manifest's objects, or an error message. */
export function parseManifest({ content }: ManifestSettings): KubernetesObject[] | string {
  const documents = typeof content === "string" ? parseYaml(content) : content;
  if (typeof documents === "string") return documents;
  const objects = documents.flatMap((each) =>
    isMap(each) && each.kind === "List" && Array.isArray(each.items) ? (each.items as unknown[]) : [each],
  );
  const index = objects.findIndex(objectRule);
  if (index >= 0) return `its object ${index + 1} ${objectRule(objects[index])}`;
  return objects.length > 0 ? (objects as KubernetesObject[]) : "holds no object; fill it in or remove it";
}

export const isNamespace = ({ apiVersion, kind }: KubernetesObject): boolean =>
  apiVersion === "v1" && kind === "Namespace";

/** Returns what distinguishes an object from all others, as in `Deployment.apps shop/api`. */
export function identityOf(object: KubernetesObject, namespace = "default"): string {
  const { apiVersion, kind, metadata } = object;
  const group = apiVersion.includes("/") ? `.${apiVersion.split("/")[0]}` : "";
  return `${kind}${group} ${isNamespace(object) ? "" : `${String(metadata.namespace ?? namespace)}/`}${metadata.name}`;
}

/** Returns a manifest's objects, or none if it is invalid. */
export function objectsOf(manifest: ManifestSettings): KubernetesObject[] {
  const objects = parseManifest(manifest);
  return typeof objects === "string" ? [] : objects;
}
