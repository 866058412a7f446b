import { NODE_ROLES, type NodeRole } from "../../core/nodes";
import { isDiskOwner, PROXMOX_VM } from "./proxmox";
import type { Action, Resource } from "./resource";

/** A fixed node. It has no machine resource on bare metal, and no config resource under Omni or manual management. */
export interface PlannedNode {
  /** The node's machine if it has one, or else the config that best shows what happens to the node. */
  readonly main: Resource;
  readonly machine?: Resource;
  /** The node's config resources. On premises there are two: one installs Talos, and one applies later changes. */
  readonly configs: readonly Resource[];
  readonly role?: NodeRole;
  /** A value that identifies the node's cluster. It may come from a machine config, so it is never printed. */
  readonly cluster: unknown;
}

const roleAmong = (values: unknown): NodeRole | undefined => NODE_ROLES.find((role) => [values].flat().includes(role));

export function machineRole(resource: Resource): NodeRole | undefined {
  return roleAmong(resource.value(resource.type === PROXMOX_VM ? "tags" : "tags.NodeType"));
}

function machineAddresses(machine: Resource): unknown[] {
  const stated = String(machine.value("initialization.0.ip_config.0.ipv4.0.address")).split("/")[0];
  const found = ["private_ip", "public_ip", "ipv4_addresses"].map((path) => machine.value(path));
  return [stated, ...found].flat(2).filter(Boolean);
}

function inConfig(config: Resource | undefined, pattern: RegExp): string | undefined {
  const text = config?.value("machine_configuration") ?? config?.value("machine_configuration_input");
  return typeof text === "string" ? pattern.exec(text)?.[1] : undefined;
}

function configRole(config: Resource | undefined, resources: readonly Resource[]): NodeRole | undefined {
  const type = inConfig(config, /^ +"?type"?: "?(controlplane|init|worker)"?\s*(#.*)?$/m);
  if (type) return type === "worker" ? "worker" : "control-plane";
  // A new node's config is unknown until apply, but a `terraform_data` with the same key records its role.
  const remembered = resources.filter(({ type, key }) => type === "terraform_data" && key && key === config?.key);
  return roleAmong(remembered.flatMap((data) => [data.value("input.role"), data.value("input")]));
}

const clusterOf = (config: Resource | undefined): string | undefined =>
  inConfig(config, /^ +"?clusterName"?: "?([^\s"]+)/m);

/** The precedence of a node's config actions: the node stays if any config does, and is new only if all are. */
const TELLING: readonly Action[] = ["keep", "update", "replace", "delete", "forget", "create"];

function isSameNode(a: Resource, b: Resource): boolean {
  if (a.key === undefined || b.key === undefined)
    return Boolean(a.value("node")) && a.value("node") === b.value("node");
  const clusters = new Set([clusterOf(a), clusterOf(b)].filter(Boolean));
  return a.key === b.key && clusters.size <= 1;
}

/** Groups the machine configs by node. Each group is sorted by the precedence of its actions. */
function configsByNode(resources: readonly Resource[]): [Resource, ...Resource[]][] {
  const groups: [Resource, ...Resource[]][] = [];
  const configs = resources.filter(
    // The configs that prepare for a new issuer are a step towards the nodes' own.
    ({ type, address }) => type === "talos_machine_configuration_apply" && !address.includes("_issuer_rollout_"),
  );
  for (const config of configs.sort((a, b) => TELLING.indexOf(a.action) - TELLING.indexOf(b.action))) {
    const group = groups.find(([first]) => isSameNode(first, config));
    if (group) group.push(config);
    else groups.push([config]);
  }
  return groups;
}

/** Finds the machine that a config is applied to. A new machine has no IP address yet, so it is matched by key. */
function machineOf(config: Resource, machines: readonly Resource[]): Resource | undefined {
  const address = config.value("node");
  const addressed = machines.filter((machine) => machineAddresses(machine).includes(address));
  const sameKey = ({ key }: Resource): boolean => key !== undefined && key === config.key;
  return addressed.find(sameKey) ?? addressed[0] ?? machines.find(sameKey);
}

/** Finds the nodes by resource type, tags and machine config, regardless of their Terraform addresses. */
export function findNodes(resources: readonly Resource[]): PlannedNode[] {
  const current = resources.filter(({ facts }) => !facts.deposed);
  const isMachine = (found: Resource): boolean =>
    ["aws_instance", PROXMOX_VM].includes(found.type) && !isDiskOwner(found);
  const unclaimed = new Set(current.filter(isMachine));
  const node = (main: Resource, machine: Resource | undefined, configs: readonly Resource[]): PlannedNode => ({
    main,
    machine,
    configs,
    role: (machine && machineRole(machine)) ?? configRole(configs[0], current),
    cluster: machine?.value("tags.Cluster") ?? clusterOf(configs[0]),
  });
  const configured = configsByNode(current).map((configs) => {
    const machine = machineOf(configs[0], [...unclaimed]);
    if (machine) unclaimed.delete(machine);
    return node(machine ?? configs[0], machine, configs);
  });
  return [...configured, ...[...unclaimed].filter(machineRole).map((machine) => node(machine, machine, []))];
}

/** Groups items by cluster. If any item's cluster is unknown, all form one group, as a split could hide an outage. */
export function byCluster<Item>(items: readonly Item[], clusterOfItem: (item: Item) => unknown): Item[][] {
  const clusters = new Set(items.map(clusterOfItem));
  if (clusters.has(undefined)) return [[...items]];
  return [...clusters].map((cluster) => items.filter((item) => clusterOfItem(item) === cluster));
}
