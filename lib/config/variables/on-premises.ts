import { hostOf } from "../../core/cidr";
import { subnetOf, type Lan, type LanNode } from "../../core/lan";
import { namesWithRole, NODE_ROLES, noControlPlaneRule, quorumAdvice, type Nodes } from "../../core/nodes";
import { problem, warning, type Problem } from "../../core/problems";
import { dataVolumeName } from "../../core/protection";
import type { Check } from "../parse";
import type { VariablesOf } from "../platform";
import { list, number, oneOf, text } from "../types";
import { burstVariables } from "./burst";
import { burstChecks, mostPoolNodes, siteRangeProblems } from "./burst-checks";
import { commonChecks, commonVariables, releaseProblems, unusedAddonProblems } from "./common";
import { podRangeSizeProblems, talosChecks, talosVariables } from "./talos";

/** What Proxmox and bare metal share. Values are judged in core, with the rest of the network, so one run reports all. */

export const onPremisesVariables = {
  ...commonVariables,
  ...talosVariables,
  gateway: text().describe("The router of the nodes' subnet."),
  dns_servers: list(text()).optional().describe("The nodes' DNS servers. Defaults to the gateway."),
  vip: text()
    .optional()
    .describe(
      "A free address on the nodes' subnet for the Kubernetes API. Needed unless there is one control plane, or `cluster_endpoint_host` leads to a load balancer of your own.",
    ),
  vlan_id: number().optional().describe("The VLAN tag of the nodes' subnet. Defaults to none."),
  ...burstVariables,
};

export const onPremisesNodeSettings = {
  role: oneOf(NODE_ROLES).describe("The node's role."),
  address: text().describe("The node's static address with its prefix length, as in `192.168.30.31/24`."),
};

export type OnPremisesVariables = VariablesOf<typeof onPremisesVariables> & { readonly nodes: Nodes<LanNode> };

export function lanOf(v: OnPremisesVariables): Lan {
  return { gateway: v.gateway, dnsServers: v.dns_servers, vip: v.vip, vlanId: v.vlan_id };
}

/** The host at which everyone reaches the Kubernetes API. */
export function endpointHostOf(v: OnPremisesVariables): string {
  const [first = ""] = namesWithRole(v.nodes, "control-plane");
  return v.cluster_endpoint_host ?? v.vip ?? hostOf(v.nodes[first]?.address ?? "");
}

/** Renames problems found in props, at every depth. `names` has those that are not simply the prop in snake case. */
export function asNestedVariables(problems: readonly Problem[], names: Record<string, string> = {}): Problem[] {
  const rename = (prop: string): string =>
    names[prop] ?? prop.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return problems.map(({ path, ...found }) => ({
    ...found,
    path: path.map((key, index) =>
      typeof key === "number" || (index === 1 && path[0] === "nodes") ? key : rename(key),
    ),
  }));
}

/** Checks `remove_nodes` and `rebuild_nodes`. */
export function releaseProblemsOf(v: OnPremisesVariables, nodesWithData: readonly string[]): Problem[] {
  return releaseProblems(v, [...Object.keys(v.nodes), ...nodesWithData.map(dataVolumeName)]);
}

const controlPlaneCount = (v: OnPremisesVariables): number => namesWithRole(v.nodes, "control-plane").length;

export const onPremisesChecks: Check<OnPremisesVariables>[] = [
  ...commonChecks,
  ...talosChecks,
  (v) => problem(["nodes"], noControlPlaneRule(v.nodes)),
  (v) => warning(["nodes"], quorumAdvice(controlPlaneCount(v))),
  (v) => {
    if (v.vip !== undefined || v.cluster_endpoint_host) return [];
    return controlPlaneCount(v) > 1
      ? problem(["vip"], "missing; the control planes need one API address, so set a free one on their subnet")
      : warning(
          ["vip"],
          "without one the API is tied to this control plane for good; set a free address on its subnet",
        );
  },
  (v) => {
    const subnet = subnetOf(v.nodes);
    return subnet ? siteRangeProblems(v, subnet.cidr, "the nodes' subnet") : [];
  },
  (v) => podRangeSizeProblems(v, Object.keys(v.nodes).length + mostPoolNodes(v)),
  (v) => unusedAddonProblems(v.addons, { cilium: v.cni !== "cilium" && `cni is "${v.cni}"` }),
  ...burstChecks,
];
