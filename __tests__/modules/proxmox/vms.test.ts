import { TerraformStack, Testing } from "cdktf";
import { ProxmoxVms, type ProxmoxVmsProps } from "../../../lib/modules/proxmox/vms";
import { ProxmoxProvider } from "../../../lib/terraform/providers/proxmox";
import { PROXMOX, withNode } from "../../support/on-premises";
import { Template } from "../../support/template";
import { synth } from "../../support/variables";

const VM = "proxmox_virtual_environment_vm";

function alone(props: Partial<ProxmoxVmsProps>) {
  const stack = new TerraformStack(Testing.app(), "own");
  new ProxmoxProvider(stack, "proxmox");
  const nodes = { a: { role: "worker", vmId: 100, address: "10.0.0.5/24" } } as const;
  const site = { clusterName: "own", environment: "dev", talosVersion: "1.12.11", host: "pve", gateway: "10.0.0.1" };
  new ProxmoxVms(stack, "vms", { ...site, nodes, ...props });
  return Template.of(stack);
}

test("the construct stands alone, and checks its props", () => {
  expect(alone({}).danglingReferences).toEqual([]);
  expect(() => alone({ templateVmId: 100, gateway: "10.0.1.1" })).toThrow(/gateway = "10.0.1.1"[^]*nodes.a.vmId = 100/);
});

test("a node overrides its host, datastores, cores, memory and disks", () => {
  const own = { proxmox_node: "pve2", datastore_id: "fast", data_datastore_id: "slow", cores: 8, memory_mb: 9000 };
  const template = synth(withNode(PROXMOX, "wn-01", { ...own, root_volume_size: 20, data_volume_size: 30 }));
  expect(template.at(`${VM}.vms_node`).for_each).toMatchObject({
    "cp-01": { host: "pve", datastore: "local-lvm", cores: 2, memory: 4096, size: 50 },
    "wn-01": { host: "pve2", datastore: "fast", cores: 8, memory: 9000, size: 20 },
  });
  expect(template.at(`${VM}.vms_data`).for_each).toEqual({
    "wn-01": expect.objectContaining({ host: "pve2", datastore: "slow", size: 30 }),
  });
});

test("an image is downloaded only with no template, and after its schematic is posted", () => {
  const extended = { ...PROXMOX, talos_extensions: ["siderolabs/qemu-guest-agent"] };
  expect(synth(extended).only("proxmox_download_file")).toMatchObject({
    url: "https://factory.talos.dev/image/ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515/v1.12.11/nocloud-amd64.qcow2",
    depends_on: ["talos_image_factory_schematic.talos_schematic_ce4c9805"],
  });
  expect(synth({ ...extended, template_vm_id: 9000 }).all("proxmox_download_file")).toEqual([]);
});

test("tags are Proxmox's own spelling, and a user's text stays text", () => {
  const vm = synth({ ...PROXMOX, environment: "Talos", tags: { Owner: "${me}" } }).at(`${VM}.vms_node`);
  expect(vm.for_each["wn-01"].tags).toEqual(["kubernetes", "proxmox", "talos", "worker"]);
  expect(vm.description).toContain("Owner: $${me}");
});

test("every VM waits for its id's claim, and the lists that the plan checks wait for nothing", () => {
  const template = synth(PROXMOX);
  expect(template.at(`${VM}.vms_node`).depends_on).toContain("terraform_data.vms_claim");
  expect(template.at("terraform_data.vms_claim").for_each).toEqual({
    "cp-01": 631,
    "cp-02": 632,
    "cp-03": 633,
    "wn-01": 634,
  });
  const { data } = JSON.parse(template.text);
  const lists = [data[`${VM}s`].vms_guests_vms, data.proxmox_virtual_environment_containers.vms_guests_containers];
  expect(lists.flatMap(Object.keys).filter((key) => key !== "//")).toEqual([]);
});
