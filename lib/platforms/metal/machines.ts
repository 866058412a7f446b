import { mapValues, sortedUnique } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import { onPremisesMachines, type OnPremisesNode } from "../../features/on-premises/machines";
import { bondModeOf } from "../../modules/metal/inventory";
import { describeDisk, diskMatch } from "../../modules/talos/disks";
import type { TalosMachines } from "../../spec/machines";
import type { MetalSpec } from "./resolve";

export function metalNodes({ inventory }: MetalSpec): Nodes<OnPremisesNode> {
  return mapValues(inventory.nodes, (server) => {
    const { installDisk, dataDisk } = server;
    const bondMode = bondModeOf(inventory, server);
    const macAddresses = sortedUnique(server.macAddresses);
    return {
      ...server,
      macAddresses,
      bondMode,
      disks: { installDisk, dataDisk: dataDisk && diskMatch(dataDisk) },
      // These change only with a rebuild: Talos would apply a new link on all servers at once and might cut them off.
      facts: {
        install_disk: describeDisk(installDisk),
        mac_addresses: macAddresses.join(", "),
        bond_mode: bondMode ?? "none",
        vlan_id: String(inventory.vlanId ?? "unset"),
      },
    };
  });
}

export const metalMachines = (spec: MetalSpec): TalosMachines => onPremisesMachines(spec, "metal", metalNodes(spec));
