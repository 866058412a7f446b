import { list, number, oneOf, text, type VariablesOf } from "../../config/types";
import { NODE_ROLES } from "../../core/nodes";
import type { Hosting } from "../../spec/cluster";
import { addonVariables } from "../addons/variables";
import { burstVariables } from "../bursting/variables";
import { commonVariables } from "../cluster/variables";
import { talosNodeSettings, talosVariables } from "../talos/variables";
import { onPremisesWorkloadVariables } from "../workloads/variables";

export const ON_PREMISES: Hosting = { system: "talos", inAws: false };

/** The variables that Proxmox and bare metal share. Addresses are validated later, with the rest of the network. */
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
  ...onPremisesWorkloadVariables,
  ...burstVariables,
  ...addonVariables(ON_PREMISES),
};

export const onPremisesNodeSettings = {
  role: oneOf(NODE_ROLES).describe("The node's role."),
  address: text().describe("The node's static address with its prefix length, as in `192.168.30.31/24`."),
  ...talosNodeSettings,
};

export type OnPremisesVariables = VariablesOf<typeof onPremisesVariables>;
