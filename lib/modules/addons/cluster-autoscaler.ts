import type { Construct } from "constructs";
import { createHash } from "node:crypto";
import { mapValues, sortedUnique } from "../../core/collections";
import { kubernetesImages } from "../../core/versions";
import { toYaml } from "../../core/yaml";
import { checkProps } from "../../terraform/props";
import { clusterAutoscalerStatements } from "../aws/policies/cluster-autoscaler";
import type { PolicyScope, Statement } from "../aws/policies/document";
import { nodeTemplateTags } from "../aws/rules/groups";
import { partitionOf } from "../aws/rules/regions";
import { POOL_LABEL, type WorkerPool } from "../pools/pool";
import { NO_METADATA, type AwsKeySecret } from "./aws-key";
import { HelmChart, type Chart } from "./chart";
import { metricsPort, type AddonDefinition } from "./definition";
import { awaitedAlone, WITH_CONTROL_PLANE_ROLE, type ControllerProps } from "./pods";

const CHART: Chart = {
  name: "cluster-autoscaler",
  repository: "https://kubernetes.github.io/autoscaler",
  version: "9.59.0",
};

type Pools = Readonly<Record<string, WorkerPool>>;

export interface ClusterAutoscalerProps extends ControllerProps {
  readonly kubernetesVersion: string;
  /**
   * The pools to scale, by name. The autoscaler waits for their startup taints to be removed, and restarts when their
   * node settings change.
   * @default it knows only their groups' tags
   */
  readonly pools?: Readonly<Record<string, WorkerPool>>;
  /**
   * The access key for control planes outside AWS. The autoscaler ignores their Nodes, which have no provider ID, but
   * counts their free capacity when it shrinks a pool.
   * @default none
   */
  readonly key?: AwsKeySecret;
}

/**
 * Labels that differ between otherwise similar EKS pools. EKS sets the two launch template labels on each node. The
 * autoscaler derives `nodegroup-name` from a group's tag while the group has no node to use as a template.
 */
const OWN_LABELS = [
  POOL_LABEL,
  "eks.amazonaws.com/sourceLaunchTemplateId",
  "eks.amazonaws.com/sourceLaunchTemplateVersion",
  "nodegroup-name",
];

/** The startup taint that Cilium sets if the user's values enable it. */
export const CILIUM_TAINT = "node.cilium.io/agent-not-ready";

/** Returns `extraArgs` that repeat a flag. The chart ignores the part of a key after an underscore. */
function repeated(flag: string, values: readonly string[]): Record<string, string> {
  return Object.fromEntries(values.map((value, index) => [index > 0 ? `${flag}_${index}` : flag, value]));
}

/** Hashes the pools' settings, because the autoscaler models a pool on its last seen node until it restarts. */
function hashOf(pools: Pools): string {
  const nodes = mapValues(pools, (pool, name) => [
    pool.instanceTypes,
    pool.availabilityZones ?? [],
    nodeTemplateTags(name, pool),
  ]);
  return `sha256-${createHash("sha256").update(toYaml(nodes)).digest("hex")}`;
}

/** Cluster Autoscaler for a cluster's Auto Scaling groups. It runs on fixed nodes, so every pool may be empty. */
export class ClusterAutoscaler extends HelmChart {
  constructor(scope: Construct, id: string, props: ClusterAutoscalerProps) {
    checkProps({ scope, id }, props, [], ["kubernetesVersion"]);
    const { identity, key, pools = {}, dependsOn = [] } = props;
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
        ...repeated("startup-taint", sortedUnique([CILIUM_TAINT, ...startupTaints.map((taint) => taint.key)])),
        // With the default setting, a single CoreDNS pod would keep a node from being removed.
        "skip-nodes-with-system-pods": false,
        v: 2,
      },
    };
    const withKey = key && {
      values: [
        values,
        {
          envFromSecret: key.secretName,
          extraEnv: { [NO_METADATA.name]: NO_METADATA.value },
          podAnnotations: key.podAnnotations,
        },
      ],
      dependsOn: [...dependsOn, key.release],
    };
    super(scope, id, { ...props, chart: CHART, values: [values], ...withKey });
  }
}

function readNodeGroups({ clusterName, region }: PolicyScope): Statement {
  const Resource = `arn:${partitionOf(region)}:eks:${region}:*:nodegroup/${clusterName}/*`;
  return { Sid: "ReadNodeGroups", Action: ["eks:DescribeNodegroup"], Resource };
}

export const clusterAutoscaler: AddonDefinition = {
  chart: CHART,
  stage: "controllers",
  whyOff({ autoscaler, groups, hosting }) {
    if (autoscaler === "karpenter") return 'autoscaler is "karpenter"';
    // On EKS the autoscaler is always needed, because it also scales the system nodes.
    return (
      hosting.system !== "eks" &&
      Object.values(groups).every((pool) => pool.minSize === pool.maxSize) &&
      "no pool can grow"
    );
  },
  follows: ["autoscaler", "worker_pools"],
  permissions: {
    name: "cluster-autoscaler",
    id: "autoscaler",
    statements: (scope, { system }) => [
      ...clusterAutoscalerStatements(scope),
      ...(system === "eks" ? [readNodeGroups(scope)] : []),
    ],
  },
  ports: [metricsPort("cluster-autoscaler", 8085)],
  install: ({ scope, cluster, aws, add }) =>
    add(
      (props) => new ClusterAutoscaler(scope, "autoscaler", { ...props, ...aws.controller, pools: cluster.groups }),
      aws.groups,
    ),
};
