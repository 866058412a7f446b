/** Validates the `cluster` section, most of which only a control plane reads. */
import { get, has, listAt, mapAt, type Config } from "../model/config";
import { isOn } from "../model/schema";
import { firstRepeated, refuse, warn, type ConfigCheck, type Finding } from "./finding";

function cniFindings(config: Config): Finding[] {
  if (!has(config, "cluster.network.cni")) return [];
  const cni = mapAt(config, "cluster.network.cni");
  const name = get(cni, "name");
  return [
    ...refuse(!name, "cluster.network.cni has no name; add name: flannel"),
    ...refuse(
      name !== "custom" && has(cni, "urls"),
      'cluster.network.cni.urls needs name: custom; add that, and set cni = "none"',
    ),
    ...refuse(
      name !== "flannel" && (has(cni, "flannel.extraArgs") || isOn(get(cni, "flannel.kubeNetworkPoliciesEnabled"))),
      'cluster.network.cni.flannel applies only to Flannel; remove it, or set cni = "flannel"',
    ),
  ];
}

function authorizationFindings(config: Config): Finding[] {
  const authorizers = listAt(config, "cluster.apiServer.authorizationConfig");
  const flags = Object.keys(mapAt(config, "cluster.apiServer.extraArgs"));
  const setting = "cluster.apiServer.authorizationConfig";
  return [
    ...refuse(
      authorizers.some((each) => !has(each, "type") || !has(each, "name")),
      `an entry of ${setting} lacks its type or name; give it both`,
    ),
    ...refuse(
      firstRepeated(authorizers.map((each) => get(each, "name"))),
      `${setting} has a name twice, as lists from several patches are joined; keep one`,
    ),
    ...refuse(
      authorizers.length > 0 && flags.some((flag) => /^authorization-(mode$|webhook-)/.test(flag)),
      `${setting} excludes the flags authorization-mode and authorization-webhook-*; keep one of the two`,
    ),
  ];
}

function controlPlaneFindings(config: Config): Finding[] {
  const auditPolicy = mapAt(config, "cluster.apiServer.auditPolicy");
  return [
    ...cniFindings(config),
    ...refuse(
      has(config, "cluster.etcd.subnet") && has(config, "cluster.etcd.advertisedSubnets"),
      "remove cluster.etcd.subnet: Talos refuses it beside its newer spelling, advertisedSubnets",
    ),
    ...warn(
      Object.keys(auditPolicy).length > 0 && !(auditPolicy.apiVersion && auditPolicy.kind),
      "cluster.apiServer.auditPolicy replaces the whole policy; give it an apiVersion and a kind, or the API server may not start",
    ),
  ];
}

export const clusterFindings: ConfigCheck = (config, { role }) => {
  const manifests = listAt(config, "cluster.inlineManifests").map((manifest) =>
    String(get(manifest, "name") ?? "").trim(),
  );
  return [
    ...(role === "worker"
      ? refuse(has(config, "cluster.etcd"), "Talos refuses cluster.etcd on a worker; move it to control_plane_patches")
      : controlPlaneFindings(config)),
    ...authorizationFindings(config),
    ...refuse(manifests.includes(""), "an entry of cluster.inlineManifests has no name; give it one"),
    ...refuse(firstRepeated(manifests), "two entries of cluster.inlineManifests have one name; rename one"),
    ...refuse(
      has(config, "cluster.externalCloudProvider.manifests") &&
        !isOn(get(config, "cluster.externalCloudProvider.enabled")),
      "cluster.externalCloudProvider has manifests and is not enabled; enable it, or use cluster.extraManifests",
    ),
  ];
};
