import { mapValues } from "../../core/collections";
import { awsCloudController } from "../../modules/addons/aws-cloud-controller";
import { bypassesHostDns } from "../../modules/addons/cilium";
import { kubeletCsrApprover } from "../../modules/addons/kubelet-csr-approver";
import type { ClusterPatchSettings, MachineSettings, NodeHardware, PoolSettings } from "../../modules/talos/assembler";
import type { ConfiguredNode } from "../../modules/talos/machine-configs";
import type { TalosClusterSpec } from "../../spec/cluster";

/** Returns the settings that shape every machine's config, whether Terraform, Omni or talhelper generates it. */
export function patchSettings(spec: TalosClusterSpec): ClusterPatchSettings {
  return {
    ...spec.talos,
    // On premises only the pools have a cloud controller, and their own patches say so.
    externalCloudProvider: spec.hosting.inAws && spec.addons[awsCloudController.chart.name]?.isOn,
    forwardDnsToHost: !bypassesHostDns(spec),
    kubeletCertificates: spec.addons[kubeletCsrApprover.chart.name]?.isOn,
    ecr: spec.workloads.ecr,
    etcdBackups: Boolean(spec.workloads.etcdBackup),
    oidc: spec.workloads.oidc,
  };
}

/** Returns the settings of each fixed node's config. */
export function nodeMachines(
  { nodes }: TalosClusterSpec,
  hardwareOf: (name: string) => NodeHardware,
): Record<string, MachineSettings> {
  return mapValues(nodes, ({ role, labels, taints, patches }, name) => ({
    role,
    labels,
    taints,
    patches,
    ...hardwareOf(name),
  }));
}

/** Returns the settings of each pool's config. */
export function poolMachines(
  { pools }: TalosClusterSpec,
  adapt: (pool: PoolSettings) => PoolSettings = (pool) => pool,
): Record<string, MachineSettings> {
  return mapValues(pools, (pool, name) => ({ role: "worker", pool: { ...adapt(pool), name }, patches: pool.patches }));
}

/** Converts nodes to the props of `TalosConfigs`. */
export function configuredNodes(
  nodes: Readonly<Record<string, MachineSettings>>,
): Record<string, ConfiguredNode & Pick<MachineSettings, "role">> {
  return mapValues(nodes, ({ role, labels, taints, patches, ...hardware }) => ({
    role,
    labels,
    taints,
    hardware,
    overrides: patches,
  }));
}
