import { sum } from "../../core/collections";
import { burstConflicts } from "../../features/bursting/variables";
import { onPremisesLayout } from "../../features/on-premises/layout";
import type { Layout } from "../../spec/layout";
import type { Platform } from "../platform";
import { ProxmoxStack } from "./build";
import { proxmoxClaims, proxmoxClusterProblems } from "./checks";
import { proxmoxMachines } from "./machines";
import { resolveProxmox, type ProxmoxSpec } from "./resolve";
import { proxmoxVariables } from "./variables";

function layout(spec: ProxmoxSpec): Layout {
  const { nodes } = spec.proxmox;
  const vms = Object.values(nodes);
  return onPremisesLayout(spec, {
    nodes: Object.entries(nodes).map(([name, { role, host, cores, memoryMiB }]) => ({
      name,
      role,
      place: `Proxmox host ${host}`,
      size: `${cores} cores, ${memoryMiB} MiB`,
    })),
    billed: [
      ["Proxmox: cores", sum(vms.map((vm) => vm.cores))],
      ["Proxmox: memory", sum(vms.map((vm) => vm.memoryMiB)), "MiB"],
      ["Proxmox: disks", sum(vms.map((vm) => vm.rootVolumeSizeGiB + vm.dataVolumeSizeGiB)), "GiB"],
    ],
  });
}

/** The platform for `platform = "proxmox"`, which runs Talos VMs on Proxmox VE. */
export const proxmox: Platform<typeof proxmoxVariables, ProxmoxSpec> = {
  variables: proxmoxVariables,
  conflicts: burstConflicts,
  resolve: resolveProxmox,
  check: proxmoxClusterProblems,
  machines: proxmoxMachines,
  operation: () => ({ manager: "terraform", machineResource: "proxmox_virtual_environment_vm.vms_node" }),
  claims: proxmoxClaims,
  layout,
  build: (scope, environment) => new ProxmoxStack(scope, environment),
};
