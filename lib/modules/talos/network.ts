import { networkOf } from "../../core/cidr";
import type { NodeRole } from "../../core/nodes";
import { valueAt } from "../../core/problems";
import type { ConfigPatch } from "./config-patch";
import { dnsServersOf, normalMac, type BondMode, type Lan, type LanNode, type ManagementLink } from "./lan";

export interface NodeLinks extends LanNode {
  readonly role: NodeRole;
  /** The MAC addresses of the ports on the cluster's network. Two or more ports form a bond. */
  readonly macAddresses: readonly string[];
  /** @default active-backup */
  readonly bondMode?: BondMode;
  /** @default none */
  readonly management?: ManagementLink;
}

const BOND_SETTINGS: Readonly<Record<BondMode, object>> = {
  "active-backup": {},
  "802.3ad": { lacpRate: "fast", xmitHashPolicy: "layer3+4" },
};

function document(kind: string, fields: object): ConfigPatch {
  return { apiVersion: "v1alpha1", kind, ...fields };
}

/** Names a port by its permanent MAC address: kernel names vary by hardware, and a bond overwrites other addresses. */
function alias(name: string, mac: string): ConfigPatch {
  return document("LinkAliasConfig", { name, selector: { match: `mac(link.permanent_addr) == "${normalMac(mac)}"` } });
}

/** Returns the patches that give a node its host name and static network settings. They turn DHCP off. */
export function networkPatches(hostname: string, node: NodeLinks, lan: Lan): ConfigPatch[] {
  const { macAddresses, management, bondMode = "active-backup" } = node;
  const { vip, vlanId } = lan;
  const controlPlane = node.role === "control-plane";
  const bonded = macAddresses.length > 1;
  const port = (index: number): string => `net${index}`;
  const carrier = bonded ? "bond0" : port(0);
  const link = vlanId ? `${carrier}.${vlanId}` : carrier;
  const addressing = { addresses: [{ address: node.address }], routes: [{ gateway: lan.gateway }] };
  const bond = bonded && {
    links: macAddresses.map((_, index) => port(index)),
    bondMode,
    miimon: 100,
    updelay: 200,
    downdelay: 200,
    ...BOND_SETTINGS[bondMode],
  };
  const subnets = [networkOf(node.address)];
  const patches = [
    // The generated document asks for an automatic name, which excludes a static one.
    document("HostnameConfig", { hostname, auto: "off" }),
    document("ResolverConfig", { nameservers: dnsServersOf(lan).map((address) => ({ address })) }),
    ...macAddresses.map((mac, index) => alias(port(index), mac)),
    document(bonded ? "BondConfig" : "LinkConfig", { name: carrier, up: true, ...bond, ...(!vlanId && addressing) }),
    vlanId && document("VLANConfig", { name: link, vlanID: vlanId, parent: carrier, up: true, ...addressing }),
    controlPlane && vip && document("Layer2VIPConfig", { name: vip, link }),
    management && alias("mgmt0", management.macAddress),
    management && document("LinkConfig", { name: "mgmt0", up: true, addresses: [{ address: management.address }] }),
    // Without these subnets, the kubelet and etcd might choose an address on another network.
    {
      machine: { kubelet: { nodeIP: { validSubnets: subnets } } },
      ...(controlPlane && { cluster: { etcd: { advertisedSubnets: subnets } } }),
    },
  ];
  return patches.filter((patch): patch is ConfigPatch => Boolean(patch));
}

const SOURCES: Readonly<Record<string, string>> = {
  HostnameConfig: "the node's name",
  ResolverConfig: "dns_servers",
  Layer2VIPConfig: "vip",
};

/** Names the variables that decide one of the patches of `networkPatches`. */
export function networkSource(patch: ConfigPatch): string {
  return SOURCES[String(valueAt(patch, ["kind"]))] ?? "the node's address, gateway, vip and vlan_id";
}
