import type { Construct } from "constructs";
import { createHash } from "node:crypto";
import { nodeTemplateTags } from "../../core/aws/groups";
import { mapValues, sortedUnique } from "../../core/collections";
import { POOL_LABEL, type WorkerPool } from "../../core/pools";
import { kubernetesImages } from "../../core/versions";
import { toYaml } from "../../core/yaml";
import { Addon, awaitedAlone, WITH_CONTROL_PLANE_ROLE, type ControllerProps } from "./addon";

type Pools = Readonly<Record<string, WorkerPool>>;

export interface ClusterAutoscalerProps extends ControllerProps {
  readonly kubernetesVersion: string;
  /**
   * The pools that it scales, by name. It waits out their startup taints, and restarts when their nodes change.
   * @default it knows only their groups' tags
   */
  readonly pools?: Pools;
}

/**
 * Labels that differ between EKS pools which are otherwise alike. EKS sets two on each node. The autoscaler makes the last from
 * a group's tag, while it has no node of that group to go by.
 */
const OWN_LABELS = [
  POOL_LABEL,
  "eks.amazonaws.com/sourceLaunchTemplateId",
  "eks.amazonaws.com/sourceLaunchTemplateVersion",
  "nodegroup-name",
];

/** Cilium sets it where a user's values ask for that. */
const CILIUM_TAINT = "node.cilium.io/agent-not-ready";

/** The chart repeats a flag for each key that differs only after an underscore. */
function repeated(flag: string, values: readonly string[]): Record<string, string> {
  return Object.fromEntries(values.map((value, index) => [index > 0 ? `${flag}_${index}` : flag, value]));
}

/** The autoscaler models a pool by the last node that it saw there, until it restarts. */
function hashOf(pools: Pools): string {
  const nodes = mapValues(pools, (pool, name) => [
    pool.instanceTypes,
    pool.availabilityZones ?? [],
    nodeTemplateTags(name, pool),
  ]);
  return `sha256-${createHash("sha256").update(toYaml(nodes)).digest("hex")}`;
}

/** Cluster Autoscaler for a cluster's Auto Scaling groups. It runs on fixed nodes, so every pool may be empty. */
export class ClusterAutoscaler extends Addon {
  constructor(scope: Construct, id: string, props: ClusterAutoscalerProps) {
    const { identity, pools = {} } = props;
    const startupTaints = Object.values(pools).flatMap((pool) => pool.startupTaints ?? []);
    const values = {
      ...(identity
        ? { nodeSelector: identity.nodeSelector, rbac: { serviceAccount: { name: identity.serviceAccount } } }
        : { ...WITH_CONTROL_PLANE_ROLE, ...awaitedAlone(1, "updateStrategy", props.overrides?.values) }),
      fullnameOverride: "cluster-autoscaler",
      cloudProvider: "aws",
      awsRegion: props.region,
      autoDiscovery: { clusterName: props.clusterName },
      image: { tag: kubernetesImages(props.kubernetesVersion).clusterAutoscaler },
      resources: { requests: { cpu: "100m", memory: "300Mi" } },
      podAnnotations: { "cdktf-clusters/pools": hashOf(pools) },
      extraArgs: {
        // Pools that differ only in zone and name grow evenly.
        "balance-similar-node-groups": true,
        ...repeated("balancing-ignore-label", identity ? OWN_LABELS : [POOL_LABEL]),
        ...repeated("startup-taint", sortedUnique([CILIUM_TAINT, ...startupTaints.map(({ key }) => key)])),
        // Otherwise one CoreDNS pod keeps a node running.
        "skip-nodes-with-system-pods": false,
        v: 2,
      },
    };
    super(scope, id, "cluster-autoscaler", values, props);
  }
}
