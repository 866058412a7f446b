import { TerraformVariable, type ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { TalosCluster } from "../../modules/talos/cluster";
import type { TalosClusterSpec, TalosSpec } from "../../spec/cluster";
import { CountGuard } from "../../terraform/count-guard";
import { hcl } from "../../terraform/expressions";
import { Guard } from "../../terraform/guard";
import { LEAVE_ETCD } from "../../terraform/quorum-check";
import { Target } from "../../terraform/target";

/** The largest number of members that etcd recommends. */
const MOST_CONTROL_PLANES = 7;

/**
 * Fails a plan that removes a control plane not listed in `remove_nodes` or `rebuild_nodes`. `NameGuard` does too, but
 * its error cannot explain how to leave etcd. With protection off, a minority may be removed. A listed control plane is
 * left to the quorum check, which sees whether it still runs.
 */
export function guardControlPlanes(stack: Construct, { protection, talos }: TalosClusterSpec): void {
  const count = talos.controlPlaneCount;
  const isNamed = protection.remove.length + protection.rebuild.length > 0;
  const whenUnnamed = protection.enabled ? 0 : protection.allowQuorumLoss ? MOST_CONTROL_PLANES : 2 * count - 1;
  new CountGuard(stack, "control_planes_guard", {
    count,
    most: MOST_CONTROL_PLANES,
    mayFallFrom: isNamed ? MOST_CONTROL_PLANES : whenUnnamed,
    message: `This edit removes a control plane, or changes its role. If you did not mean that, undo it. ${LEAVE_ETCD} Then list it in remove_nodes.`,
  });
}

/** Fails a plan that drops all secret patches. Terraform reads a forgotten `TF_VAR_` variable as an empty list. */
export function guardSecretPatches(stack: Construct, talos: TalosSpec, patches: string): void {
  new CountGuard(stack, "secret_patches_guard", {
    count: hcl`nonsensitive(sensitive(length(${patches})))`,
    most: 1,
    mayFallFrom: talos.removeSecretPatches ? 1 : 0,
    message:
      "The cluster was deployed with secret patches and this run has none, so it would remove them from every node. " +
      "Export TF_VAR_secret_config_patches. To remove them, deploy once with remove_secret_patches = true.",
  });
}

/** Declares `skip_kubernetes_api`, and returns a token for whether this run must avoid the Kubernetes API. */
export function skipKubernetesApi(stack: Construct): string {
  const variable = new TerraformVariable(stack, "skip_kubernetes_api", {
    description: "With -target=terraform_data.talos_configs, applies machine configs while the Kubernetes API is down.",
    type: "bool",
    default: false,
  });
  return hcl`${variable.value}`;
}

/** Adds the `-target` that applies only the machine configs. It includes the checks that run after the machines. */
export function addConfigsTarget(stack: Construct, cluster: TalosCluster, checks: ITerraformDependable[] = []): void {
  const guards = stack.node.findAll().flatMap((child) => (child instanceof Guard ? [child.resource] : []));
  new Target(stack, "talos_configs", [cluster.configApplies, ...guards, ...checks]);
}
