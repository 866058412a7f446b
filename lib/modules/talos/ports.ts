import type { Cni } from "../../core/kubernetes";
import { tcp, type Port } from "../../core/ports";

export const TALOS_API_PORT = 50000;

/** Workers get their certificates from trustd on the control planes. */
export const TRUSTD_PORT = 50001;

/** The port on which a load balancer listens for the workers' Talos API, since 50000 and 50001 are taken. */
export const WORKER_TALOS_API_PORT = 50002;

/** The port of KubePrism, each node's localhost load balancer for the Kubernetes API. It works without a CNI. */
export const KUBEPRISM_PORT = 7445;

/** The ports through which the nodes of each CNI talk to each other. */
export const CNI_PORTS: Readonly<Record<Exclude<Cni, "none">, readonly Port[]>> = {
  cilium: [
    { id: "cilium-vxlan", label: "Cilium VXLAN", protocol: "udp", port: 8472 },
    tcp("cilium-health", "Cilium health checks", 4240),
    tcp("hubble", "Hubble", 4244),
    // The agent, the operator, Envoy and Hubble each have one metrics port.
    { ...tcp("cilium-metrics", "Cilium metrics", 9962), lastPort: 9965 },
  ],
  flannel: [{ id: "flannel-vxlan", label: "Flannel VXLAN", protocol: "udp", port: 4789 }],
};
