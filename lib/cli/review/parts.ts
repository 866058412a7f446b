import { KUBERNETES_API_PORT } from "../../core/kubernetes";
import { code } from "../markdown";
import { finding, notUnderstood, stateful, type Assessment, type Finding } from "./findings";
import { assessNetwork } from "./network";
import { machineRole } from "./nodes";
import { assessGroup, assessNodeGroup } from "./pools";
import { assessDiskOwner, PROXMOX_VM } from "./proxmox";
import { assessManifest, assessRelease } from "./releases";
import type { Resource } from "./resource";
import { STATELESS_TYPES } from "./stateless";
import { assessStore } from "./stores";
import { assessWorkloadPart } from "./workloads";

const volume: Assessment = (resource) => {
  const size = resource.action !== "update" && resource.show("size");
  const snapshot = resource.before("final_snapshot") === true ? "A final snapshot is kept." : "No snapshot is taken.";
  return stateful(resource, `Data volume ${resource.label}${size ? ` (${size} GiB)` : ""}`, snapshot);
};

const secrets: Assessment = (resource) => {
  const subject = `The set of cluster secrets ${code(resource.address)}`;
  const loss = "Only a backup brings back its certificate authorities, and no node trusts new ones.";
  return resource.action === "forget" ? finding(resource, subject, loss, "Lost") : stateful(resource, subject, loss);
};

const bootstrap: Assessment = (resource) => {
  if (resource.action === "create") return { section: "Added", text: "etcd is bootstrapped." };
  if (resource.action !== "replace") return undefined;
  const text =
    "etcd is bootstrapped a second time. A member refuses that, and a new node starts a second, empty cluster.";
  return { section: "Outage", text };
};

const servesApi = (resource: Resource): boolean => resource.value("port") === KUBERNETES_API_PORT;

const loadBalancer: Assessment = (resource, all) => {
  const arn = resource.before("arn");
  const isApi = all.some((other) => servesApi(other) && arn && other.before("load_balancer_arn") === arn);
  const subject = `Load balancer ${resource.label}`;
  const loss = isApi
    ? "Its address is in every machine config and kubeconfig, and is lost."
    : "What it serves can no longer be reached at its address.";
  return resource.isDestroyed ? finding(resource, subject, loss, "Outage") : finding(resource, subject);
};

const apiRoute: Assessment = (resource) =>
  resource.isDestroyed && servesApi(resource)
    ? finding(resource, code(resource.address), "The Kubernetes API is reached through it.", "Outage")
    : undefined;

const launchTemplate: Assessment = (resource) =>
  resource.action === "update"
    ? finding(resource, `Launch template ${resource.label}`, "Nodes launched from now on get that.")
    : undefined;

const eksCluster: Assessment = (resource) => {
  const subject = `EKS cluster ${resource.label}`;
  return resource.action === "update" && resource.changes("version")
    ? finding(resource, subject, "That upgrades its control plane.")
    : stateful(resource, subject, "Every Kubernetes object goes with it.");
};

const NETWORK_ADDONS: readonly unknown[] = ["vpc-cni", "kube-proxy", "coredns"];

const eksAddon: Assessment = (resource) => {
  const subject = `EKS add-on ${resource.label}`;
  if (!resource.isDestroyed || resource.before("preserve") === true) return finding(resource, subject);
  return NETWORK_ADDONS.includes(resource.before("addon_name"))
    ? finding(resource, subject, "The pods' network needs it.", "Outage")
    : finding(resource, subject);
};

/** Assesses a node's deposed copy, or a machine that is not a node. `effectOn` assesses the current nodes. */
const otherMachine: Assessment = (resource) => {
  if (!resource.isDestroyed) return undefined;
  return machineRole(resource)
    ? finding(resource, resource.reference)
    : stateful(resource, resource.reference, "Its own disks go with it.");
};

/** Assesses a `terraform_data` that runs omnictl. Omni has no provider, so these manage its cluster and template. */
const omniStep: Assessment = (resource) => {
  if (resource.facts.name === "omni_cluster" && resource.isDestroyed) {
    return stateful(resource, `The cluster in Omni, ${code(resource.address)},`, "Omni wipes its machines.");
  }
  if (resource.facts.name === "omni_cluster_workers" && resource.isDestroyed) {
    return finding(resource, `The machine set ${resource.label} in Omni`, "Omni drains and wipes its machines.");
  }
  return resource.facts.name === "omni_cluster_sync" && resource.action === "replace"
    ? { section: "Restarted", text: "Omni applies the new template, and may upgrade or reboot machines in turn." }
    : undefined;
};

const ASSESSMENTS: Readonly<Record<string, Assessment>> = {
  aws_ebs_volume: volume,
  aws_volume_attachment: (resource) =>
    resource.isDestroyed ? finding(resource, code(resource.address), "That detaches the volume.") : undefined,
  aws_instance: otherMachine,
  aws_lb: loadBalancer,
  aws_lb_listener: apiRoute,
  aws_lb_target_group: apiRoute,
  aws_autoscaling_group: assessGroup,
  aws_launch_template: launchTemplate,
  aws_eks_cluster: eksCluster,
  aws_eks_node_group: assessNodeGroup,
  aws_eks_addon: eksAddon,
  aws_kms_key: (resource) =>
    stateful(resource, `KMS key ${code(resource.address)}`, "What it encrypts can no longer be read."),
  azurerm_resource_group: (resource) =>
    stateful(resource, `Resource group ${resource.label}`, "Tenants' VMs are made in it."),
  terraform_data: omniStep,
  [PROXMOX_VM]: (resource, all) => assessDiskOwner(resource) ?? otherMachine(resource, all),
  talos_machine_secrets: secrets,
  talos_machine_bootstrap: bootstrap,
  helm_release: assessRelease,
  kubernetes_manifest: assessManifest,
};

/** Assesses a change to any part of a cluster other than its fixed nodes. */
export function assessPart(resource: Resource, all: readonly Resource[]): Finding | undefined {
  const own = Object.hasOwn(ASSESSMENTS, resource.type) ? ASSESSMENTS[resource.type]?.(resource, all) : undefined;
  const found = assessWorkloadPart(resource, all) ?? own ?? assessStore(resource) ?? assessNetwork(resource, all);
  if (found || !resource.isDestroyed || STATELESS_TYPES.includes(resource.type)) return found;
  return notUnderstood(resource, resource.reference);
}
