import { flag, map, number, object, text, type VariablesOf } from "../../config/types";
import { onPremisesNodeSettings, onPremisesVariables } from "../../features/on-premises/variables";
import { allowQuorumLoss } from "../../features/talos/variables";
import {
  coresRule,
  dataDiskRule,
  endpointRule,
  memoryRule,
  normalEndpoint,
  rootDiskRule,
  VM_DEFAULTS,
} from "../../modules/proxmox/rules";
import { normalMac } from "../../modules/talos/lan";

const nodeSettings = {
  ...onPremisesNodeSettings,
  vm_id: number().describe("The VM's id, from 100 up."),
  mac_address: text(undefined, normalMac)
    .optional()
    .describe("The VM's MAC address. Defaults to one that is derived from `address`."),
  proxmox_node: text().optional().describe("The VM's host. Defaults to the cluster's `proxmox_node`."),
  datastore_id: text().optional().describe("Defaults to the cluster's `datastore_id`."),
  data_datastore_id: text().optional().describe("Defaults to the cluster's `data_datastore_id`."),
  cores: number().optional().describe("Defaults to the role's cores."),
  memory_mb: number().optional().describe("In MiB. Defaults to the role's memory."),
  root_volume_size: number().optional().describe("In GiB. Defaults to the cluster's `root_volume_size`."),
  data_volume_size: number().optional().describe("In GiB, or 0 for none. Defaults to the role's size."),
};

export const proxmoxVariables = {
  ...onPremisesVariables,
  allow_quorum_loss: allowQuorumLoss,
  proxmox_endpoint: text(endpointRule, normalEndpoint).describe("The Proxmox API, as in `https://pve.lan:8006`."),
  proxmox_insecure: flag().default(false).describe("Accepts any TLS certificate from the Proxmox API."),
  proxmox_node: text().describe("The host of the VMs that name none."),
  template_vm_id: number()
    .optional()
    .describe("A template with Talos's nocloud image to clone. Without it each host downloads the image."),
  template_node: text().optional().describe("The template's host. Defaults to `proxmox_node`."),
  image_datastore_id: text()
    .optional()
    .describe("Where a downloaded image goes. It needs the content type Import. Defaults to `local`."),
  datastore_id: text().default(VM_DEFAULTS.datastoreId).describe("Where the VMs' disks go."),
  data_datastore_id: text().optional().describe("Where data disks go. Defaults to each node's datastore."),
  network_bridge: text().default(VM_DEFAULTS.networkBridge).describe("The bridge that leads to the nodes' subnet."),
  control_plane_cores: number(coresRule("control-plane"))
    .default(VM_DEFAULTS.cores)
    .describe("Each control plane's cores."),
  control_plane_memory_mb: number(memoryRule("control-plane"))
    .default(VM_DEFAULTS.memoryMiB)
    .describe("Each control plane's memory, in MiB."),
  worker_cores: number(coresRule("worker")).default(VM_DEFAULTS.cores).describe("Each worker's cores."),
  worker_memory_mb: number(memoryRule("worker"))
    .default(VM_DEFAULTS.memoryMiB)
    .describe("Each worker's memory, in MiB."),
  root_volume_size: number(rootDiskRule)
    .default(VM_DEFAULTS.rootVolumeSizeGiB)
    .describe("Each node's system disk, in GiB."),
  control_plane_volume_size: number(dataDiskRule)
    .default(0)
    .describe("Each control plane's data disk in GiB, or 0 for none."),
  worker_volume_size: number(dataDiskRule).default(50).describe("Each worker's data disk in GiB, or 0 for none."),
  nodes: map(object(nodeSettings)).describe("The VMs, by host name."),
};

export type ProxmoxVariables = VariablesOf<typeof proxmoxVariables>;
