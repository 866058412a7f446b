import { given, problem, under, warning, type Problem } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import type { BackendSettings } from "../../terraform/backend";
import { dataVolumeName, protectionProblems } from "../../terraform/protection";
import { addonProblems } from "../addons/checks";
import { poolProblems } from "../pools/checks";
import { workloadProblems } from "../workloads/checks";

function backendProblems({ type, config }: BackendSettings): Problem[] {
  const local =
    'state is a local file, and it holds the cluster\'s keys; for a cluster that matters, set backend = { s3 = { bucket = "..." } }';
  if (type !== "s3") return warning([], type === "local" && local);
  return [
    ...problem([type, "bucket"], !config.bucket && "missing; name the bucket that is to hold the state"),
    ...warning(
      [type, "encrypt"],
      String(config.encrypt) === "false" && "state holds the cluster's keys; leave encryption on",
    ),
    ...warning(
      [type, "region"],
      !config.region &&
        "missing, so terraform init works only in a shell that sets AWS_REGION; name the bucket's region",
    ),
  ];
}

/** Validates `remove_nodes` and `rebuild_nodes` against the names of the declared nodes and data volumes. */
export function releaseProblems({ protection, nodes }: ClusterSpec, moreNames: readonly string[] = []): Problem[] {
  const names = Object.entries(nodes).flatMap(([name, node]) =>
    node.hasDataVolume ? [name, dataVolumeName(name)] : name,
  );
  const sizes = ["control_plane", "worker"].flatMap((role) => [`${role}_count`, `${role}_volume_size`]);
  return under(
    ["protection"],
    given(["nodes", ...sizes], protectionProblems(protection, [...names, ...moreNames])),
    warning(
      ["rebuild"],
      protection.rebuild.length > 0 && "these are unguarded while listed; empty the list afterwards",
    ),
    warning(
      ["allowQuorumLoss"],
      protection.allowQuorumLoss && "any edit may stop etcd while this is set; unset it afterwards",
    ),
  );
}

export function clusterProblems(spec: ClusterSpec): Problem[] {
  return [
    ...under(["backend"], backendProblems(spec.backend)),
    ...poolProblems(spec),
    ...addonProblems(spec),
    ...workloadProblems(spec),
  ];
}
