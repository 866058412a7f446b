import type { HelmProviderKubernetes } from "@cdktf/provider-helm/lib/provider";
import type { ITerraformDependable } from "cdktf";
import { namesWithRole, type Nodes } from "../../core/nodes";
import type { AddonVariables } from "../../features/addons/variables";
import type { CommonVariables } from "../../features/cluster/variables";
import * as current from "../../features/talos/build";
import type { TalosVariables } from "../../features/talos/variables";
import { helmAccess } from "../../modules/addons/helm-provider";
import type { AddonSequence } from "../../modules/addons/sequence";
import type { TalosCluster } from "../../modules/talos/cluster";
import type { TalosConfigs } from "../../modules/talos/machine-configs";
import type { ClusterStack } from "../../terraform/stack";
import { specFrom } from "../spec";

type Variables = CommonVariables & TalosVariables & AddonVariables;

/** @deprecated Use `createStack`, or the constructs. */
export const addAddressOutputs = current.addAddressOutputs;

/** @deprecated Use `createStack`, or the constructs. */
export const addTalosOutputs = current.addTalosOutputs;

/** @deprecated Use `createStack`, or the constructs. */
export const secretPatchesVariable = current.secretPatchesVariable;

/** @deprecated Use `createStack`, or the constructs. */
export function talosPins(v: TalosVariables): Record<string, string> {
  return current.talosPins(specFrom(v).talos);
}

/** @deprecated Use `createStack`, or the constructs. */
export function talosConfigProps(stack: ClusterStack, v: Variables): ReturnType<typeof current.talosConfigProps> {
  // The caller decides where workloads run, and whether there is a cloud controller.
  return {
    ...current.talosConfigProps(stack, specFrom(v)),
    scheduleOnControlPlanes: undefined,
    externalCloudProvider: undefined,
  };
}

/** @deprecated Use `createStack`, or the constructs. */
export function startAddonsAt(
  stack: ClusterStack,
  v: Variables,
  kubernetes: HelmProviderKubernetes,
  ready: ITerraformDependable,
  nodes: Nodes,
): AddonSequence {
  const controllerNodeCount = namesWithRole(nodes, "control-plane").length;
  return current.startAddons(stack, { ...specFrom(v), controllerNodeCount }, kubernetes, ready);
}

/** @deprecated Use `createStack`, or the constructs. */
export function startAddons(
  stack: ClusterStack,
  v: Variables,
  configs: TalosConfigs,
  cluster: TalosCluster,
): AddonSequence {
  return startAddonsAt(stack, v, helmAccess(cluster), cluster.ready, configs.props.nodes);
}
