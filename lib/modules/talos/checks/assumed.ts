import type { NodeRole } from "../../../core/nodes";
import { ours, type ClusterPatchSettings, type OurPatch } from "../assembler";
import { KUBEPRISM_PORT } from "../ports";
import { issuerPatch } from "../workload-patches";

export interface Reliance extends ClusterPatchSettings {
  readonly clusterName: string;
  /** Whether Cilium reaches the Kubernetes API through KubePrism. @default false */
  readonly ciliumUsesKubePrism?: boolean;
  /** Whether the stack gives the API server its issuer. @default false */
  readonly hasIssuer?: boolean;
}

/** Returns the settings that Talos generates, and that the rest of the cluster relies on. */
export function assumedSettings(cluster: Reliance, role: NodeRole): OurPatch[] {
  const { clusterName, cni, externalCloudProvider, ciliumUsesKubePrism } = cluster;
  const controlPlane = role === "control-plane";
  const kubePrism = { machine: { features: { kubePrism: { enabled: true, port: KUBEPRISM_PORT } } } };
  const flannel = { cluster: { network: { cni: { name: "flannel" } }, proxy: { disabled: false } } };
  return [
    ours("the node's role", { machine: { type: controlPlane ? "controlplane" : "worker" } }, "refuse"),
    ours("cluster_name", { cluster: { clusterName } }, "refuse"),
    // The endpoint is not always known at synth, so no value is taken to match it.
    ours("cluster_endpoint_host", { cluster: { controlPlane: { endpoint: null } } }, "refuse"),
    ours("the issuer that the stack publishes", controlPlane && cluster.hasIssuer && issuerPatch(null), "refuse"),
    ours("Cilium's k8sServiceHost and k8sServicePort", ciliumUsesKubePrism && kubePrism, "refuse"),
    ours('cni = "flannel"', cni === "flannel" && controlPlane && flannel),
    ours(
      "the lack of a cloud controller, without which nodes would stay uninitialized",
      !externalCloudProvider && { cluster: { externalCloudProvider: { enabled: false } } },
    ),
  ].flatMap((patches) => patches.map((patch) => ({ ...patch, isAssumed: true })));
}
