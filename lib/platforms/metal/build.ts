import type { Construct } from "constructs";
import { mapValues, sortedUnique } from "../../core/collections";
import { OnPremisesStack } from "../../features/on-premises/build";
import { BootFiles } from "../../modules/metal/boot-files";
import { bondModeOf } from "../../modules/metal/inventory";
import { Servers } from "../../modules/metal/servers";
import type { TalosCluster } from "../../modules/talos/cluster";
import { describeDisk, diskMatch } from "../../modules/talos/disks";
import { withCurrentSpec, type ResolvedEnvironment } from "../../spec/environment";
import { resolveMetal, type MetalSpec } from "./resolve";
import type { MetalVariables } from "./variables";

/** The stack of a Talos cluster on bare-metal servers, including the files that boot them. */
export class MetalStack extends OnPremisesStack {
  readonly servers: Servers;
  readonly cluster: TalosCluster;

  constructor(scope: Construct, given: ResolvedEnvironment<string, MetalVariables, MetalSpec>) {
    const environment = withCurrentSpec(given, resolveMetal);
    const { inventory, identity, talos, protection } = environment.spec;
    const talosNodes = mapValues(inventory.nodes, (server) => {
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
    super(scope, environment, "metal", talosNodes);
    this.servers = new Servers(this, "servers", { ...inventory, protection });
    new BootFiles(this, "boot", {
      ...inventory,
      clusterName: identity.clusterName,
      talosVersion: talos.talosVersion,
      extensions: talos.extensions,
      notes: this.notes,
    });
    this.cluster = this.formCluster(this.servers.machines);
  }
}
