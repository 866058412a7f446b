import type { RawVariables } from "../../config/read";

const PATCH = /^(\w+_|(nodes|worker_pools)\.[^.]+\.)patches\b/;

/** The advice on where to put a secret, by the dotted path at which it was found. The first match applies. */
const PLACES: readonly (readonly [RegExp, string])[] = [
  [/^config_patches\b/, "pass this patch in TF_VAR_secret_config_patches"],
  [PATCH, "pass this patch in TF_VAR_secret_config_patches, which applies to the nodes of both roles"],
  [/^charts\.[^.]+\.values\b/, "remove it, and list its path in the chart's secret_values"],
  [/^charts\.[^.]+\.secret(s|_values)\b/, "list only names here, and give each value in its TF_VAR_chart_ variable"],
  [/^manifests\b/, "create the Secret with a chart's secrets, which reads it from a sensitive variable"],
  [/^etcd_backup\.age_recipient\b/, "keep the private key elsewhere, and write what age-keygen -y prints for it"],
  [/^etcd_backup\b/, "give the key in TF_VAR_etcd_backup_access_key_id and TF_VAR_etcd_backup_secret_access_key"],
  [/^oidc\b/, "register a public client, which needs no secret"],
  [/^(addons|charts)\.[^.]+\.repository\b/, "use an oci:// repository, and run helm registry login where you deploy"],
  [
    /^(addons|eks_addons)\b|^auto_nodes\.tenants\.[^.]+\.values\b/,
    "put it in a Kubernetes Secret and name that in the values",
  ],
  [
    /^auto_nodes\.providers\.[^.]+\.templates\b/,
    "put the login in a Kubernetes Secret and name that in templates.login",
  ],
  [/(^|\.)(tags|labels|taints|startup_taints)\b/, "remove it, as anyone who can list the nodes can read this"],
  [/^auto_nodes\b/, "use the provider's TF_VAR_ variables, or name a Secret in credentials_secret"],
  [/^backend\b/, "give it in the backend's own environment variable"],
  [/^pxe\b/, "use a mirror that needs no login, or let dnsmasq serve the files"],
  [/^proxmox_/, "give an API token in the environment variable TF_VAR_proxmox_api_token"],
  [/^omni_join_config\b/, "give it in the environment variable TF_VAR_omni_join_config"],
  [/^omni_/, "give a service account's key in the environment variable OMNI_SERVICE_ACCOUNT_KEY"],
];

/** Returns advice on where to put a secret instead of the variables file. */
export function adviceFor(place: string, raw: RawVariables): string {
  if (PATCH.test(place) && raw.talos_management === "manual") {
    return "add this patch to your own copy of talconfig.yaml";
  }
  const [, advice] = PLACES.find(([pattern]) => pattern.test(place)) ?? [];
  return advice ?? "remove it; a provider takes its credentials from its own environment variables";
}
