import { given, problem, under, warning, type Problem } from "../../core/problems";
import { subnetOf } from "../../modules/talos/lan";
import { burstProblems, siteRangeProblems } from "../bursting/checks";
import { clusterProblems } from "../cluster/checks";
import { talosProblems } from "../talos/checks";
import type { OnPremisesSpec } from "./resolve";

function vipProblems({ lan, talos }: OnPremisesSpec): Problem[] {
  if (lan.vip !== undefined || talos.clusterEndpointHost) return [];
  return talos.controlPlaneCount > 1
    ? problem([], "missing; the control planes need one API address, so set a free one on their subnet")
    : warning([], "without one the API is tied to this control plane for good; set a free address on its subnet");
}

export function onPremisesProblems(spec: OnPremisesSpec): Problem[] {
  const subnet = subnetOf(spec.nodes);
  return [
    ...clusterProblems(spec),
    ...talosProblems(spec),
    ...given(["cluster_endpoint_host"], under(["lan", "vip"], vipProblems(spec))),
    ...(subnet ? siteRangeProblems(spec, subnet.cidr, "the nodes' subnet") : []),
    ...burstProblems(spec),
  ];
}
