import { stringify } from "yaml";
import { reviewPlan } from "../../../lib/cli/review";

const ACTIONS: Record<string, string[]> = { keep: ["no-op"], replace: ["delete", "create"] };

/** An entry of `resource_changes`. `edit` is laid over `values` for the side after, and `more` over the change. */
export function change(address: string, action: string, values: object = {}, edit: object = {}, more: object = {}) {
  const [, type, name, key] = /^(?:module\.\w+\.)?(\w+)\.(\w+)(?:\[(.*)\])?$/s.exec(address)!;
  const before = action === "create" ? null : values;
  const after = action === "delete" || action === "forget" ? null : { ...values, ...edit };
  const actions = ACTIONS[action] ?? [action];
  return {
    address,
    mode: "managed",
    type,
    name,
    index: key && JSON.parse(key),
    change: { actions, before, after, ...more },
  };
}

export function plan(changes: object[], more: object = {}) {
  return { format_version: "1.2", planned_values: {}, resource_changes: changes, errored: false, ...more };
}

/** The review, with its lines by heading. */
export function review(changes: object[], more: object = {}) {
  const { markdown, exitCode } = reviewPlan(plan(changes, more));
  const sections = markdown
    .split("\n### ")
    .slice(1)
    .map((section) => section.trim().split(/\n+- /));
  return { markdown, exitCode, sections: Object.fromEntries(sections.map(([title, ...lines]) => [title, lines])) };
}

const roleOf = (name: string) => (name.startsWith("cp") ? "control-plane" : "worker");

export function instance(name: string, action = "keep", edit: object = {}, values: object = {}) {
  const tags = { Name: name, Cluster: "a", NodeType: roleOf(name) };
  const usual = { id: `i-${name}`, instance_type: "t3.large", tags };
  return change(`aws_instance.mine["${name}"]`, action, { ...usual, ...values }, edit);
}

export function vm(name: string, action = "keep", edit: object = {}, values: object = {}) {
  const usual = { name, tags: ["talos", roleOf(name)], cpu: [{ cores: 2 }], disk: [{ interface: "scsi0" }] };
  return change(`proxmox_virtual_environment_vm.mine["${name}"]`, action, { ...usual, ...values }, edit);
}

export function config(name: string, action = "keep", edit: object = {}, values: object = {}) {
  const type = name.startsWith("cp") ? "controlplane" : "worker";
  const usual = {
    apply_mode: "staged_if_needing_reboot",
    machine_configuration: `machine:\n    type: ${type}\ncluster:\n    clusterName: a\n`,
  };
  return change(`talos_machine_configuration_apply.mine["${name}"]`, action, { ...usual, ...values }, edit);
}

export function group(name: string, action = "keep", nodes = 2, edit: object = {}, more: object = {}) {
  const tags = { Cluster: "a", Pool: name, "k8s.io/cluster-autoscaler/a": "owned", ...more };
  const tag = Object.entries(tags).map(([key, value]) => ({ key, value }));
  return change(`aws_autoscaling_group.${name}`, action, { name, desired_capacity: nodes, max_size: 5, tag }, edit);
}

export const valuesOf = (objects: object) => ({ values: [stringify({ objects })] });

/** A release as `KubernetesObjects` makes it. */
export function release(name: string, action: string, objects: object, edit: object = {}) {
  const values = { name, chart: "./charts/objects", ...valuesOf(objects) };
  return change(`helm_release.${name.replaceAll("-", "_")}`, action, values, edit);
}

export function karpenterObjects(name: string, spec: object = {}, classSpec: object = {}) {
  const metadata = { name };
  return {
    pool: { apiVersion: "karpenter.sh/v1", kind: "NodePool", metadata, spec },
    class: {
      apiVersion: "karpenter.k8s.aws/v1",
      kind: "EC2NodeClass",
      metadata,
      spec: { tags: { Cluster: "a" }, ...classSpec },
    },
  };
}

export const karpenterPool = (name: string, action = "keep", edit: object = {}, spec: object = {}) =>
  release(`karpenter-pool-${name}`, action, karpenterObjects(name, spec), edit);
