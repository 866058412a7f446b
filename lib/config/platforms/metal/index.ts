import { interfaceAddressRule, networkOf } from "../../../core/cidr";
import { filterValues, sortedUnique } from "../../../core/collections";
import { inventoryProblems } from "../../../core/metal/inventory";
import { problem, valueAt, type Problem } from "../../../core/problems";
import { parsePatch, type ConfigPatch } from "../../../core/talos/patches";
import type { Platform } from "../../platform";
import { burstClaims, siteRangeProblems } from "../../variables/burst-checks";
import { asNestedVariables, onPremisesChecks, releaseProblemsOf } from "../../variables/on-premises";
import { inventoryOf, metalVariables, type MetalVariables } from "./variables";

/** Patches apply after ours, so one of these would overrule every node's `install_disk`. */
function installDiskRule(patch: ConfigPatch): string | undefined {
  const documents = [parsePatch(patch)].flat();
  const key = ["disk", "diskSelector", "$patch"].find((name) =>
    documents.some((document) => valueAt(document, ["machine", "install", name]) !== undefined),
  );
  return key && `remove machine.install.${key}: each node's install_disk decides which disk is erased`;
}

function managementRangeProblems(v: MetalVariables): Problem[] {
  const subnets = Object.values(v.nodes).flatMap(({ management }) =>
    management && !interfaceAddressRule(management.address) ? networkOf(management.address) : [],
  );
  return sortedUnique(subnets).flatMap((cidr) => siteRangeProblems(v, cidr, "the management network"));
}

/** `platform = "metal"`: Talos on servers of your own. */
export const metal: Platform<typeof metalVariables> = {
  variables: metalVariables,
  checks: [
    ...onPremisesChecks,
    (v) => asNestedVariables(inventoryProblems(inventoryOf(v))),
    (v) => releaseProblemsOf(v, Object.keys(filterValues(v.nodes, (node) => Boolean(node.data_disk)))),
    managementRangeProblems,
    (v) =>
      (["config_patches", "control_plane_patches", "worker_patches"] as const).flatMap((list) =>
        v[list].flatMap((patch, index) => problem([list, index], installDiskRule(patch))),
      ),
  ],
  claims: (v) => [
    ...Object.values(v.nodes)
      .flatMap((node) => node.mac_addresses)
      .map((mac) => ({ variable: "nodes", what: `the server with the port ${mac}` })),
    ...burstClaims(v),
  ],
};
