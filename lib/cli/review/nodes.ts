import { NODE_ROLES, type NodeRole } from "../../core/nodes";
import type { Resource } from "./resource";

/** A fixed node. On bare metal it has no machine; under Omni or manual management, no config. */
export interface PlannedNode {
  /** Its machine if it has one, otherwise its config. */
  readonly main: Resource;
  readonly machine?: Resource;
  readonly config?: Resource;
  readonly role?: NodeRole;
  /** Equal for the nodes of one cluster. It may come from a machine config, so it is never printed. */
  readonly cluster: unknown;
}

export const PROXMOX_VM = "proxmox_virtual_environment_vm";

const roleAmong = (values: unknown): NodeRole | undefined => NODE_ROLES.find((role) => [values].flat().includes(role));

function machineRole(resource: Resource): NodeRole | undefined {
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
  const unclaimed = new Set(current.filter(({ type }) => type === "aws_instance" || type === PROXMOX_VM));
  const node = (main: Resource, machine?: Resource, config?: Resource): PlannedNode => ({
    main,
    machine,
    config,
    role: (machine && machineRole(machine)) ?? configRole(config, current),
    cluster: machine?.value("tags.Cluster") ?? inConfig(config, /^ +"?clusterName"?: "?([^\s"]+)/m),
  });
  const configured = current
    .filter(({ type }) => type === "talos_machine_configuration_apply")
    .map((config) => {
      const machine = machineOf(config, [...unclaimed]);
      if (machine) unclaimed.delete(machine);
      return node(machine ?? config, machine, config);
    });
  return [...configured, ...[...unclaimed].filter(machineRole).map((machine) => node(machine, machine))];
}
