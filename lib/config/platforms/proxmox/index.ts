import { filterValues } from "../../../core/collections";
import { isExampleHost } from "../../../core/names";
import { warning } from "../../../core/problems";
import { proxmoxProblems } from "../../../core/proxmox/vms";
import type { Platform } from "../../platform";
import { burstClaims } from "../../variables/burst-checks";
import { asNestedVariables, onPremisesChecks, releaseProblemsOf } from "../../variables/on-premises";
import { declaredSiteOf, proxmoxVariables, sizedNodesOf } from "./variables";

const VARIABLE_NAMES = {
  host: "proxmox_node",
  templateHost: "template_node",
  memoryMiB: "memory_mb",
  rootVolumeSizeGiB: "root_volume_size",
  dataVolumeSizeGiB: "data_volume_size",
  rebuild: "rebuild_nodes",
};

/** `platform = "proxmox"`: Talos VMs on Proxmox VE. */
export const proxmox: Platform<typeof proxmoxVariables> = {
  variables: proxmoxVariables,
  checks: [
    ...onPremisesChecks,
    (v) =>
      asNestedVariables(proxmoxProblems(declaredSiteOf(v)), VARIABLE_NAMES).map((found) =>
        found.path[0] === "protection" ? { ...found, path: found.path.slice(1) } : found,
      ),
    (v) => releaseProblemsOf(v, Object.keys(filterValues(sizedNodesOf(v), (node) => node.dataVolumeSizeGiB !== 0))),
    (v) =>
      warning(
        ["proxmox_endpoint"],
        isExampleHost(v.proxmox_endpoint.split(/[:/]+/)[1] ?? "") && "this is an example name; use your own host's",
      ),
    (v) =>
      warning(
        ["proxmox_insecure"],
        v.proxmox_insecure && "the API token goes to whoever answers; trust the host's certificate authority instead",
      ),
  ],
  claims: (v) => [
    {
      variable: "cluster_name",
      what: `the names that begin with ${v.cluster_name.toLowerCase()} at ${v.proxmox_endpoint}`,
    },
    ...Object.values(v.nodes).map(({ vm_id }) => ({
      variable: "nodes",
      what: `the VM id ${vm_id} at ${v.proxmox_endpoint}`,
    })),
    ...burstClaims(v),
  ],
};
