import type { HelmProviderKubernetes } from "@cdktf/provider-helm/lib/provider";
import { TerraformVariable, type ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { namesWithRole, type NodeRole, type Nodes } from "../../core/nodes";
import { addHelmProvider } from "../../modules/addons/helm-provider";
import { PodCheck } from "../../modules/addons/pod-check";
import { AddonSequence } from "../../modules/addons/sequence";
import type { TalosCluster } from "../../modules/talos/cluster";
import type { TalosConfigs, TalosConfigsProps } from "../../modules/talos/machine-configs";
import type { TalosClusterSpec, TalosSpec } from "../../spec/cluster";
import { hcl } from "../../terraform/expressions";
import type { ClusterStack } from "../../terraform/stack";
import { installAddons } from "../addons/build";
import { guardSecretPatches } from "./guards";
import { patchSettings } from "./machines";

export function talosPins(talos: TalosSpec): Record<string, string> {
  const { clusterEndpointHost = "unset", podCidr, serviceCidr, cni } = talos;
  return {
    talos_management: "terraform",
    cluster_endpoint_host: clusterEndpointHost,
    pod_cidr: podCidr,
    service_cidr: serviceCidr,
    cni,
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

/** Declares the variable for secret patches, guards it, and returns a token for its value. */
export function addSecretPatches(stack: ClusterStack, talos: TalosSpec): string {
  const patches = hcl`${secretPatchesVariable(stack).value}`;
  guardSecretPatches(stack, talos, patches);
  return patches;
}

/** Returns the `TalosConfigs` props that all platforms share, and declares the variable for secret patches. */
export function talosConfigProps(
  stack: ClusterStack,
  spec: TalosClusterSpec,
): Omit<TalosConfigsProps, "platform" | "endpointHost" | "nodes"> {
  const { identity, talos, kubernetesVersion, protection } = spec;
  const secretPatches = addSecretPatches(stack, talos);
  return {
    ...talos,
    ...patchSettings(spec),
    clusterName: identity.clusterName,
    kubernetesVersion,
    protection,
    secretPatches,
  };
}

/** Connects Helm to the cluster once it is `ready`, installs the CNI, and returns the sequence for later add-ons. */
export function startAddons(
  stack: ClusterStack,
  spec: TalosClusterSpec,
  kubernetes: HelmProviderKubernetes,
  ready: ITerraformDependable,
): AddonSequence {
  addHelmProvider(stack, kubernetes);
  const sequence = new AddonSequence(spec.addons, [ready]);
  installAddons(spec, { scope: stack, sequence }, "network");
  if (spec.talos.cni === "none") sequence.stopWaiting();
  return sequence;
}

/**
 * Adds a check that a pod can start once the CNI and any cloud controller are installed. With three or more control
 * planes, Helm already waits for that.
 */
export function addPodCheck(stack: Construct, { talos }: TalosClusterSpec, sequence: AddonSequence): void {
  if (talos.controlPlaneCount < 3) sequence.check((props) => new PodCheck(stack, "pod_check", props).release);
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
