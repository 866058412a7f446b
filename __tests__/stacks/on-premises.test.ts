import { shipped, synth } from "../support/variables";

const NODES = ["cp-01", "cp-02", "cp-03", "wn-01", "wn-02", "wn-03"];

/** A changed address destroys a VM, a disk or the secrets, or sends a running node its first config again. */
const SHARED = {
  "talos_machine_secrets.talos_secrets": [],
  "talos_machine_bootstrap.cluster_bootstrap": [],
  "talos_machine_configuration_apply.cluster_config": NODES,
  "terraform_data.cluster_install_machine": NODES,
  "terraform_data.cluster_install_provider": [],
  "terraform_data.facts": NODES,
};

test.each([
  [
    "proxmox",
    {
      "proxmox_virtual_environment_vm.vms_node": NODES,
      "proxmox_virtual_environment_vm.vms_data": NODES.slice(3),
      "terraform_data.vms_guard": NODES,
      "terraform_data.vms_data_guard": NODES.slice(3).map((name) => `${name}/data`),
    },
  ],
  [
    "metal",
    { "terraform_data.servers": NODES, "terraform_data.servers_guard": NODES, "terraform_data.servers_data_guard": [] },
  ],
])("the stateful addresses of %s never change", async (name, own) => {
  const template = synth(await shipped(name), name);
  for (const [address, keys] of Object.entries({ ...SHARED, ...own })) {
    expect([address, Object.keys(template.at(address).for_each ?? {})]).toEqual([address, keys]);
  }
  expect(template.addresses).toContain("talos_machine_configuration_apply.cluster_install");
});
