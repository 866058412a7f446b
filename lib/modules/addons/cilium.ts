import type { Construct } from "constructs";
import { KUBESPAN_MTU } from "../../core/talos/kubespan";
import { KUBEPRISM_PORT } from "../../core/talos/ports";
import { Addon, awaitedAlone, KEPT_NAMESPACE, replicasFor, type AddonProps } from "./addon";

export interface CiliumProps extends AddonProps {
  readonly controlPlaneCount: number;
  /**
   * Whether traffic between nodes goes through KubeSpan.
   * @default false
   */
  readonly kubespan?: boolean;
  /**
   * Whether the pods on every node request resources, so that the scheduler and the autoscalers count them.
   * @default false
   */
  readonly requests?: boolean;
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

/** The chart sets none. */
const REQUESTS = {
  resources: { requests: { cpu: "100m", memory: "200Mi" } },
  envoy: { resources: { requests: { cpu: "10m", memory: "32Mi" } } },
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
    const replicas = replicasFor(props.controlPlaneCount);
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
        replicas,
        ...awaitedAlone(replicas, "updateStrategy", props.overrides?.values?.operator),
        // Karpenter would take this taint for a lasting one, and launch another node. On Talos there is no other CNI
        // that a pod could start with in the meantime.
        setNodeTaints: false,
        // Off the workers, where it would keep a pool from shrinking.
        nodeSelector: { "node-role.kubernetes.io/control-plane": "" },
      },
      secretsNamespaceAnnotations: KEPT_NAMESPACE,
      ...(props.requests && REQUESTS),
      ...(props.kubespan && OVER_KUBESPAN),
    };
    super(scope, id, "cilium", values, props);
  }
}
