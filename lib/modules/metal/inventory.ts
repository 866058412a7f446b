import { hostIpRule, hostOf, interfaceAddressRule, isHostOn, networkOf, overlaps } from "../../core/cidr";
import { sortedEntries } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import { eachItem, ifSet, patternRule, problem, under, warning, type Path, type Problem } from "../../core/problems";
import { diskProblems, isSameDisk, type Disk } from "../talos/disks";
import {
  duplicateProblems,
  lanProblems,
  macRule,
  normalMac,
  subnetOf,
  type BondMode,
  type Lan,
  type LanNode,
  type ManagementLink,
  type Use,
} from "../talos/lan";

export interface Server extends LanNode {
  /** The MAC addresses of the ports on the cluster's network. Two or more ports form a bond. */
  readonly macAddresses: readonly string[];
  /** The disk that Talos erases and installs itself on. */
  readonly installDisk: Disk;
  /** The disk whose free space becomes a volume at /var/mnt/data. @default none */
  readonly dataDisk?: Disk;
  /** @default the inventory's bond mode */
  readonly bondMode?: BondMode;
  /** @default none */
  readonly management?: ManagementLink;
  /** The server's IPMI address, which is only shown on the inventory page. @default none */
  readonly ipmiAddress?: string;
  /**
   * The address, with its prefix length, that DHCP gives the server until it has a config.
   * @default `address`
   */
  readonly maintenanceAddress?: string;
}

/** The machine that runs dnsmasq. */
export interface Pxe {
  readonly serverAddress: string;
  /**
   * Whether dnsmasq answers only boot requests, and leaves addresses to the network's own DHCP server.
   * @default false
   */
  readonly proxyDhcp?: boolean;
  /**
   * The router of the network that the servers boot on.
   * @default the cluster's gateway
   */
  readonly gateway?: string;
  /**
   * A web folder that holds copies of the kernel and initramfs.
   * @default none: dnsmasq serves them over TFTP
   */
  readonly mirrorUrl?: string;
}

export interface Inventory extends Lan {
  readonly nodes: Nodes<Server>;
  /** @default active-backup */
  readonly bondMode?: BondMode;
  /** @default none: the servers boot from the ISO, or from a network boot service of your own */
  readonly pxe?: Pxe;
}

/** Returns a server's bond mode, or `undefined` for a server with one port. */
export function bondModeOf(inventory: Inventory, server: Server): BondMode | undefined {
  return server.macAddresses.length > 1 ? (server.bondMode ?? inventory.bondMode ?? "active-backup") : undefined;
}

/** Returns the address that a server has in maintenance mode, with its prefix length. */
export function bootAddressOf(server: Server): string {
  return server.maintenanceAddress ?? server.address;
}

function serverProblems(server: Server, inventory: Inventory, subnet?: string): Problem[] {
  const { macAddresses, installDisk, dataDisk, management } = server;
  const managementRule = (address: string): string | undefined =>
    interfaceAddressRule(address) ??
    (subnet && overlaps(address, subnet) ? `overlaps the cluster's subnet ${subnet}; use another network` : undefined);
  return [
    ...problem(["macAddresses"], macAddresses.length === 0 && "is empty; list one port, or several for a bond"),
    ...eachItem(["macAddresses"], macAddresses, macRule),
    ...problem(["bondMode"], server.bondMode && macAddresses.length === 1 && "one port makes no bond; list another"),
    ...under(["installDisk"], diskProblems(installDisk)),
    ...under(["dataDisk"], dataDisk === undefined ? [] : diskProblems(dataDisk)),
    ...problem(["dataDisk"], dataDisk && isSameDisk(dataDisk, installDisk) && "is the install disk; name another"),
    ...ifSet(["management", "address"], management?.address, managementRule),
    ...ifSet(["management", "macAddress"], management?.macAddress, macRule),
    ...ifSet(["ipmiAddress"], server.ipmiAddress, hostIpRule),
    ...ifSet(["maintenanceAddress"], server.maintenanceAddress, interfaceAddressRule),
    ...warning(
      ["maintenanceAddress"],
      inventory.vlanId !== undefined &&
        server.maintenanceAddress === undefined &&
        `until it has a config the server sends no VLAN tag; set its address on the untagged network, unless ${hostOf(server.address)} works there too`,
    ),
  ];
}

function pxeProblems({ pxe, nodes, gateway }: Inventory): Problem[] {
  if (!pxe) return [];
  const booting = Object.entries(nodes).map(([name, node]) => [name, { ...node, address: bootAddressOf(node) }]);
  const subnet = subnetOf(Object.fromEntries(booting) as Nodes<LanNode>)?.cidr;
  const bootNetworkRule = (ip: string): string | undefined =>
    hostIpRule(ip) ??
    (subnet && !isHostOn(subnet, ip)
      ? `is not on ${subnet}, where the servers boot; choose an address on it`
      : undefined);
  const elsewhere = subnet && subnet !== subnetOf(nodes)?.cidr;
  const urlRule = patternRule(/^https?:\/\/[\w.:/~%+-]+$/, 'write a plain address, as in "http://10.0.0.2/talos"');
  return [
    ...problem(["pxe", "serverAddress"], bootNetworkRule(pxe.serverAddress)),
    ...ifSet(["pxe", "gateway"], pxe.gateway, (ip) =>
      pxe.proxyDhcp ? "a proxy hands out no gateway; remove it" : bootNetworkRule(ip),
    ),
    ...problem(
      ["pxe", "gateway"],
      elsewhere &&
        !pxe.proxyDhcp &&
        pxe.gateway === undefined &&
        `missing; the servers boot on ${subnet}, where ${gateway} is out of reach, so name that network's router`,
    ),
    ...ifSet(["pxe", "mirrorUrl"], pxe.mirrorUrl, urlRule),
    ...warning(
      ["pxe", "mirrorUrl"],
      pxe.mirrorUrl?.startsWith("https://") &&
        "Debian 12's iPXE has no HTTPS, and stops with `Operation not supported`; use http://, or remove this to have dnsmasq serve the files",
    ),
    ...sortedEntries(nodes).flatMap(([name, node]) =>
      problem(
        ["nodes", name, "maintenanceAddress"],
        (elsewhere || node.maintenanceAddress !== undefined) &&
          !interfaceAddressRule(bootAddressOf(node)) &&
          networkOf(bootAddressOf(node)) !== subnet &&
          `the other servers boot on ${subnet}, and dnsmasq serves one network; set an address on it`,
      ),
    ),
  ];
}

export function inventoryProblems(inventory: Inventory): Problem[] {
  const { pxe, gateway } = inventory;
  const servers = sortedEntries(inventory.nodes);
  const uses = (what: string, path: Path, valueOf: (server: Server) => string | undefined): Use[] =>
    servers.map(([name, server]) => ({
      path: ["nodes", name, ...path],
      value: valueOf(server),
      as: `the ${what} of ${name}`,
    }));
  const addresses = [
    ...uses("management address", ["management", "address"], ({ management: m }) => m && hostOf(m.address)),
    ...uses("IPMI address", ["ipmiAddress"], ({ ipmiAddress }) => ipmiAddress),
    ...uses("maintenance address", ["maintenanceAddress"], (server) => {
      const ip = hostOf(bootAddressOf(server));
      return [server.address, server.management?.address ?? ""].map(hostOf).includes(ip) ? undefined : ip;
    }),
  ];
  // The boot server may have the gateway's address, because a router can run dnsmasq itself.
  if (pxe && pxe.serverAddress !== gateway) {
    addresses.push({ path: ["pxe", "serverAddress"], value: pxe.serverAddress, as: "the boot server" });
  }
  const macs = servers.flatMap(([name, { macAddresses }]) =>
    macAddresses.map((mac, index) => ({
      path: ["nodes", name, "macAddresses", index],
      value: normalMac(mac),
      as: `a port of ${name}`,
    })),
  );
  const subnet = subnetOf(inventory.nodes)?.cidr;
  return [
    ...lanProblems(inventory, inventory.nodes, addresses),
    ...servers.flatMap(([name, server]) => under(["nodes", name], serverProblems(server, inventory, subnet))),
    ...duplicateProblems([
      ...macs,
      ...uses("management port", ["management", "macAddress"], ({ management: m }) => m && normalMac(m.macAddress)),
    ]),
    ...pxeProblems(inventory),
  ];
}
