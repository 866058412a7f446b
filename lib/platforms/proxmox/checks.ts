import type { Claim } from "../../core/claims";
import { isExampleHost } from "../../core/names";
import { under, warning, type Problem } from "../../core/problems";
import { burstClaims } from "../../features/bursting/checks";
import { onPremisesProblems } from "../../features/on-premises/checks";
import { patchedConfigProblems } from "../../features/talos/patch-checks";
import { proxmoxProblems } from "../../modules/proxmox/rules";
import { proxmoxMachines } from "./machines";
import type { ProxmoxSpec } from "./resolve";

export function proxmoxClusterProblems(spec: ProxmoxSpec): Problem[] {
  const { endpoint, insecure } = spec.proxmox;
  const ofProxmox = [
    ...proxmoxProblems(spec.proxmox),
    ...warning(
      ["templateVmId"],
      spec.proxmox.templateVmId !== undefined &&
        spec.talos.kernelArgs.length > 0 &&
        "a clone boots its template's kernel arguments, and gets kernel_args only at its first upgrade; make the template from an image that has them",
    ),
    ...warning(
      ["endpoint"],
      isExampleHost(endpoint.split(/[:/]+/)[1] ?? "") && "this is an example name; use your own host's",
    ),
    ...warning(
      ["insecure"],
      insecure && "the API token goes to whoever answers; trust the host's certificate authority instead",
    ),
  ];
  return [
    ...onPremisesProblems(spec),
    ...under(["proxmox"], ofProxmox),
    ...patchedConfigProblems(spec, () => proxmoxMachines(spec)),
  ];
}

export function proxmoxClaims(spec: ProxmoxSpec): Claim[] {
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
