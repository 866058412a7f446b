import type { NodeRole } from "../../../core/nodes";
import type { Config } from "./config";

/** The label that keeps load balancers from sending traffic to a control plane. */
export const EXCLUDE_FROM_LOAD_BALANCERS = "node.kubernetes.io/exclude-from-external-load-balancers";

const podSecurity = {
  apiVersion: "pod-security.admission.config.k8s.io/v1alpha1",
  kind: "PodSecurityConfiguration",
  defaults: {
    ...{ enforce: "baseline", audit: "restricted", warn: "restricted" },
    ...{ "enforce-version": "latest", "audit-version": "latest", "warn-version": "latest" },
  },
  exemptions: { namespaces: ["kube-system"], runtimeClasses: [], usernames: [] },
};

/** Returns the config that Talos generates before any patch, without its keys, images and endpoint. */
export function generatedConfig(role: NodeRole): Config {
  const controlPlane = role === "control-plane";
  return {
    machine: {
      kubelet: { defaultRuntimeSeccompProfileEnabled: true, disableManifestsDirectory: true },
      install: { disk: "/dev/sda", wipe: false, grubUseUKICmdline: true },
      features: {
        diskQuotaSupport: true,
        kubePrism: { enabled: true, port: 7445 },
        hostDNS: { enabled: true, forwardKubeDNSToHost: true },
      },
      ...(controlPlane && { nodeLabels: { [EXCLUDE_FROM_LOAD_BALANCERS]: "" } }),
    },
    cluster: {
      controlPlane: {},
      network: { dnsDomain: "cluster.local" },
      discovery: { enabled: true, registries: { kubernetes: { disabled: true }, service: {} } },
      ...(controlPlane && {
        apiServer: {
          admissionControl: [{ name: "PodSecurity", configuration: podSecurity }],
          auditPolicy: { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "Metadata" }] },
        },
        ...{ controllerManager: {}, scheduler: {}, proxy: {}, etcd: {} },
      }),
    },
    HostnameConfig: { apiVersion: "v1alpha1", kind: "HostnameConfig", auto: "stable" },
  };
}
