import { sum } from "../../core/collections";
import { burstClaims } from "../../features/bursting/checks";
import { burstConflicts } from "../../features/bursting/variables";
import { onPremisesLayout } from "../../features/on-premises/layout";
import type { Claim } from "../../spec/environment";
import type { Layout } from "../../spec/layout";
import type { Platform } from "../platform";
import { ProxmoxStack } from "./build";
import { proxmoxClusterProblems } from "./checks";
import { proxmoxMachines } from "./machines";
import { resolveProxmox, type ProxmoxSpec } from "./resolve";
import { proxmoxVariables } from "./variables";

function claims(spec: ProxmoxSpec): Claim[] {
  const { endpoint, nodes } = spec.proxmox;
  return [
    {
      variable: "cluster_name",
      what: `the names that begin with ${spec.identity.clusterName.toLowerCase()} at ${endpoint}`,
    },
    ...Object.values(nodes).map(({ vmId }) => ({ variable: "nodes", what: `the VM id ${vmId} at ${endpoint}` })),
    ...burstClaims(spec),
  ];
}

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
  claims,
  layout,
  build: (scope, environment) => new ProxmoxStack(scope, environment),
};
