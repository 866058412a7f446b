import { NODE_ROLES, type NodeRole } from "../../core/nodes";
import { isDiskOwner, PROXMOX_VM } from "./proxmox";
import type { Action, Resource } from "./resource";

/** A fixed node. On bare metal it has no machine; under Omni or manual management, no config. */
export interface PlannedNode {
  /** Its machine if it has one, otherwise the config that best tells its fate. */
  readonly main: Resource;
  readonly machine?: Resource;
  /** On premises there are two: one installs Talos, and one makes later changes. */
  readonly configs: readonly Resource[];
  readonly role?: NodeRole;
  /** Equal for the nodes of one cluster. It may come from a machine config, so it is never printed. */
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
  // A new node's config is unknown until apply, but its role is remembered under the same key.
  const remembered = resources.filter(({ type, key }) => type === "terraform_data" && key && key === config?.key);
  return roleAmong(remembered.flatMap((data) => [data.value("input.role"), data.value("input")]));
}

const clusterOf = (config: Resource | undefined): string | undefined =>
  inConfig(config, /^ +"?clusterName"?: "?([^\s"]+)/m);

/** A node stays while any of its configs does, and is new only if all of them are. */
const TELLING: readonly Action[] = ["keep", "update", "replace", "delete", "forget", "create"];

function isSameNode(a: Resource, b: Resource): boolean {
  if (a.key === undefined || b.key === undefined)
    return Boolean(a.value("node")) && a.value("node") === b.value("node");
  const clusters = new Set([clusterOf(a), clusterOf(b)].filter(Boolean));
  return a.key === b.key && clusters.size <= 1;
}

/** Each node's configs, the most telling first. */
function configsByNode(resources: readonly Resource[]): [Resource, ...Resource[]][] {
  const groups: [Resource, ...Resource[]][] = [];
  const configs = resources.filter(({ type }) => type === "talos_machine_configuration_apply");
  for (const config of configs.sort((a, b) => TELLING.indexOf(a.action) - TELLING.indexOf(b.action))) {
    const group = groups.find(([first]) => isSameNode(first, config));
    if (group) group.push(config);
    else groups.push([config]);
  }
  return groups;
}

/** The machine that a config is sent to. A new machine has no address yet, so there the keys decide. */
function machineOf(config: Resource, machines: readonly Resource[]): Resource | undefined {
  const address = config.value("node");
  const addressed = machines.filter((machine) => machineAddresses(machine).includes(address));
  const sameKey = ({ key }: Resource): boolean => key !== undefined && key === config.key;
  return addressed.find(sameKey) ?? addressed[0] ?? machines.find(sameKey);
}

/** Finds nodes by type, tags and machine config, whatever their addresses. */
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

/** One list for each cluster. Unless every item names its cluster there is one list, since splitting could hide an outage. */
export function byCluster<Item>(items: readonly Item[], clusterOfItem: (item: Item) => unknown): Item[][] {
  const clusters = new Set(items.map(clusterOfItem));
  if (clusters.has(undefined)) return [[...items]];
  return [...clusters].map((cluster) => items.filter((item) => clusterOfItem(item) === cluster));
}
