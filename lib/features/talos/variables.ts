import { z } from "zod";
import { anyMap, flag, list, map, oneOf, ruled, set, text, type VariablesOf } from "../../config/types";
import { CNIS, DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR } from "../../core/kubernetes";
import { dnsNameRule } from "../../core/names";
import { bareVersion, kubernetesVersionRule, talosVersionRule } from "../../core/versions";
import { patchRule } from "../../modules/talos/config-patch";
import { podCidrRule, serviceCidrRule } from "../../modules/talos/ranges";
import { extensionRule, kernelArgRule } from "../../modules/talos/schematic";
import { taints } from "../pools/variables";
import { talosWorkloadVariables } from "../workloads/variables";

const patch = z.union([z.string(), anyMap()], { error: "write a patch as YAML in a heredoc, or as a map" });
const patchList = list(ruled(patch, patchRule));
const patches = patchList.default([]);

export const allowQuorumLoss = flag()
  .default(false)
  .describe("Permits a plan that stops a control plane which etcd's quorum needs.");

export const extensions = set(text(extensionRule));

const kernelArgs = list(text(kernelArgRule));

/** The settings that a fixed node has on every Talos platform. */
export const talosNodeSettings = {
  labels: map(text()).optional().describe("Node labels."),
  taints: taints
    .optional()
    .describe("Node taints, as `key=value:Effect` or `key:Effect`. A worker gets them only when it joins."),
  patches: patchList.optional().describe("Patches for this node, applied after those of the cluster and the role."),
};

/** The settings that a pool has on every Talos platform. */
export const talosPoolSettings = {
  patches: patchList.optional().describe("Patches for this pool, applied after `worker_patches`."),
  kernel_args: kernelArgs
    .optional()
    .describe(
      "The kernel arguments in the pool's image. On AWS they default to the cluster's, and on premises to none.",
    ),
};

/** The variables that every Talos platform has. */
export const talosVariables = {
  talos_version: text(talosVersionRule, bareVersion).describe(
    "A full Talos 1.12 or 1.13 version, with or without `v`.",
  ),
  kubernetes_version: text(kubernetesVersionRule, bareVersion).describe(
    "A full Kubernetes version, with or without `v`.",
  ),
  talos_extensions: extensions.default([]).describe("Official system extensions, such as `siderolabs/iscsi-tools`."),
  kernel_args: kernelArgs
    .default([])
    .describe("Further kernel arguments, such as `intel_iommu=on`. Like extensions, they are part of the image."),
  config_patches: patches.describe(
    "Strategic-merge patches for every node, as YAML text or maps. They apply after ours.",
  ),
  control_plane_patches: patches.describe("Patches for control planes, applied after `config_patches`."),
  worker_patches: patches.describe("Patches for workers, fixed and in pools, applied after `config_patches`."),
  remove_secret_patches: flag()
    .default(false)
    .describe("Permits a deploy without `TF_VAR_secret_config_patches` to a cluster that has such patches."),
  cluster_endpoint_host: text(
    (host) => dnsNameRule(host.toLowerCase()),
    (host) => host.toLowerCase(),
  )
    .optional()
    .describe("A DNS name of your own for the Kubernetes API. You point it at the cluster."),
  pod_cidr: text(podCidrRule).default(DEFAULT_POD_CIDR).describe("The pods' range. Each node takes a /24 of it."),
  service_cidr: text(serviceCidrRule).default(DEFAULT_SERVICE_CIDR).describe("The Services' range."),
  cni: oneOf(CNIS).default("cilium").describe("The pod network. With `none`, you install one."),
  enable_kubespan: flag().default(false).describe("Sends all traffic between nodes through a WireGuard mesh."),
  ...talosWorkloadVariables,
};

export type TalosVariables = VariablesOf<typeof talosVariables>;
