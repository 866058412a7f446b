import { interfaceAddressRule } from "../../core/cidr";
import { filterValues } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import type { NodeHardware } from "../../modules/talos/assembler";
import type { ConfigPatch } from "../../modules/talos/config-patch";
import type { NodeLinks } from "../../modules/talos/network";
import type { TalosPlatform } from "../../modules/talos/schematic";
import type { TalosMachines } from "../../spec/machines";
import { nodeMachines, patchSettings, poolMachines } from "../talos/machines";
import type { OnPremisesSpec } from "./resolve";

export interface OnPremisesNode extends NodeLinks {
  readonly disks?: Pick<NodeHardware, "installDisk" | "dataDisk">;
  /** Patches for disks that `disks` cannot describe. */
  readonly diskPatches?: readonly ConfigPatch[];
  /** The other settings, besides role and address, that change only with a rebuild, keyed by variable name. */
  readonly facts?: Readonly<Record<string, string>>;
}

export function onPremisesMachines(
  spec: OnPremisesSpec,
  platform: TalosPlatform,
  nodes: Nodes<OnPremisesNode>,
): TalosMachines {
  const { talos, lan } = spec;
  // A VM's config has no VLAN, because its Proxmox host adds the tag.
  const seen = { ...lan, vlanId: platform === "metal" ? lan.vlanId : undefined };
  // No config can be made for an invalid address, which validation reports by itself.
  const addressed = filterValues(nodes, ({ address }) => !interfaceAddressRule(address));
  const described = {
    ...spec,
    nodes: filterValues(Object.assign({}, addressed, spec.nodes), (_, name) => Object.hasOwn(addressed, name)),
  };
  return {
    platform,
    cluster: {
      ...patchSettings(spec),
      certificateNames: [talos.clusterEndpointHost, lan.vip].filter((name) => name !== undefined),
    },
    installer: { ...talos, platform },
    nodes: nodeMachines(described, (hostname) => {
      const links = nodes[hostname] as OnPremisesNode;
      return { network: { hostname, links, lan: seen }, ...links.disks };
    }),
    pools: poolMachines(spec, (pool) => ({ ...pool, isRemote: true })),
  };
}
