import type { ConfigPatch } from "./config-patch";

/** The UDP port of KubeSpan, Talos's WireGuard mesh. It must be open at one end of each pair of nodes. */
export const KUBESPAN_PORT = 51820;

/** Talos's default MTU for the tunnel, which fits a network with an MTU of 1500. */
export const KUBESPAN_MTU = 1420;

/** The patch that turns KubeSpan on for every node. Peers find each other through Talos's discovery service. */
export const KUBESPAN_PATCH: ConfigPatch = {
  machine: { network: { kubespan: { enabled: true } } },
  cluster: { discovery: { enabled: true } },
};
