import { HelmProvider, type HelmProviderKubernetes } from "@cdktf/provider-helm/lib/provider";
import { TerraformVariable, type ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { protectionOf, type CommonVariables } from "../config/variables/common";
import type { TalosVariables } from "../config/variables/talos";
import { namesWithRole, type NodeRole, type Nodes } from "../core/nodes";
import { KUBESPAN_PATCH } from "../core/talos/kubespan";
import { PROVIDER_VERSIONS } from "../core/versions";
import { Cilium } from "../modules/addons/cilium";
import { PodCheck } from "../modules/addons/pod-check";
import { AddonSequence, type AddonSettings } from "../modules/addons/sequence";
import type { TalosCluster } from "../modules/talos/cluster";
import type { TalosConfigs, TalosConfigsProps } from "../modules/talos/machine-configs";
import { hcl } from "../terraform/expressions";
import type { ClusterStack } from "../terraform/stack";
import { guardSecretPatches } from "./talos-guards";

/** What the stacks that run Talos share. */

type Variables = CommonVariables & TalosVariables & { readonly addons: AddonSettings };

export function talosPins(v: TalosVariables): Record<string, string> {
  return {
    talos_management: "terraform",
    cluster_endpoint_host: v.cluster_endpoint_host ?? "unset",
    pod_cidr: v.pod_cidr,
    service_cidr: v.service_cidr,
    cni: v.cni,
  };
}

export function secretPatchesVariable(stack: ClusterStack): TerraformVariable {
  return new TerraformVariable(stack, "secret_config_patches", {
    description: "Machine config patches that hold secrets, for every node. They apply last.",
    type: "list(string)",
    default: [],
    sensitive: true,
  });
}

/** Declares the variable for secret patches, guards it, and gives a token for its value. */
export function secretPatchesOf(stack: ClusterStack, v: TalosVariables): string {
  const patches = hcl`${secretPatchesVariable(stack).value}`;
  guardSecretPatches(stack, v, patches);
  return patches;
}

/** The props of `TalosConfigs` that are the same on every platform. It declares the variable for secret patches. */
export function talosConfigProps(
  stack: ClusterStack,
  v: Variables,
): Omit<TalosConfigsProps, "platform" | "endpointHost" | "nodes"> {
  return {
    clusterName: v.cluster_name,
    talosVersion: v.talos_version,
    kubernetesVersion: v.kubernetes_version,
    cni: v.cni,
    podCidr: v.pod_cidr,
    serviceCidr: v.service_cidr,
    extensions: v.talos_extensions,
    patches: [...(v.enable_kubespan ? [KUBESPAN_PATCH] : []), ...v.config_patches],
    controlPlanePatches: v.control_plane_patches,
    workerPatches: v.worker_patches,
    secretPatches: secretPatchesOf(stack, v),
    protection: protectionOf(v),
  };
}

/** Points Helm at the cluster and installs the CNI. Further add-ons follow it in the sequence returned. */
export function startAddons(
  stack: ClusterStack,
  v: Variables,
  configs: TalosConfigs,
  cluster: TalosCluster,
  ciliumRequests?: boolean,
): AddonSequence {
  const { host, caCertificate, clientCertificate, clientKey } = cluster.access;
  const kubernetes = { host, clusterCaCertificate: caCertificate, clientCertificate, clientKey };
  return startAddonsAt(stack, v, kubernetes, cluster.ready, configs.props.nodes, ciliumRequests);
}

/** As `startAddons`, for a cluster that the talos provider does not manage. */
export function startAddonsAt(
  stack: ClusterStack,
  v: Variables,
  kubernetes: HelmProviderKubernetes,
  ready: ITerraformDependable,
  nodes: Nodes,
  ciliumRequests?: boolean,
): AddonSequence {
  stack.constrain(new HelmProvider(stack, "helm", { kubernetes }), PROVIDER_VERSIONS.helm);

  const addons = new AddonSequence(v.addons, [ready]);
  const controlPlaneCount = namesWithRole(nodes, "control-plane").length;
  const cilium = { controlPlaneCount, kubespan: v.enable_kubespan, requests: ciliumRequests };
  if (v.cni === "cilium") addons.foundation("cilium", (props) => new Cilium(stack, "cilium", { ...props, ...cilium }));
  if (v.cni === "none") addons.stopWaiting();
  return addons;
}

/** Call it once the CNI and any cloud controller are in the sequence. From three control planes up, Helm waits for those. */
export function addPodCheck(stack: Construct, addons: AddonSequence, nodes: Nodes): void {
  if (namesWithRole(nodes, "control-plane").length >= 3) return;
  addons.check((props) => new PodCheck(stack, "pod_check", props).release);
}

export function addAddressOutputs(
  stack: ClusterStack,
  endpoint: string,
  nodes: Nodes,
  addressOf: (name: string) => string | undefined,
): void {
  const addresses = (role: NodeRole): Record<string, string | undefined> =>
    Object.fromEntries(namesWithRole(nodes, role).map((name) => [name, addressOf(name)]));
  stack.output("kubernetes_api_endpoint", "The URL of the Kubernetes API", endpoint);
  stack.output("control_plane_private_ips", "The control planes' addresses, by node name", addresses("control-plane"));
  stack.output("worker_private_ips", "The fixed workers' addresses, by node name", addresses("worker"));
}

export function addTalosOutputs(stack: ClusterStack, configs: TalosConfigs, cluster: TalosCluster): void {
  addAddressOutputs(stack, configs.endpoint, configs.props.nodes, (name) => cluster.machines[name]?.address);
  stack.output("kubeconfig", "An administrator's kubeconfig", cluster.kubeconfig, true);
  stack.output("talosconfig", "An administrator's talosconfig", cluster.talosconfig, true);
  stack.output(
    "machine_secrets",
    "The cluster's secrets, as talosctl gen secrets writes them",
    configs.secrets.yaml,
    true,
  );
}
