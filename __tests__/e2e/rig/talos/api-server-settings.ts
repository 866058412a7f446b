/** What Talos derives from a control plane's config for kube-apiserver. */
import { stringify } from "yaml";
import type { ApiServerSettings } from "../kubernetes/api-server";
import type { Values } from "../stand-in/values";
import { decodePem, keyPairOf, type MachineConfig } from "./config";

const ADDITIVE = ["enable-admission-plugins", "feature-gates", "authorization-mode"];

const DENIED = `etcd-servers client-ca-file requestheader-client-ca-file proxy-client-cert-file proxy-client-key-file
  encryption-provider-config etcd-cafile etcd-certfile etcd-keyfile kubelet-client-certificate kubelet-client-key
  service-account-key-file service-account-signing-key-file tls-cert-file tls-private-key-file
  authorization-config`.split(/\s+/);

const document = (kind: string, fields: object, version = "v1") =>
  stringify({ apiVersion: `apiserver.config.k8s.io/${version}`, kind, ...fields });

function authorizers(configured: Values[] = []) {
  const all = [...configured];
  for (const [index, type] of ["Node", "RBAC"].entries()) {
    if (!all.some((authorizer) => authorizer.type === type)) all.splice(index, 0, { type, name: type.toLowerCase() });
  }
  return all;
}

function encryption({ secretboxEncryptionSecret: secretbox, aescbcEncryptionSecret: aescbc }: Values) {
  const providers = [
    secretbox && { secretbox: { keys: [{ name: "key2", secret: secretbox }] } },
    aescbc && { aescbc: { keys: [{ name: "key1", secret: aescbc }] } },
    { identity: {} },
  ];
  return { resources: [{ resources: ["secrets"], providers: providers.filter(Boolean) }] };
}

/** The content of the one of `machine.files` that `extraVolumes` mounts at a path. */
function mountedFile({ machine, cluster }: MachineConfig, path: string): string | undefined {
  const volume = cluster.apiServer?.extraVolumes?.find(({ mountPath }: Values) => path.startsWith(mountPath));
  const onHost = volume && volume.hostPath + path.slice(volume.mountPath.length);
  return machine.files?.find((file: Values) => file.path === onHost)?.content;
}

/** Left out are the flags for reaching etcd and the kubelets, the cipher suites, and the audit log's file. */
export function apiServerSettings(config: MachineConfig): ApiServerSettings {
  const { cluster } = config;
  const { extraArgs = {}, admissionControl = [], auditPolicy, authorizationConfig } = cluster.apiServer ?? {};
  const files: Record<string, string> = {
    "service-account.key": decodePem(cluster.serviceAccount.key),
    "admission.yaml": document("AdmissionConfiguration", { plugins: admissionControl }),
    "authorization.yaml": document(
      "AuthorizationConfiguration",
      { authorizers: authorizers(authorizationConfig) },
      "v1beta1",
    ),
    "encryption.yaml": document("EncryptionConfiguration", encryption(cluster)),
    "audit.yaml": stringify(
      auditPolicy ?? { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "Metadata" }] },
    ),
  };
  const byMode = Object.keys(extraArgs).some((name) => /^authorization-(mode$|webhook-)/.test(name));
  const flags: ApiServerSettings["flags"] = {
    "admission-control-config-file": "admission.yaml",
    "allow-privileged": "true",
    "anonymous-auth": "false",
    "api-audiences": cluster.controlPlane.endpoint,
    "audit-policy-file": "audit.yaml",
    ...(byMode ? { "authorization-mode": "Node,RBAC" } : { "authorization-config": "authorization.yaml" }),
    "enable-admission-plugins": "NodeRestriction",
    "enable-bootstrap-token-auth": "true",
    "encryption-provider-config": "encryption.yaml",
    "kubelet-preferred-address-types": "InternalIP,ExternalIP,Hostname",
    profiling: "false",
    "proxy-client-cert-file": "front-proxy-client.crt",
    "proxy-client-key-file": "front-proxy-client.key",
    "requestheader-allowed-names": "front-proxy-client",
    "requestheader-client-ca-file": "aggregator-ca.crt",
    "requestheader-extra-headers-prefix": "X-Remote-Extra-",
    "requestheader-group-headers": "X-Remote-Group",
    "requestheader-username-headers": "X-Remote-User",
    "service-account-issuer": cluster.controlPlane.endpoint,
    "service-account-key-file": "service-account.key",
    "service-account-signing-key-file": "service-account.key",
    "service-cluster-ip-range": (cluster.network?.serviceSubnets ?? ["10.96.0.0/12"]).join(","),
    "tls-min-version": "VersionTLS12",
  };
  for (const [name, given] of Object.entries(extraArgs)) {
    if (DENIED.includes(name)) throw new Error(`extra arg "${name}" is not allowed`);
    const value = String(given);
    const file = mountedFile(config, value);
    if (file !== undefined) files[(flags[name] = `mounted-${name}`)] = file;
    else if (ADDITIVE.includes(name))
      flags[name] = [...new Set(`${flags[name] ?? ""},${value}`.split(","))].filter(Boolean).join(",");
    else flags[name] = Array.isArray(given) ? given : value;
  }
  // These name places on the node, and the rig must not write to the same places on this machine.
  delete flags["audit-log-path"];
  delete flags["cert-dir"];
  return { authority: keyPairOf(cluster.ca), aggregatorAuthority: keyPairOf(cluster.aggregatorCA), flags, files };
}

/** The names in the API server's certificate that come from the config. */
export function apiServerNames({ cluster, vip }: MachineConfig): string[] {
  const domain = cluster.network?.dnsDomain ?? "cluster.local";
  return [
    new URL(cluster.controlPlane.endpoint).hostname,
    ...(cluster.apiServer?.certSANs ?? []),
    ...["kubernetes", "kubernetes.default", "kubernetes.default.svc", `kubernetes.default.svc.${domain}`, "localhost"],
    ...(vip ? [vip] : []),
  ];
}
