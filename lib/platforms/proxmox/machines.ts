import { mapValues } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import { onPremisesMachines, type OnPremisesNode } from "../../features/on-premises/machines";
import { macAddressOf } from "../../modules/proxmox/rules";
import { anyDiskOfSize } from "../../modules/talos/patches";
import type { TalosMachines } from "../../spec/machines";
import type { ProxmoxSpec } from "./resolve";

export function proxmoxNodes({ proxmox }: ProxmoxSpec): Nodes<OnPremisesNode> {
  return mapValues(proxmox.nodes, (node) => ({
    role: node.role,
    address: node.address,
    macAddresses: [macAddressOf(node)],
    disks: { dataDisk: anyDiskOfSize([node.dataVolumeSizeGiB]) },
  }));
}

export const proxmoxMachines = (spec: ProxmoxSpec): TalosMachines =>
  onPremisesMachines(spec, "nocloud", proxmoxNodes(spec));
