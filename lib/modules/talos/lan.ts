import { hostIpRule, hostOf, interfaceAddressRule, ipRule, isHostOn, networkOf } from "../../core/cidr";
import { sortedEntries } from "../../core/collections";
import { nodeNameProblems, type Nodes } from "../../core/nodes";
import {
  eachItem,
  ifSet,
  problem,
  under,
  wholeNumberRule,
  type Path,
  type Problem,
  type Rule,
} from "../../core/problems";

/** The single subnet that a cluster's on-premises machines are on. */
export interface Lan {
  readonly gateway: string;
  /** @default the gateway */
  readonly dnsServers?: readonly string[];
  /**
   * A free address on the subnet, at which one control plane at a time serves the Kubernetes API.
   * @default none
   */
  readonly vip?: string;
  /** @default untagged */
  readonly vlanId?: number;
}

export interface LanNode {
  /** The node's address with its prefix length, such as `192.168.30.31/24`. */
  readonly address: string;
}

export const BOND_MODES = ["active-backup", "802.3ad"] as const;
export type BondMode = (typeof BOND_MODES)[number];

/** A second network, for reaching a server. It gets no default route. */
export interface ManagementLink {
  /** The server's management address, with its prefix length. */
  readonly address: string;
  readonly macAddress: string;
}

export function dnsServersOf({ gateway, dnsServers = [gateway] }: Lan): string[] {
  return [...new Set(dnsServers)];
}

/** Returns a MAC address in lower case with colons, from any common format. Other text is returned unchanged. */
export function normalMac(mac: string): string {
  if (!/^([\da-f]{2}([:-][\da-f]{2}){5}|[\da-f]{4}([.-][\da-f]{4}){2}|[\da-f]{12})$/i.test(mac)) return mac;
  return mac
    .toLowerCase()
    .replace(/[:.-]/g, "")
    .replace(/..(?!$)/g, "$&:");
}

export const macRule: Rule<string> = (written) => {
  const mac = normalMac(written);
  if (!/^[\da-f]{2}(:[\da-f]{2}){5}$/.test(mac)) return "not a MAC address; write one such as 3c:ec:ef:12:34:56";
  return /^.[13579bdf]|^[0:]+$/.test(mac) ? "no network card has a multicast or all-zero address; check it" : undefined;
};

/** One use of a value that must be unique. */
export interface Use {
  readonly path: Path;
  readonly value: string | number | undefined;
  /** A description of the use for error messages, such as `the address of cp-01`. */
  readonly as: string;
}

export function duplicateProblems(uses: readonly Use[]): Problem[] {
  const firstUses = new Map<Use["value"], Use>();
  return uses.flatMap((use) => {
    const first = firstUses.get(use.value);
    if (!first && use.value !== undefined) firstUses.set(use.value, use);
    return problem(use.path, first && `${use.value} is also ${first.as}; change one of the two`);
  });
}

/** Returns the subnet that most of the valid addresses are on, and the names of the nodes on it. */
export function subnetOf(nodes: Nodes<LanNode>): { readonly cidr: string; readonly names: string[] } | undefined {
  const subnets = new Map<string, string[]>();
  for (const [name, { address }] of sortedEntries(nodes)) {
    if (interfaceAddressRule(address)) continue;
    const cidr = networkOf(address);
    subnets.set(cidr, [...(subnets.get(cidr) ?? []), name]);
  }
  return [...subnets].map(([cidr, names]) => ({ cidr, names })).sort((a, b) => b.names.length - a.names.length)[0];
}

function listed(names: readonly string[]): string {
  return names.length > 6 ? `${names.slice(0, 5).join(", ")} and ${names.length - 5} more` : names.join(", ");
}

/** Validates a network and the nodes on it. `moreAddresses` are further addresses that must also be unique. */
export function lanProblems(lan: Lan, nodes: Nodes<LanNode>, moreAddresses: readonly Use[] = []): Problem[] {
  const subnet = subnetOf(nodes);
  const offSubnet = (fix: string): string | undefined =>
    subnet && `is not on ${subnet.cidr}, the subnet of ${listed(subnet.names)}; ${fix}`;
  const onSubnetRule: Rule<string> = (ip) =>
    hostIpRule(ip) ?? (subnet && isHostOn(subnet.cidr, ip) ? undefined : offSubnet("choose a host address on it"));
  const addressRule: Rule<string> = (address) =>
    interfaceAddressRule(address) ??
    (networkOf(address) === subnet?.cidr ? undefined : offSubnet("all nodes share one subnet and prefix length"));
  const entries = sortedEntries(nodes);
  return [
    ...under(["nodes"], nodeNameProblems(nodes)),
    ...problem(["nodes", "localhost"], "localhost" in nodes && "no other machine could use this host name; rename it"),
    ...entries.flatMap(([name, { address }]) => problem(["nodes", name, "address"], addressRule(address))),
    ...problem(["gateway"], onSubnetRule(lan.gateway)),
    ...ifSet(["vip"], lan.vip, onSubnetRule),
    ...ifSet(["vlanId"], lan.vlanId, wholeNumberRule(1, 4094)),
    ...problem(["dnsServers"], lan.dnsServers?.length === 0 && "is empty; list a server, or leave it out"),
    ...eachItem(["dnsServers"], lan.dnsServers, ipRule),
    ...duplicateProblems([
      { path: ["gateway"], value: lan.gateway, as: "the gateway" },
      ...entries.map(([name, { address }]) => ({
        path: ["nodes", name, "address"],
        value: hostOf(address),
        as: `the address of ${name}`,
      })),
      { path: ["vip"], value: lan.vip, as: "the VIP" },
      ...moreAddresses,
    ]),
  ];
}
