import type { Construct } from "constructs";
import { problem, valueAt, warning, type Problem } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import { KUBESPAN_MTU } from "../talos/kubespan";
import { KUBEPRISM_PORT } from "../talos/ports";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import { ciliumPorts } from "./cilium-ports";
import type { AddonDefinition } from "./definition";
import { awaitedAlone, KEPT_NAMESPACE, replicasFor } from "./pods";

const CHART: Chart = { name: "cilium", repository: "https://helm.cilium.io/", version: "1.19.6" };

export interface CiliumProps extends AddonProps {
  readonly controlPlaneCount: number;
  /** Whether traffic between nodes goes through KubeSpan. @default false */
  readonly kubespan?: boolean;
  /** Whether the per-node pods request resources, so that the scheduler and autoscalers count them. @default false */
  readonly requests?: boolean;
  /** Whether nodes answer ARP for the addresses of LoadBalancer Services. @default false */
  readonly announcesAddresses?: boolean;
}

/**
 * KubeSpan routes packets with netfilter and knows only node addresses, so pod traffic must be encapsulated and pass
 * through the host's network stack. The MTU is set because Cilium would detect the NIC's, not the tunnel's.
 */
const OVER_KUBESPAN = {
  routingMode: "tunnel",
  bpf: { masquerade: false, hostLegacyRouting: true },
  MTU: KUBESPAN_MTU,
};

/** Resource requests for the agent and Envoy, for which the chart sets none. */
const REQUESTS = {
  resources: { requests: { cpu: "100m", memory: "200Mi" } },
  envoy: { resources: { requests: { cpu: "10m", memory: "32Mi" } } },
};

const ANNOUNCEMENTS = {
  l2announcements: { enabled: true },
  // Each Service's lease is renewed every two seconds, so this allows for about a hundred.
  k8sClientRateLimit: { qps: 50, burst: 100 },
  // An agent reads its settings only when it starts.
  rollOutCiliumPods: true,
};

const MAINTENANCE_CAPABILITIES = ["NET_ADMIN", "SYS_ADMIN", "SYS_RESOURCE"];

/** The chart's default capabilities without SYS_MODULE, which Talos grants to no container. */
const AGENT_CAPABILITIES = [
  ...MAINTENANCE_CAPABILITIES,
  ...["CHOWN", "DAC_OVERRIDE", "FOWNER", "IPC_LOCK", "KILL", "NET_RAW", "SETGID", "SETUID"],
];

/** Installs Cilium on Talos as the CNI and as the replacement for kube-proxy. */
export class Cilium extends HelmChart {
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
        // Karpenter would treat Cilium's not-ready taint as permanent and launch another node. Talos does not need the
        // taint, because it has no other CNI that a pod could start with in the meantime.
        setNodeTaints: false,
        // The operator stays off the workers, where it would keep a pool from shrinking.
        nodeSelector: { "node-role.kubernetes.io/control-plane": "" },
      },
      secretsNamespaceAnnotations: KEPT_NAMESPACE,
      ...(props.requests && REQUESTS),
      ...(props.announcesAddresses && ANNOUNCEMENTS),
      ...(props.kubespan && OVER_KUBESPAN),
    };
    super(scope, id, { ...props, chart: CHART, values: [values] });
  }
}

/** Requests matter when an autoscaler sizes nodes, but do not fit beside the autoscaler on a 2 GiB control plane. */
function needsRequests({ hosting, nodes, pools }: ClusterSpec): boolean {
  const isSmall = Object.values(nodes).some(
    (node) => node.role === "control-plane" && node.instanceType?.endsWith(".small"),
  );
  return hosting.inAws && Object.keys(pools).length > 0 && !isSmall;
}

const VALUES = ["addons", CHART.name, "values"];

const valueOf = (cluster: ClusterSpec, key: string): unknown => valueAt(cluster, [...VALUES, ...key.split(".")]);
const isOn = (cluster: ClusterSpec, key: string): boolean => String(valueOf(cluster, key)) === "true";

/** With eBPF masquerading Cilium routes past the host's network stack, so pods cannot reach Talos's resolver there. */
export function bypassesHostDns(cluster: ClusterSpec): boolean {
  return cluster.talos?.cni === "cilium" && isOn(cluster, "bpf.masquerade") && !isOn(cluster, "bpf.hostLegacyRouting");
}

/** Returns whether the stack installs Cilium with KubePrism as its way to the Kubernetes API. */
export function usesKubePrism(cluster: ClusterSpec): boolean {
  const addon = cluster.addons[CHART.name];
  const isRedirected = ["k8sServiceHost", "k8sServiceHostRef", "k8sServicePort", "k8s.apiServerURLs"].some(
    (key) => valueOf(cluster, key) !== undefined,
  );
  return Boolean(addon?.isOn) && addon?.enabled !== false && !isRedirected;
}

function valueProblems(cluster: ClusterSpec): Problem[] {
  const isInAws = cluster.hosting.inAws || Object.keys(cluster.pools).length > 0;
  return [
    ...problem(
      [...VALUES, "bpf", "masquerade"],
      cluster.talos?.kubespan &&
        isOn(cluster, "bpf.masquerade") &&
        "eBPF masquerading bypasses KubeSpan's routes; remove this, or turn enable_kubespan off",
    ),
    ...warning(
      [...VALUES, "routingMode"],
      valueOf(cluster, "routingMode") === "native" &&
        isInAws &&
        valueOf(cluster, "ipam.mode") !== "eni" &&
        "a VPC drops packets from pods' own addresses, so pods on different nodes could not connect; remove this, unless you route them yourself",
    ),
    ...warning(
      [...VALUES, "kubeProxyReplacement"],
      String(valueOf(cluster, "kubeProxyReplacement")) === "false" &&
        "the cluster has no kube-proxy, so Services would not work; remove this, unless a patch turns cluster.proxy back on",
    ),
  ];
}

export const cilium: AddonDefinition = {
  chart: CHART,
  stage: "network",
  runsOn: ({ system }) => system === "talos",
  whyOff: ({ talos }) => talos?.cni !== "cilium" && `cni is "${talos?.cni}"`,
  follows: ["cni"],
  check: valueProblems,
  ports: (cluster) => ciliumPorts(valueAt(cluster, VALUES)),
  install({ scope, cluster, addFoundation }) {
    const { controllerNodeCount: controlPlaneCount, talos } = cluster;
    const settings = {
      controlPlaneCount,
      kubespan: talos?.kubespan,
      requests: needsRequests(cluster),
      announcesAddresses: cluster.workloads.loadBalancerAddresses.length > 0,
    };
    return addFoundation((props) => new Cilium(scope, "cilium", { ...props, ...settings }));
  },
};
