import type { Client } from "./client";

const defined = new WeakMap<Client, Set<string>>();

/** Adds a kind that takes any object, as the operator that the rig does not run would add its own. */
export async function defineKind(api: Client, apiVersion: string, kind: string, plural: string, scope = "Cluster") {
  const [group, version] = apiVersion.split("/");
  const name = `${plural}.${group}`;
  const known = defined.get(api) ?? new Set();
  if (known.has(name)) return;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await api.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name },
    spec: { group, scope, names: { kind, plural }, versions: [{ name: version, served: true, storage: true, schema }] },
  });
  defined.set(api, known.add(name));
}
