import { withAddons } from "../../features/addons/resolve";
import { lanFields, resolveOnPremises, type OnPremisesSpec } from "../../features/on-premises/resolve";
import { talosNodeFields } from "../../features/talos/resolve";
import type { Inventory } from "../../modules/metal/inventory";
import type { Disk } from "../../modules/talos/disks";
import type { Setting } from "../../spec/setting";
import type { MetalVariables } from "./variables";

export interface MetalSpec extends OnPremisesSpec {
  readonly inventory: Inventory;
}

function resolveDisk(disk: Setting<MetalVariables["nodes"][string]["install_disk"]>): Disk {
  return disk.value.path ?? disk.resolve(disk.pick("serial", "wwid", "uuid", "bus_path", "model"));
}

export function resolveMetal(v: Setting<MetalVariables>, stackName: string): MetalSpec {
  const nodes = v.at("nodes").each((node) =>
    node.resolve({
      ...node.pick("role", "address", "mac_addresses", "bond_mode", "ipmi_address", "maintenance_address"),
      ...talosNodeFields(node),
      installDisk: node.at("install_disk").ifSet(resolveDisk).or(""),
      dataDisk: node.at("data_disk").ifSet(resolveDisk),
      hasDataVolume: node.value.data_disk !== undefined,
      management: node.at("management").ifSet((link) => link.resolve(link.pick("address", "mac_address"))),
    }),
  );
  const inventory = v.resolve({
    ...lanFields(v),
    ...v.pick("bond_mode"),
    pxe: v.at("pxe").ifSet((pxe) => pxe.resolve(pxe.pick("server_address", "proxy_dhcp", "gateway", "mirror_url"))),
    nodes,
  });
  return withAddons(v, { ...resolveOnPremises(v, stackName, nodes), inventory });
}
