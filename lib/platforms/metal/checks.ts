import { interfaceAddressRule, networkOf } from "../../core/cidr";
import type { Claim } from "../../core/claims";
import { sortedUnique } from "../../core/collections";
import { problem, under, warning, type Problem } from "../../core/problems";
import { burstClaims, siteRangeProblems } from "../../features/bursting/checks";
import { onPremisesProblems } from "../../features/on-premises/checks";
import { allPatches, patchedConfigProblems } from "../../features/talos/patch-checks";
import { inventoryProblems } from "../../modules/metal/inventory";
import { valuesAt, type ConfigPatch } from "../../modules/talos/config-patch";
import { metalMachines } from "./machines";
import type { MetalSpec } from "./resolve";

/** Rejects a patch that selects the install disk. User patches apply last, so it would override `install_disk`. */
function installDiskRule(patch: ConfigPatch): string | undefined {
  const setting = ["disk", "diskSelector", "$patch"]
    .map((key) => `machine.install.${key}`)
    .find((each) => valuesAt(patch, each).length > 0);
  return setting && `remove ${setting}: each node's install_disk decides which disk is erased`;
}

export function metalProblems(spec: MetalSpec): Problem[] {
  const managementSubnets = Object.values(spec.inventory.nodes).flatMap(({ management }) =>
    management && !interfaceAddressRule(management.address) ? networkOf(management.address) : [],
  );
  return [
    ...onPremisesProblems(spec),
    ...warning(
      ["protection", "termination"],
      spec.protection.termination && "a server has no such flag, so this protects nothing; remove it",
    ),
    ...under(["inventory"], inventoryProblems(spec.inventory)),
    ...sortedUnique(managementSubnets).flatMap((cidr) => siteRangeProblems(spec, cidr, "the management network")),
    ...allPatches(spec).flatMap(({ patch, path }) => problem(path, path[0] !== "pools" && installDiskRule(patch))),
    ...patchedConfigProblems(spec, () => metalMachines(spec)),
  ];
}

export function metalClaims(spec: MetalSpec): Claim[] {
  return [
    ...Object.values(spec.inventory.nodes)
      .flatMap((node) => node.macAddresses)
      .map((mac) => ({ variable: "nodes", what: `the server with the port ${mac}` })),
    ...burstClaims(spec),
  ];
}
