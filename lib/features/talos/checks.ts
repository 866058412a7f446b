import { overlaps } from "../../core/cidr";
import { isExampleHost } from "../../core/names";
import { noControlPlaneRule, quorumAdvice } from "../../core/nodes";
import { given, problem, under, warning, type Problem } from "../../core/problems";
import { runsOnTalosRule } from "../../core/versions";
import { mostPoolNodes } from "../../modules/pools/pool";
import { nodesInPodCidr } from "../../modules/talos/ranges";
import type { TalosClusterSpec, TalosSpec } from "../../spec/cluster";
import { releaseProblems } from "../cluster/checks";
import { imageProblems } from "../images/checks";
import { nodeSchedulingProblems } from "./node-checks";

/** Rejects a machine network that overlaps the pod or Service range. `what` names the network in the message. */
export function clusterRangeProblems(talos: TalosSpec, cidr: string, what: string): Problem[] {
  return (["podCidr", "serviceCidr"] as const).flatMap((name) =>
    problem(
      ["talos", name],
      overlaps(talos[name], cidr) && `${talos[name]} overlaps ${what} (${cidr}); change one of the two`,
    ),
  );
}

function rangeProblems({ talos: { podCidr, serviceCidr }, nodes, pools }: TalosClusterSpec): Problem[] {
  const [room, most] = [nodesInPodCidr(podCidr), Object.keys(nodes).length + mostPoolNodes(pools)];
  const tooSmall = `${podCidr} has room for ${room} nodes, and the cluster can reach ${most}; widen it, or have fewer nodes`;
  const overlap = `${serviceCidr} overlaps pod_cidr (${podCidr}); change one of the two`;
  return [
    ...given(["nodes", "worker_count"], problem(["podCidr"], most > room && tooSmall)),
    ...given(["pod_cidr"], problem(["serviceCidr"], overlaps(podCidr, serviceCidr) && overlap)),
  ];
}

export function talosProblems(spec: TalosClusterSpec): Problem[] {
  const { talos, kubernetesVersion, nodes } = spec;
  const { clusterEndpointHost: host } = talos;
  const ofTalos = [
    ...warning(
      ["removeSecretPatches"],
      talos.removeSecretPatches &&
        "a deploy without the secret patches removes them while this is set; unset it afterwards",
    ),
    ...rangeProblems(spec),
    ...warning(["clusterEndpointHost"], host && isExampleHost(host) && "this is an example name; use one of your own"),
    ...warning(["controlPlaneCount"], quorumAdvice(talos.controlPlaneCount)),
  ];
  return [
    ...problem(["kubernetesVersion"], runsOnTalosRule(talos.talosVersion)(kubernetesVersion)),
    ...under(["talos"], ofTalos),
    ...given(["nodes"], problem(["nodes"], noControlPlaneRule(nodes))),
    ...nodeSchedulingProblems(spec),
    ...releaseProblems(spec),
    ...imageProblems(spec),
  ];
}
