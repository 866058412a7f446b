import { TerraformVariable, type ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { ProtectionVariables } from "../config/variables/common";
import type { TalosVariables } from "../config/variables/talos";
import { namesWithRole, type Nodes } from "../core/nodes";
import type { TalosCluster } from "../modules/talos/cluster";
import { CountGuard } from "../terraform/count-guard";
import { hcl } from "../terraform/expressions";
import { Guard } from "../terraform/guard";
import { LEAVE_ETCD } from "../terraform/quorum-check";
import { Target } from "../terraform/target";

/** What keeps a Talos cluster from losing a control plane or its secret patches, and what gets one out of a bad patch. */

/** etcd advises against more members. */
const MOST_CONTROL_PLANES = 7;

/**
 * Fails a plan that removes a control plane unnamed. The name guard does too, but its error cannot give etcd's steps. With
 * protection off, a minority may go. One that is named is left to the check of the quorum, which sees whether it still runs.
 */
export function guardControlPlanes(stack: Construct, v: ProtectionVariables, nodes: Nodes): void {
  const count = namesWithRole(nodes, "control-plane").length;
  const isNamed = v.remove_nodes.length + v.rebuild_nodes.length > 0;
  const whenUnnamed = v.enable_deletion_protection ? 0 : v.allow_quorum_loss ? MOST_CONTROL_PLANES : 2 * count - 1;
  new CountGuard(stack, "control_planes_guard", {
    count,
    most: MOST_CONTROL_PLANES,
    mayFallFrom: isNamed ? MOST_CONTROL_PLANES : whenUnnamed,
    message: `This edit removes a control plane, or changes its role. If you did not mean that, undo it. ${LEAVE_ETCD} Then list it in remove_nodes.`,
  });
}

/** Terraform takes a variable that the shell lacks for an empty list, and would strip those patches from every node. */
export function guardSecretPatches(stack: Construct, v: TalosVariables, patches: string): void {
  new CountGuard(stack, "secret_patches_guard", {
    count: hcl`nonsensitive(sensitive(length(${patches})))`,
    most: 1,
    mayFallFrom: v.remove_secret_patches ? 1 : 0,
    message:
      "The cluster was deployed with secret patches and this run has none, so it would remove them from every node. " +
      "Export TF_VAR_secret_config_patches. To remove them, deploy once with remove_secret_patches = true.",
  });
}

/** A token for whether this run is to leave the Kubernetes API alone. */
export function skipKubernetesApi(stack: Construct): string {
  const variable = new TerraformVariable(stack, "skip_kubernetes_api", {
    description: "With -target=terraform_data.talos_configs, applies machine configs while the Kubernetes API is down.",
    type: "bool",
    default: false,
  });
  return hcl`${variable.value}`;
}

/** The target of a run that applies only the machine configs. It brings along the checks that come after the machines. */
export function addConfigsTarget(stack: Construct, cluster: TalosCluster, checks: ITerraformDependable[] = []): void {
  const guards = stack.node.findAll().flatMap((child) => (child instanceof Guard ? [child.resource] : []));
  new Target(stack, "talos_configs", [cluster.configApplies, ...guards, ...checks]);
}
