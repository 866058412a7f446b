import { Construct } from "constructs";
import { sortedUnique } from "../../core/collections";
import { OIDC_PREFIX, oidcProblems, type OidcSettings } from "../../core/oidc";
import { hcl } from "../../terraform/expressions";
import type { Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { KubernetesObjects } from "../addons/objects";

export interface OidcAccessProps extends OidcSettings, Dependent {
  readonly clusterName: string;
  /** The URL of the Kubernetes API. */
  readonly host: string;
  /** The cluster's authority, in PEM. */
  readonly caCertificate: string;
}

/** Makes the provider's admin groups administrators, and gives a kubeconfig. The API server needs the same settings. */
export class OidcAccess extends Construct {
  /** The binding of the admin groups, if there are any. */
  readonly admins?: KubernetesObjects;
  /** A kubeconfig that holds no secret. It signs its user in with kubelogin. */
  readonly kubeconfig: string;

  constructor(scope: Construct, id: string, props: OidcAccessProps) {
    super(scope, id);
    checkProps(this, props, oidcProblems(props), ["adminGroups.#", "scopes.#"]);
    const { clusterName, issuerUrl, clientId, adminGroups = [], scopes = ["email"], dependsOn } = props;
    const apiGroup = "rbac.authorization.k8s.io";
    const binding = {
      apiVersion: `${apiGroup}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name: "oidc-admins" },
      roleRef: { apiGroup, kind: "ClusterRole", name: "cluster-admin" },
      subjects: sortedUnique(adminGroups).map((group) => ({ apiGroup, kind: "Group", name: OIDC_PREFIX + group })),
    };
    if (adminGroups.length > 0) {
      this.admins = new KubernetesObjects(this, "admins", { ...binding.metadata, objects: { binding }, dependsOn });
    }
    const exec = {
      apiVersion: "client.authentication.k8s.io/v1",
      command: "kubectl",
      args: [
        ...["oidc-login", "get-token", `--oidc-issuer-url=${issuerUrl}`, `--oidc-client-id=${clientId}`],
        ...sortedUnique(scopes).map((name) => `--oidc-extra-scope=${name}`),
      ],
      interactiveMode: "IfAvailable",
    };
    const authority = hcl`base64encode(nonsensitive(sensitive(${props.caCertificate})))`;
    const user = `oidc@${clusterName}`;
    this.kubeconfig = hcl`yamlencode(${{
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: clusterName, cluster: { server: props.host, "certificate-authority-data": authority } }],
      users: [{ name: user, user: { exec } }],
      contexts: [{ name: user, context: { cluster: clusterName, user } }],
      "current-context": user,
    }})`;
  }
}
