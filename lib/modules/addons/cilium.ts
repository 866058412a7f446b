import type { Construct } from "constructs";
import { KUBESPAN_MTU } from "../../core/talos/kubespan";
import { KUBEPRISM_PORT } from "../../core/talos/ports";
import { Addon, replicasFor, type AddonProps } from "./addon";

export interface CiliumProps extends AddonProps {
  readonly controlPlaneCount: number;
  /**
   * Whether traffic between nodes goes through KubeSpan.
   * @default false
   */
  readonly kubespan?: boolean;
}

/**
 * KubeSpan steers packets with netfilter and knows only the nodes' addresses, so pod traffic must be encapsulated and
 * pass the host's stack. Cilium would take its MTU from the network card, not from the tunnel.
 */
const OVER_KUBESPAN = {
  routingMode: "tunnel",
  bpf: { masquerade: false, hostLegacyRouting: true },
  MTU: KUBESPAN_MTU,
};

const MAINTENANCE_CAPABILITIES = ["NET_ADMIN", "SYS_ADMIN", "SYS_RESOURCE"];

/** The chart's list without SYS_MODULE, which Talos grants to no container. */
const AGENT_CAPABILITIES = [
  ...MAINTENANCE_CAPABILITIES,
  ...["CHOWN", "DAC_OVERRIDE", "FOWNER", "IPC_LOCK", "KILL", "NET_RAW", "SETGID", "SETUID"],
];

/** Cilium on Talos, as the CNI and in place of kube-proxy. */
export class Cilium extends Addon {
  constructor(scope: Construct, id: string, props: CiliumProps) {
    const values = {
      ipam: { mode: "kubernetes" },
      kubeProxyReplacement: "true",
      k8sServiceHost: "localhost",
      k8sServicePort: KUBEPRISM_PORT,
      cgroup: { autoMount: { enabled: false }, hostRoot: "/sys/fs/cgroup" },
      securityContext: {
        capabilities: { ciliumAgent: AGENT_CAPABILITIES, cleanCiliumState: MAINTENANCE_CAPABILITIES },
      },
      operator: {
        replicas: replicasFor(props.controlPlaneCount),
        // Off the workers, where it would keep a pool from shrinking.
        nodeSelector: { "node-role.kubernetes.io/control-plane": "" },
      },
      ...(props.kubespan && OVER_KUBESPAN),
    };
    super(scope, id, "cilium", values, props);
  }
}
