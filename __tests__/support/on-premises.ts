const CLUSTER = {
  cluster_name: "edits",
  environment: "dev",
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  gateway: "192.168.30.1",
  vip: "192.168.30.30",
  backend: { s3: { bucket: "state", region: "eu-central-1" } },
};

const roleOf = (host: number) => (host < 34 ? "control-plane" : "worker");

/** The node at 192.168.30.<host>. Those before 34 are control planes. */
export const vm = (host: number) => ({ role: roleOf(host), address: `192.168.30.${host}/24`, vm_id: 600 + host });

export const server = (host: number) => ({
  role: roleOf(host),
  address: `192.168.30.${host}/24`,
  mac_addresses: [`02:00:00:00:${host}:01`, `02:00:00:00:${host}:02`],
  install_disk: { serial: `S${host}` },
});

const four = <T>(node: (host: number) => T) => ({
  "cp-01": node(31),
  "cp-02": node(32),
  "cp-03": node(33),
  "wn-01": node(34),
});

/** Little more than each platform needs, with nothing to warn about. */
export const PROXMOX = {
  ...CLUSTER,
  platform: "proxmox",
  proxmox_endpoint: "https://pve.lan:8006",
  proxmox_node: "pve",
  nodes: four(vm),
};

export const METAL = { ...CLUSTER, platform: "metal", nodes: four(server) };

/** `variables` with some settings of one node changed. */
export function withNode<T extends { nodes: Record<string, object> }>(variables: T, name: string, settings: object) {
  return { ...variables, nodes: { ...variables.nodes, [name]: { ...variables.nodes[name], ...settings } } };
}
