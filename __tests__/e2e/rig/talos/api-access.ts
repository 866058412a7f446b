/** Emulates the controllers with which Talos gives pods access to its API. */
import { stringify } from "yaml";
import type { Client } from "../kubernetes/client";
import { defineKind } from "../kubernetes/definitions";
import { issueClient } from "../kubernetes/pki";
import type { TalosCluster } from "./cluster";
import { keyPairOf } from "./config";

/** The Service that leads to the control planes' port 50000. */
export const TALOS_SERVICE = "talos.default";

/** Gives each Talos ServiceAccount that the config allows a Secret with a talosconfig of its roles. */
export async function syncApiAccess(api: Client, cluster: TalosCluster) {
  const machine = cluster.controlPlanes[0]?.running!.machine;
  const { enabled, allowedRoles, allowedKubernetesNamespaces } = machine?.features?.kubernetesTalosAPIAccess ?? {};
  if (!enabled) return;
  await defineKind(api, "talos.dev/v1alpha1", "ServiceAccount", "serviceaccounts", "Namespaced");
  const { items } = await api.call("GET", "/apis/talos.dev/v1alpha1/serviceaccounts");
  for (const { apiVersion, kind, metadata, spec } of items) {
    const { name, namespace, uid } = metadata;
    if (!allowedKubernetesNamespaces.includes(namespace)) continue;
    if (!spec.roles.every((role: string) => allowedRoles.includes(role))) continue;
    const secrets = `/api/v1/namespaces/${namespace}/secrets`;
    if ((await api.call("GET", `${secrets}?fieldSelector=metadata.name=${name}`)).items.length > 0) continue;
    const { cert, key } = await issueClient(
      keyPairOf(machine!.ca),
      spec.roles.map((role: string) => `/O=${role}`).join(""),
    );
    const context = { endpoints: [TALOS_SERVICE], ca: machine!.ca.crt, crt: btoa(cert), key: btoa(key) };
    await api.call("POST", secrets, {
      metadata: { name, ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] },
      stringData: { config: stringify({ context: "default", contexts: { default: context } }) },
    });
  }
}
