import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { inventoryOf } from "../config/platforms/metal/variables";
import { protectionOf } from "../config/variables/common";
import { mapValues, sortedUnique } from "../core/collections";
import { describeDisk, diskMatch } from "../core/metal/disks";
import { bondModeOf } from "../core/metal/inventory";
import { BootFiles } from "../modules/metal/boot-files";
import { Servers } from "../modules/metal/servers";
import type { TalosCluster } from "../modules/talos/cluster";
import { installDiskPatch } from "../modules/talos/install";
import { dataVolumePatch } from "../modules/talos/patches";
import { OnPremisesStack } from "./on-premises";

/** Talos on servers of your own, and the files that boot them. */
export class MetalStack extends OnPremisesStack {
  readonly servers: Servers;
  readonly cluster: TalosCluster;

  constructor(scope: Construct, environment: Environment<"metal">) {
    const v = environment.variables;
    const inventory = inventoryOf(v);
    const talosNodes = mapValues(inventory.nodes, (server) => {
      const { installDisk, dataDisk } = server;
      const bondMode = bondModeOf(inventory, server);
      const macAddresses = sortedUnique(server.macAddresses);
      return {
        ...server,
        macAddresses,
        bondMode,
        diskPatches: [installDiskPatch(installDisk), ...(dataDisk ? [dataVolumePatch(diskMatch(dataDisk))] : [])],
        // Talos would apply a new link at once, on every server, and might cut them all off.
        facts: {
          install_disk: describeDisk(installDisk),
          mac_addresses: macAddresses.join(", "),
          bond_mode: bondMode ?? "none",
          vlan_id: String(v.vlan_id ?? "unset"),
        },
      };
    });
    super(scope, environment, "metal", talosNodes);
    this.servers = new Servers(this, "servers", { ...inventory, protection: protectionOf(v) });
    new BootFiles(this, "boot", {
      ...inventory,
      clusterName: v.cluster_name,
      talosVersion: v.talos_version,
      extensions: v.talos_extensions,
      notes: this.notes,
    });
    this.cluster = this.formCluster(this.servers.machines);
  }
}
