import { mapValues } from "../../../core/collections";
import type { Nodes } from "../../../core/nodes";
import {
  coresRule,
  dataDiskRule,
  endpointRule,
  memoryRule,
  normalEndpoint,
  rootDiskRule,
  VM_DEFAULTS,
  type ProxmoxNode,
  type ProxmoxSite,
} from "../../../core/proxmox/vms";
import type { VariablesOf } from "../../platform";
import { flag, map, number, object, text } from "../../types";
import { protectionOf } from "../../variables/common";
import { lanOf, onPremisesNodeSettings, onPremisesVariables } from "../../variables/on-premises";
import { allowQuorumLoss } from "../../variables/talos";

const nodeSettings = {
  ...onPremisesNodeSettings,
  vm_id: number().describe("The VM's id, from 100 up."),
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

/** The site with each node's own sizes only, so that a role's faulty size is not reported again for every node. */
export function declaredSiteOf(v: ProxmoxVariables): ProxmoxSite {
  return {
    ...lanOf(v),
    environment: v.environment,
    host: v.proxmox_node,
    datastoreId: v.datastore_id,
    dataDatastoreId: v.data_datastore_id,
    networkBridge: v.network_bridge,
    templateVmId: v.template_vm_id,
    templateHost: v.template_node,
    imageDatastoreId: v.image_datastore_id,
    protection: protectionOf(v),
    nodes: mapValues(v.nodes, (node) => ({
      role: node.role,
      address: node.address,
      vmId: node.vm_id,
      host: node.proxmox_node,
      datastoreId: node.datastore_id,
      dataDatastoreId: node.data_datastore_id,
      cores: node.cores,
      memoryMiB: node.memory_mb,
      rootVolumeSizeGiB: node.root_volume_size,
      dataVolumeSizeGiB: node.data_volume_size,
    })),
  };
}

export function sizedNodesOf(v: ProxmoxVariables): Nodes<ProxmoxNode & { readonly dataVolumeSizeGiB: number }> {
  return mapValues(declaredSiteOf(v).nodes, (node) => {
    const role = node.role === "worker" ? "worker" : "control_plane";
    return {
      ...node,
      cores: node.cores ?? v[`${role}_cores`],
      memoryMiB: node.memoryMiB ?? v[`${role}_memory_mb`],
      rootVolumeSizeGiB: node.rootVolumeSizeGiB ?? v.root_volume_size,
      dataVolumeSizeGiB: node.dataVolumeSizeGiB ?? v[`${role}_volume_size`],
    };
  });
}
