import { loadEnvironments } from "../../lib";
import { folderWith } from "../support/folders";
import { METAL, PROXMOX, server, vm, withNode } from "../support/on-premises";
import { errors, synth, warnings } from "../support/variables";

const refusal = (variables: object, line: string) => expect(errors(variables)).toEqual([expect.stringContaining(line)]);

describe.each([
  ["proxmox", PROXMOX, vm],
  ["metal", METAL, server],
] as const)("%s", (_, base, node) => {
  const worker = (settings: object) => withNode(base, "wn-01", settings);

  test("a plain file has nothing to warn about", () => expect(warnings(base)).toEqual([]));

  test.each([
    [worker({ address: "192.168.30.31/24" }), "192.168.30.31 is also the address of cp-01"],
    [worker({ address: "192.168.30.1/24" }), "192.168.30.1 is also the gateway"],
    [worker({ address: "192.168.30.34" }), 'nodes.wn-01.address = "192.168.30.34": add the subnet\'s prefix length'],
    [worker({ address: "192.168.030.31/24" }), "no leading zeros"],
    [worker({ address: "192.168.30.34/32" }), "from /8 to /30"],
    [worker({ address: "192.168.30.255/24" }), "first or last address"],
    [worker({ address: "192.168.31.34/24" }), "is not on 192.168.30.0/24, the subnet of cp-01, cp-02, cp-03"],
    [worker({ address: "192.168.30.34/23" }), "one subnet and prefix length"],
    [{ ...base, vip: "192.168.30.32" }, 'vip = "192.168.30.32": 192.168.30.32 is also the address of cp-02'],
    [{ ...base, vip: "192.168.31.30" }, "is not on 192.168.30.0/24, the subnet of cp-01, cp-02, cp-03, wn-01"],
    [{ ...base, vip: "192.168.30.30/24" }, "no prefix length"],
    [{ ...base, vip: undefined }, "vip: missing"],
    [{ ...base, gateway: "10.0.0.1" }, 'gateway = "10.0.0.1": is not on 192.168.30.0/24, the subnet of cp-01'],
    [{ ...base, dns_servers: ["dns.lan"] }, 'dns_servers[0] = "dns.lan": not an IPv4 address'],
    [{ ...base, dns_servers: [] }, "dns_servers: is empty"],
    [{ ...base, vlan_id: 4095 }, "vlan_id = 4095"],
    [{ ...base, pod_cidr: "192.168.0.0/16" }, "overlaps the nodes' subnet (192.168.30.0/24)"],
    [{ ...base, nodes: { "wn-01": node(34) } }, "there is no control plane"],
    [withNode(base, "Web_1", node(35)), "nodes.Web_1: use up to 63 lower-case letters"],
    [withNode(base, "localhost", node(35)), "nodes.localhost"],
    [{ ...base, remove_nodes: ["cp-01"] }, '"cp-01" is still declared'],
    [{ ...base, rebuild_nodes: ["cp-01/data"] }, '"cp-01/data" is not a declared'],
    [{ ...base, nlb_internal: true }, "does not apply to platform"],
  ])("refuses case %#", (variables, line) => expect(errors(variables)).toContainEqual(expect.stringContaining(line)));

  test("reports every fault in one run", () => {
    const faulty = { ...worker({ address: "nonsense" }), vip: "192.168.30.31", gateway: "10.0.0.1", cni: "weave" };
    const variables = errors(faulty).map((line) => line.split(" ")[0]);
    expect(variables.sort()).toEqual(["cni", "gateway", "nodes.wn-01.address", "vip"]);
  });

  test("a DNS name can take the VIP's place", () => {
    const { json } = synth({ ...base, vip: undefined, cluster_endpoint_host: "k8s.corp.net" });
    expect(json.output.kubernetes_api_endpoint.value).toBe("https://k8s.corp.net:6443");
  });

  test("the order of the nodes means nothing", () => {
    const nodes = Object.fromEntries(Object.entries(base.nodes).reverse());
    expect(synth({ ...base, nodes }).text).toBe(synth(base).text);
  });

  test("two files cannot share machines", async () => {
    const files = { "a.tfvars.json": base, "b.tfvars.json": { ...base, cluster_name: "other" } };
    const dir = folderWith(Object.fromEntries(Object.entries(files).map(([name, v]) => [name, JSON.stringify(v)])));
    await expect(loadEnvironments(dir)).rejects.toThrow(/also has the (VM id 631|server with the port 02:00:00:00:31)/);
  });
});

describe("proxmox", () => {
  const worker = (settings: object) => withNode(PROXMOX, "wn-01", settings);

  test.each([
    ['nodes.wn-01.vm_id = "631": 631 is also the id of cp-01', worker({ vm_id: "631" })],
    ["nodes.cp-02.vm_id = 632: 632 is also the template's id", { ...PROXMOX, template_vm_id: 632 }],
    ["nodes.wn-01.vm_id = 99: use a whole number from 100", worker({ vm_id: 99 })],
    ["nodes.wn-01.memory_mb = 4: Talos needs 1024 MiB", worker({ memory_mb: 4 })],
    ["nodes.cp-01.cores = 1: Talos needs 2", withNode(PROXMOX, "cp-01", { cores: 1 })],
    ["control_plane_memory_mb = 2047: Talos needs 2048 MiB", { ...PROXMOX, control_plane_memory_mb: 2047 }],
    ["root_volume_size = 9: Talos needs 10 GiB", { ...PROXMOX, root_volume_size: 9 }],
    ["nodes.wn-01.root_volume_size = 9", worker({ root_volume_size: 9 })],
    ["nodes.wn-01.data_volume_size = 1.5", worker({ data_volume_size: 1.5 })],
    ['nodes.wn-01.proxmox_node = "pve.lan"', worker({ proxmox_node: "pve.lan" })],
    ['proxmox_endpoint = "http://pve:8006"', { ...PROXMOX, proxmox_endpoint: "http://pve:8006" }],
    ["becomes a Proxmox tag", { ...PROXMOX, environment: "-dev" }],
    ['template_node = "pve": there is no template', { ...PROXMOX, template_node: "pve" }],
    ["no image is downloaded", { ...PROXMOX, template_vm_id: 9000, image_datastore_id: "local" }],
    ['rebuild_nodes: "wn-01/data" cannot be replaced', { ...PROXMOX, rebuild_nodes: ["wn-01/data"] }],
  ])("refuses: %s", (line, variables) => refusal(variables, line));

  test("a token in the file is refused without being shown", () => {
    const lines = errors({ ...PROXMOX, proxmox_api_token: "me@pve!tf=hunter2" });
    expect(lines).toEqual([expect.stringContaining("TF_VAR_proxmox_api_token")]);
    expect(lines[0]).not.toContain("hunter2");
  });

  test.each(["https://pve.lan:8006/", "https://PVE.lan:8006/api2/json", "https://pve.lan:8006/api2/json/"])(
    "%s is the same endpoint",
    (proxmox_endpoint) => expect(synth({ ...PROXMOX, proxmox_endpoint }).text).toBe(synth(PROXMOX).text),
  );
});

describe("metal", () => {
  const worker = (settings: object) => withNode(METAL, "wn-01", settings);
  const pxe = (settings: object) => ({ ...METAL, pxe: { server_address: "192.168.30.2", ...settings } });
  const management = (address: string, mac_address = "02:00:00:00:34:03") =>
    worker({ management: { address, mac_address } });

  test.each(["02:00:00:00:31:01", "02-00-00-00-31-01", "0200.0000.3101", "020000003101"])(
    "refuses %s as a second use of a MAC address",
    (mac) => refusal(worker({ mac_addresses: [mac] }), "02:00:00:00:31:01 is also a port of cp-01"),
  );

  test.each([
    ["nodes.wn-01.install_disk: missing; name one disk", worker({ install_disk: undefined })],
    ["nodes.wn-01.install_disk: can match any disk", worker({ install_disk: {} })],
    ["nodes.wn-01.install_disk: can match any disk", worker({ install_disk: { model: "Samsung" } })],
    ["size and type can match the wrong disk", worker({ install_disk: { size: "> 1TB", type: "ssd" } })],
    ['install_disk.serial = "S*": a wildcard', worker({ install_disk: { serial: "S*" } })],
    ['install_disk.serial = "": copy the value', worker({ install_disk: { serial: "" } })],
    ["install_disk.serial = 123: found a number", worker({ install_disk: { serial: 123 } })],
    ['install_disk.bus_path = "*"', worker({ install_disk: { bus_path: "*" } })],
    ["a path or the other keys", worker({ install_disk: { path: "/dev/sda", serial: "S" } })],
    ...["", "sda", "/dev/sda1", "/dev/nvme0n1p1", "/dev/sd*", "/dev/disk/by-id/ata-X-part1"].map(
      (install_disk) => ["not a whole disk", worker({ install_disk })] as const,
    ),
    ["nodes.wn-01.data_disk: is the install disk", worker({ data_disk: { serial: "S34", model: "X" } })],
    ["remove machine.install.disk", { ...METAL, worker_patches: ["machine: {install: {disk: /dev/sdb}}"] }],
    ["nodes.wn-01.mac_addresses: is empty", worker({ mac_addresses: [] })],
    ["not a MAC address", worker({ mac_addresses: ["02:00:00:00:34"] })],
    ["multicast", worker({ mac_addresses: ["ff:ff:ff:ff:ff:ff"] })],
    ["one port makes no bond", worker({ mac_addresses: ["02:00:00:00:34:01"], bond_mode: "lacp" })],
    ["is also a port of wn-01", management("10.1.0.34/24", "02-00-00-00-34-02")],
    ["overlaps the cluster's subnet", management("192.168.30.99/24")],
    ["overlaps the management network", management("10.244.0.34/24")],
    ["192.168.30.31 is also the address of cp-01", worker({ ipmi_address: "192.168.30.31" })],
    ["192.168.30.30 is also the VIP", worker({ maintenance_address: "192.168.30.30/24" })],
    ['pxe.server_address = "192.168.30.31"', pxe({ server_address: "192.168.30.31" })],
    ["where the servers boot", pxe({ server_address: "10.0.0.2" })],
    ["pxe.mirror_url", pxe({ mirror_url: "http://boot/${x} y" })],
    ["dnsmasq serves one network", withNode(pxe({}), "wn-01", { maintenance_address: "10.1.0.34/24" })],
  ])("refuses: %s", (line, variables) => refusal(variables, line));

  test("a bare device name is accepted with a warning, and a stable path without", () => {
    expect(warnings(worker({ install_disk: "/dev/sda" }))).toEqual([
      expect.stringContaining('nodes.wn-01.install_disk = "/dev/sda": this name can go to another disk'),
    ]);
    expect(synth(worker({ install_disk: "/dev/sda" })).text).toContain("disk: /dev/sda\\n");
    expect(warnings(worker({ install_disk: "/dev/disk/by-id/ata-X" }))).toEqual([]);
  });

  test("a VLAN with no maintenance address earns a warning", () => {
    expect(warnings({ ...METAL, vlan_id: 30 })[0]).toContain("nodes.cp-01.maintenance_address: until it has a config");
  });

  test("spelling and order of MAC addresses, and the name of LACP, mean nothing", () => {
    const ports = (bond_mode: string, mac_addresses: string[]) => synth(worker({ bond_mode, mac_addresses })).text;
    expect(ports("LACP", ["3CEC.EF00.0002", "3C-EC-EF-00-00-01"])).toBe(
      ports("802.3ad", ["3c:ec:ef:00:00:01", "3c:ec:ef:00:00:02"]),
    );
  });
});
