import { KUBERNETES_API_PORT } from "../../core/kubernetes";
import { PLATFORM_NAMESPACE } from "../../core/vcluster/platform";
import { finding, type Finding } from "./findings";
import { code, counted } from "./markdown";
import { judgeDiskOwner, PROXMOX_VM } from "./proxmox";
import type { Resource } from "./resource";

/** Says what a change to one kind of resource means, or nothing if it has no meaning of its own. */
type Judge = (resource: Resource, all: readonly Resource[]) => Finding | undefined;

/** For what holds something that cannot be made again. */
function stateful(resource: Resource, subject: string, loss: string): Finding {
  return resource.isDestroyed ? finding(resource, subject, loss, "Lost") : finding(resource, subject);
}

const volume: Judge = (resource) => {
  const size = resource.action !== "update" && resource.show("size");
  const snapshot = resource.before("final_snapshot") === true ? "A final snapshot is kept." : "No snapshot is taken.";
  return stateful(resource, `Data volume ${resource.label}${size ? ` (${size} GiB)` : ""}`, snapshot);
};

const secrets: Judge = (resource) => {
  const subject = `The set of cluster secrets ${code(resource.address)}`;
  const loss = "Only a backup brings back its certificate authorities, and no node trusts new ones.";
  return resource.action === "forget" ? finding(resource, subject, loss, "Lost") : stateful(resource, subject, loss);
};

const bootstrap: Judge = (resource) => {
  if (resource.action === "create") return { section: "Added", text: "etcd is bootstrapped." };
  if (resource.action !== "replace") return undefined;
  const text =
    "etcd is bootstrapped a second time. A member refuses that, and a new node starts a second, empty cluster.";
  return { section: "Outage", text };
};

const servesApi = (resource: Resource): boolean => resource.value("port") === KUBERNETES_API_PORT;

const loadBalancer: Judge = (resource, all) => {
  const arn = resource.before("arn");
  const isApi = all.some((other) => servesApi(other) && arn && other.before("load_balancer_arn") === arn);
  const subject = `Load balancer ${resource.label}`;
  return isApi && resource.isDestroyed
    ? finding(resource, subject, "Its address is in every machine config and kubeconfig, and is lost.", "Outage")
    : finding(resource, subject);
};

const apiRoute: Judge = (resource) =>
  resource.isDestroyed && servesApi(resource)
    ? finding(resource, code(resource.address), "The Kubernetes API is reached through it.", "Outage")
    : undefined;

const group: Judge = (resource) => {
  const subject = `Pool ${resource.label}`;
  const running = Number(resource.before("desired_capacity") ?? 0);
  const terminates = (count: number): string | false =>
    count > 0 && `That terminates ${resource.show("desired_capacity") ? counted(count, "node") : "nodes"}, undrained.`;
  if (resource.isDestroyed) return finding(resource, subject, terminates(running));
  if (resource.action !== "update") {
    const [least, most] = [resource.show("min_size"), resource.show("max_size")];
    return finding(resource, least && most ? `${subject}, of ${least} to ${most} nodes,` : subject);
  }
  if (resource.after("instance_refresh.0") && resource.changes("launch_template", "mixed_instances_policy")) {
    return finding(resource, subject, "An instance refresh replaces its nodes, undrained.", "Replaced");
  }
  const left = Math.min(...["max_size", "desired_capacity"].map((path) => Number(resource.after(path) ?? running)));
  const shrinks = terminates(running - left);
  return shrinks ? finding(resource, subject, shrinks, "Removed") : finding(resource, subject, "Running nodes stay.");
};

const launchTemplate: Judge = (resource) =>
  resource.action === "update"
    ? finding(resource, `Launch template ${resource.label}`, "Nodes launched from now on get that.")
    : undefined;

const release: Judge = (resource) => {
  const subject = `Helm release ${resource.label}`;
  if (!resource.isDestroyed) return finding(resource, subject);
  const holdsTenants =
    resource.before("namespace") === PLATFORM_NAMESPACE &&
    /^(tenant-|vcluster-platform$)/.test(String(resource.before("name")));
  if (holdsTenants) return stateful(resource, subject, "Tenants' data, VMs and networks go with it.");
  const isNetwork = /(^|\/)cilium(-[\d.]+\.tgz)?$/.test(String(resource.before("chart")));
  return isNetwork ? finding(resource, subject, "It is the pods' network.", "Outage") : finding(resource, subject);
};

const eksCluster: Judge = (resource) => {
  const subject = `EKS cluster ${resource.label}`;
  return resource.action === "update" && resource.changes("version")
    ? finding(resource, subject, "That upgrades its control plane.")
    : stateful(resource, subject, "Every Kubernetes object goes with it.");
};

const nodeGroup: Judge = (resource) => {
  const subject = `Node group ${resource.show("node_group_name") ?? code(resource.address)}`;
  if (resource.action === "update" && resource.changes("version", "release_version", "launch_template")) {
    return finding(resource, subject, "EKS drains and replaces its nodes in turn.", "Replaced");
  }
  return finding(resource, subject, resource.isDestroyed && "All its nodes are terminated.");
};

/** Omni has no provider, so its cluster and each sync of its template are a `terraform_data` that runs omnictl. */
const omniStep: Judge = (resource) => {
  if (resource.facts.name === "omni_cluster" && resource.isDestroyed) {
    return stateful(resource, `The cluster in Omni, ${code(resource.address)},`, "Omni wipes its machines.");
  }
  return resource.facts.name === "omni_cluster_sync" && resource.action === "replace"
    ? { section: "Restarted", text: "Omni applies the new template, and may upgrade or reboot machines in turn." }
    : undefined;
};

const JUDGES: Readonly<Record<string, Judge>> = {
  aws_ebs_volume: volume,
  aws_volume_attachment: (resource) =>
    resource.isDestroyed ? finding(resource, code(resource.address), "That detaches the volume.") : undefined,
  aws_lb: loadBalancer,
  aws_lb_listener: apiRoute,
  aws_lb_target_group: apiRoute,
  aws_autoscaling_group: group,
  aws_launch_template: launchTemplate,
  aws_eks_cluster: eksCluster,
  aws_eks_node_group: nodeGroup,
  aws_eks_addon: (resource) => finding(resource, `EKS add-on ${resource.label}`),
  aws_kms_key: (resource) =>
    stateful(resource, `KMS key ${code(resource.address)}`, "What it encrypts can no longer be read."),
  azurerm_resource_group: (resource) =>
    stateful(resource, `Resource group ${resource.label}`, "Tenants' VMs are made in it."),
  terraform_data: omniStep,
  [PROXMOX_VM]: judgeDiskOwner,
  talos_machine_secrets: secrets,
  talos_machine_bootstrap: bootstrap,
  helm_release: release,
};

/** What a change means for the parts of a cluster other than its fixed nodes. */
export function judgePart(resource: Resource, all: readonly Resource[]): Finding | undefined {
  return Object.hasOwn(JUDGES, resource.type) ? JUDGES[resource.type]?.(resource, all) : undefined;
}

/** A `Guard`'s twin holds the id of what it guards. Its removal matters when that stays, since it is then open to loss. */
export function judgeGuard(resource: Resource, all: readonly Resource[]): Finding | undefined {
  const { type, action, key, facts } = resource;
  if (type !== "terraform_data" || action !== "delete" || !key || !/(^|_)guard(_released)?$/.test(facts.name)) {
    return undefined;
  }
  const id = resource.before("triggers_replace.value") ?? resource.before("triggers_replace");
  const others = all.filter((other) => other.type !== type);
  const byId = others.filter((other) => id && other.before("id") === id);
  // On bare metal no resource has that id: the node is its configs, and its disk goes with it.
  const guarded = byId.length > 0 ? byId : others.filter((other) => other.key === key.split("/")[0]);
  const goes = guarded.length > 0 && guarded.every(({ isDestroyed }) => isDestroyed);
  return goes
    ? undefined
    : { section: "Unguarded", text: `${code(key)} loses its guard: a later plan may destroy or replace it.` };
}
