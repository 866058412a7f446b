import { z } from "zod";
import type { AddonOverrides } from "../../core/addons";
import { overlaps } from "../../core/cidr";
import { CNIS, DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR } from "../../core/kubernetes";
import { dnsNameRule, isExampleHost } from "../../core/names";
import { problem, valueAt, warning, type Problem, type Rule } from "../../core/problems";
import { componentVersionAdvice } from "../../core/talos/component-images";
import { kubespanPatchRule } from "../../core/talos/kubespan";
import { patchRule, type ConfigPatch } from "../../core/talos/patches";
import { nodesInPodCidr, podCidrRule, serviceCidrRule } from "../../core/talos/ranges";
import { extensionRule } from "../../core/talos/schematic";
import { bareVersion, kubernetesVersionRule, runsOnTalosRule, talosVersionRule } from "../../core/versions";
import type { Check } from "../parse";
import type { VariablesOf } from "../platform";
import { anyMap, flag, list, oneOf, ruled, set, text } from "../types";

const patch = z.union([z.string(), anyMap()], { error: "write a patch as YAML in a heredoc, or as a map" });
const patches = list(ruled(patch, patchRule)).default([]);

export const allowQuorumLoss = flag()
  .default(false)
  .describe("Permits a plan that stops a control plane which etcd's quorum needs.");

export const extensions = set(text(extensionRule));

/** The variables of every Talos platform. */
export const talosVariables = {
  talos_version: text(talosVersionRule, bareVersion).describe(
    "A full Talos 1.12 or 1.13 version, with or without `v`.",
  ),
  kubernetes_version: text(kubernetesVersionRule, bareVersion).describe(
    "A full Kubernetes version, with or without `v`.",
  ),
  talos_extensions: extensions.default([]).describe("Official system extensions, such as `siderolabs/iscsi-tools`."),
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
};

export type TalosVariables = VariablesOf<typeof talosVariables>;

/** Refuses a range of the machines' network that the pod or service range overlaps. `what` names it in the message. */
export function clusterRangeProblems(variables: TalosVariables, cidr: string, what: string): Problem[] {
  return (["pod_cidr", "service_cidr"] as const).flatMap((name) =>
    problem(
      [name],
      overlaps(variables[name], cidr) && `${variables[name]} overlaps ${what} (${cidr}); change one of the two`,
    ),
  );
}

export function podRangeSizeProblems({ pod_cidr }: TalosVariables, mostNodes: number): Problem[] {
  const room = nodesInPodCidr(pod_cidr);
  return problem(
    ["pod_cidr"],
    mostNodes > room &&
      `${pod_cidr} has room for ${room} nodes, and the cluster can reach ${mostNodes}; widen it, or have fewer nodes`,
  );
}

/** Judges each of the file's patches. */
export function patchProblems(variables: TalosVariables, rule: Rule<ConfigPatch>): Problem[] {
  return (["config_patches", "control_plane_patches", "worker_patches"] as const).flatMap((name) =>
    variables[name].flatMap((each, index) => problem([name, index], rule(each))),
  );
}

const BPF_MASQUERADE = ["addons", "cilium", "values", "bpf", "masquerade"];

export const talosChecks: Check<TalosVariables & { readonly addons: { readonly cilium?: AddonOverrides } }>[] = [
  (v) => (v.enable_kubespan ? patchProblems(v, kubespanPatchRule) : []),
  (v) =>
    problem(
      BPF_MASQUERADE,
      v.enable_kubespan &&
        String(valueAt(v, BPF_MASQUERADE)) === "true" &&
        "eBPF masquerading bypasses KubeSpan's routes; remove this, or turn enable_kubespan off",
    ),
  (v) =>
    patchProblems(v, (each) => componentVersionAdvice(each, v.kubernetes_version)).flatMap(({ path, message }) =>
      warning(path, message),
    ),
  (v) =>
    warning(
      ["remove_secret_patches"],
      v.remove_secret_patches &&
        "a deploy without the secret patches removes them while this is set; unset it afterwards",
    ),
  (v) => problem(["kubernetes_version"], runsOnTalosRule(v.talos_version)(v.kubernetes_version)),
  (v) =>
    problem(
      ["service_cidr"],
      overlaps(v.pod_cidr, v.service_cidr) &&
        `${v.service_cidr} overlaps pod_cidr (${v.pod_cidr}); change one of the two`,
    ),
  ({ cluster_endpoint_host: host }) =>
    warning(["cluster_endpoint_host"], host && isExampleHost(host) && "this is an example name; use one of your own"),
];
