import type { Nodes } from "../../core/nodes";
import { withAddons } from "../../features/addons/resolve";
import { lanFields, resolveOnPremises, type OnPremisesSpec } from "../../features/on-premises/resolve";
import { talosNodeFields } from "../../features/talos/resolve";
import type { ProxmoxNode, ProxmoxSite } from "../../modules/proxmox/rules";
import type { FixedNode } from "../../spec/cluster";
import type { Setting } from "../../spec/setting";
import type { ProxmoxVariables } from "./variables";

export type SizedNode = ProxmoxNode &
  FixedNode &
  Required<Pick<ProxmoxNode, "host" | "cores" | "memoryMiB" | "rootVolumeSizeGiB" | "dataVolumeSizeGiB">>;

export interface ProxmoxSpec extends OnPremisesSpec {
  readonly proxmox: ProxmoxSite & {
    readonly nodes: Nodes<SizedNode>;
    readonly endpoint: string;
    readonly insecure: boolean;
  };
}

export function resolveProxmox(v: Setting<ProxmoxVariables>, stackName: string): ProxmoxSpec {
  const nodes = v.at("nodes").each((node) => {
    const role = node.value.role === "worker" ? "worker" : "control_plane";
    const dataVolumeSizeGiB = node.at("data_volume_size").or(v.at(`${role}_volume_size`));
    return node.resolve({
      ...node.pick("role", "address", "vm_id", "mac_address", "datastore_id", "data_datastore_id"),
      ...talosNodeFields(node),
      host: node.at("proxmox_node").or(v.at("proxmox_node")),
      cores: node.at("cores").or(v.at(`${role}_cores`)),
      memoryMiB: node.at("memory_mb").or(v.at(`${role}_memory_mb`)),
      rootVolumeSizeGiB: node.at("root_volume_size").or(v.at("root_volume_size")),
      dataVolumeSizeGiB,
      hasDataVolume: dataVolumeSizeGiB.value !== 0,
    });
  });
  const cluster = resolveOnPremises(v, stackName, nodes);
  const proxmox = v.resolve({
    ...lanFields(v),
    ...v.pick(
      "environment",
      "datastore_id",
      "data_datastore_id",
      "image_datastore_id",
      "network_bridge",
      "template_vm_id",
    ),
    endpoint: v.at("proxmox_endpoint"),
    insecure: v.at("proxmox_insecure"),
    host: v.at("proxmox_node"),
    templateHost: v.at("template_node"),
    protection: cluster.protection,
    nodes,
  });
  return withAddons(v, { ...cluster, proxmox });
}
