import { hostOf } from "../../core/cidr";
import { given, problem, under, warning, type Problem } from "../../core/problems";
import { cilium } from "../../modules/addons/cilium";
import { subnetOf } from "../../modules/talos/lan";
import { addressRangeProblems } from "../../modules/workloads/rules/addresses";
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

function addressProblems({ workloads, nodes, lan, addons }: OnPremisesSpec, subnet?: string): Problem[] {
  const ranges = workloads.loadBalancerAddresses;
  if (ranges.length === 0) return [];
  const taken = Object.fromEntries([
    ...(lan.dnsServers ?? []).map((server) => [server, "a DNS server"]),
    [lan.gateway, "the gateway"],
    [lan.vip, "the VIP"],
    ...Object.entries(nodes).map(([name, { address }]) => [hostOf(address), `the address of ${name}`]),
  ]) as Record<string, string>;
  const { isOn, enabled } = addons[cilium.chart.name] ?? {};
  const needsCilium =
    "Cilium announces these, and this stack does not install it; remove this, or let the stack install Cilium";
  return [
    ...addressRangeProblems(ranges, { subnet, taken }),
    ...given(["cni"], problem([], (!isOn || enabled === false) && needsCilium)),
  ];
}

export function onPremisesProblems(spec: OnPremisesSpec): Problem[] {
  const subnet = subnetOf(spec.nodes);
  return [
    ...clusterProblems(spec),
    ...talosProblems(spec),
    ...given(["cluster_endpoint_host"], under(["lan", "vip"], vipProblems(spec))),
    ...(subnet ? siteRangeProblems(spec, subnet.cidr, "the nodes' subnet") : []),
    ...under(["workloads", "loadBalancerAddresses"], addressProblems(spec, subnet?.cidr)),
    ...burstProblems(spec),
  ];
}
