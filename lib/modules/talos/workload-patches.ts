/** The patches that workloads need. Talos applies each of them without a reboot. */
import { OIDC_PREFIX, withClaims, type OidcSettings } from "../../core/oidc";
import type { ConfigPatch } from "./config-patch";

/** Makes a kubelet ask the cluster to sign its serving certificate, in place of signing it itself. */
export const KUBELET_CERTIFICATES_PATCH: ConfigPatch = {
  machine: { kubelet: { extraArgs: { "rotate-server-certificates": "true" } } },
};

const ECR_HOSTS = ["*.dkr.ecr.*.amazonaws.com", "*.dkr.ecr-fips.*.amazonaws.com", "*.dkr.ecr.*.amazonaws.com.cn"];

/** Makes a kubelet sign in to ECR with its instance's role. It does not start if the image lacks the extension. */
export const ECR_PATCH: ConfigPatch = {
  machine: {
    kubelet: {
      credentialProviderConfig: {
        apiVersion: "kubelet.config.k8s.io/v1",
        kind: "CredentialProviderConfig",
        providers: [
          {
            name: "ecr-credential-provider",
            apiVersion: "credentialprovider.kubelet.k8s.io/v1",
            matchImages: ECR_HOSTS,
            defaultCacheDuration: "6h",
          },
        ],
      },
    },
  },
};

export const BACKUP_NAMESPACE = "etcd-backup";

/** The Talos role that can take a snapshot of etcd, and change nothing. */
export const BACKUP_ROLE = "os:etcd:backup";

export const BACKUP_ACCESS_PATCH: ConfigPatch = {
  machine: {
    features: {
      kubernetesTalosAPIAccess: {
        enabled: true,
        allowedRoles: [BACKUP_ROLE],
        allowedKubernetesNamespaces: [BACKUP_NAMESPACE],
      },
    },
  },
};

export function oidcPatch(settings: OidcSettings): ConfigPatch {
  const { issuerUrl, clientId, usernameClaim, groupsClaim } = withClaims(settings);
  const extraArgs = {
    "oidc-issuer-url": issuerUrl,
    "oidc-client-id": clientId,
    "oidc-username-claim": usernameClaim,
    "oidc-username-prefix": OIDC_PREFIX,
    "oidc-groups-claim": groupsClaim,
    "oidc-groups-prefix": OIDC_PREFIX,
  };
  return { cluster: { apiServer: { extraArgs } } };
}

export const ISSUER_FLAG = "service-account-issuer";

export function issuerPatch(issuer: string | null): ConfigPatch {
  return { cluster: { apiServer: { extraArgs: { [ISSUER_FLAG]: issuer } } } };
}
