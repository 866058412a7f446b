import { Token } from "cdktf";
import { Construct } from "constructs";
import { filterValues, mapValues } from "../../core/collections";
import type { Taint } from "../../core/kubernetes";
import { dnsLabelRule, shorten } from "../../core/names";
import { eachEntry, problem, under } from "../../core/problems";
import { IMAGES } from "../../core/versions";
import type { Hosting, PoolSpec } from "../../spec/cluster";
import { hcl } from "../../terraform/expressions";
import { condition, type Condition } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { allocatableOf } from "../aws/allocatable";
import { InstanceTypeFacts } from "../aws/launch-checks";
import { POOL_LABEL } from "../pools/pool";
import {
  HEADROOM_NAMESPACE,
  PLACEHOLDER_PRIORITY,
  placeholderRate,
  placeholdersPerNode,
  thresholdProblems,
  type Thresholds,
} from "../pools/thresholds";
import { podLimit } from "../pools/pool";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";
import { KubernetesObjects, type KubernetesObject } from "./objects";
import { KEPT_NAMESPACE, RESTRICTED_CONTAINER, RESTRICTED_POD, type Placement } from "./pods";

const CHART: Chart = {
  name: "cluster-proportional-autoscaler",
  repository: "https://kubernetes-sigs.github.io/cluster-proportional-autoscaler",
  version: "1.1.0",
};

export interface HeadroomPool {
  readonly thresholds: Thresholds;
  /** The allocatable resources of one node in the pool. Each value may be a token. */
  readonly allocatable: Readonly<Record<"cpuMillicores" | "memoryMiB" | "pods", number | string>>;
  /** @default none */
  readonly taints?: readonly Taint[];
  /** The conditions that must hold for `allocatable` to be correct. @default nothing */
  readonly preconditions?: readonly Condition[];
}

export interface HeadroomProps extends AddonProps {
  /** The pools, keyed by the value of their nodes' pool label. */
  readonly pools: Readonly<Record<string, HeadroomPool>>;
  /** The placement of the controllers that count each pool's nodes. They must run outside the pools. */
  readonly placement: Placement;
}

const PRIORITY_CLASS = "headroom";

/** The number of pods that DaemonSets are assumed to run on each node. */
const DAEMON_PODS = 6;

const SHARED_OBJECTS: Readonly<Record<string, KubernetesObject>> = {
  namespace: {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: {
      name: HEADROOM_NAMESPACE,
      labels: { "pod-security.kubernetes.io/enforce": "restricted" },
      annotations: KEPT_NAMESPACE,
    },
  },
  priority: {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: PRIORITY_CLASS },
    value: PLACEHOLDER_PRIORITY,
    preemptionPolicy: "Never",
    description: "Placeholders that hold spare room in a pool, and give way to any other pod",
  },
};

function placeholders(name: string, { thresholds, allocatable, taints = [] }: HeadroomPool): KubernetesObject {
  const share = (percent: number | undefined, whole: number | string, unit: string): string | undefined =>
    percent === undefined
      ? undefined
      : `${hcl`floor(${whole} * ${100 - percent} / ${100 * placeholdersPerNode(thresholds)})`}${unit}`;
  const requests = {
    memory: share(thresholds.memoryPercent, allocatable.memoryMiB, "Mi"),
    cpu: share(thresholds.cpuPercent, allocatable.cpuMillicores, "m"),
  };
  const labels = { "app.kubernetes.io/name": "headroom", [POOL_LABEL]: name };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: HEADROOM_NAMESPACE },
    // The spec omits `replicas`, so that a deploy does not reset the count that the scaler has set.
    spec: {
      selector: { matchLabels: labels },
      // The extra pods of a rolling update would make the autoscaler launch nodes.
      strategy: { type: "Recreate" },
      template: {
        metadata: { labels },
        spec: {
          priorityClassName: PRIORITY_CLASS,
          terminationGracePeriodSeconds: 0,
          nodeSelector: { [POOL_LABEL]: name },
          tolerations: taints.map(({ key, effect }) => ({ key, operator: "Exists", effect })),
          automountServiceAccountToken: false,
          securityContext: RESTRICTED_POD,
          containers: [
            { name: "pause", image: IMAGES.pause, resources: { requests }, securityContext: RESTRICTED_CONTAINER },
          ],
        },
      },
    },
  };
}

/** Scales a pool's placeholder pods in proportion to its node count. */
class PlaceholderScaler extends HelmChart {
  constructor(scope: Construct, id: string, pool: string, perNode: number, props: HeadroomProps) {
    const releaseName = shorten(`headroom-scaler-${pool}`, 53);
    const values = {
      ...props.placement,
      fullnameOverride: releaseName,
      image: { tag: IMAGES.proportionalAutoscalerTag },
      // The ratio is slightly above the exact fraction, because the controller rounds the replica count up.
      config: { linear: { nodesPerReplica: (Math.floor(1e9 / perNode) + 1) / 1e9 } },
      options: { namespace: HEADROOM_NAMESPACE, target: `deployment/${pool}`, nodeLabels: { [POOL_LABEL]: pool } },
      resources: { requests: { cpu: "10m", memory: "24Mi" } },
      podSecurityContext: RESTRICTED_POD,
      securityContext: RESTRICTED_CONTAINER,
    };
    super(scope, id, { ...props, chart: CHART, values: [values], releaseName });
  }
}

/**
 * Makes pools grow before pods have to wait. Low-priority placeholder pods reserve each node's spare capacity. A real
 * pod preempts one at once, and the autoscaler adds a node for that placeholder. The stack needs a Helm provider.
 */
export class Headroom extends Construct {
  /** The namespace and the PriorityClass that all pools share. */
  readonly shared: KubernetesObjects;
  readonly pools: Readonly<Record<string, { readonly placeholders: KubernetesObjects; readonly scaler: HelmChart }>>;

  constructor(scope: Construct, id: string, props: HeadroomProps) {
    super(scope, id);
    checkProps(
      this,
      props,
      eachEntry(["pools"], props.pools, ({ thresholds }, name) => [
        ...problem([], dnsLabelRule(name)),
        ...under(["thresholds"], thresholdProblems(thresholds)),
      ]),
      ["pools.*.thresholds", "pools.*.taints"],
    );
    this.shared = new KubernetesObjects(this, "Resource", {
      name: "headroom",
      objects: SHARED_OBJECTS,
      dependsOn: props.dependsOn,
    });
    this.pools = mapValues(props.pools, (pool, name) => {
      const poolScope = new Construct(this, `pool_${name}`);
      const perNode = placeholdersPerNode(pool.thresholds);
      const slotsNeeded = Math.ceil(perNode * 1.5) + DAEMON_PODS;
      const enoughSlots = condition(
        hcl`${pool.allocatable.pods} >= ${slotsNeeded}`,
        `Pool ${name}: a node runs ${pool.allocatable.pods} pods at most, and this threshold needs ${slotsNeeded}, or the pool would grow without end. Raise the threshold, or use a larger type.`,
      );
      const objects = new KubernetesObjects(poolScope, "Resource", {
        name: `headroom-pool-${name}`,
        objects: { placeholders: placeholders(name, pool) },
        // The deploy does not wait, because placeholders are expected to stay pending in a pool at its maximum size.
        wait: false,
        preconditions: [
          ...(pool.preconditions ?? []),
          ...(Token.isUnresolved(pool.allocatable.pods) ? [enoughSlots] : []),
        ],
        dependsOn: [this.shared.release],
      });
      const scaler = new PlaceholderScaler(poolScope, "scaler", name, placeholderRate(pool.thresholds), {
        ...props,
        dependsOn: [objects.release],
      });
      return { placeholders: objects, scaler };
    });
  }
}

function sizedFromEc2(scope: Construct, name: string, pool: PoolSpec, { system }: Hosting): HeadroomPool {
  const { instanceTypes = [], scaleUpAt: thresholds = {}, taints } = pool;
  const facts = new InstanceTypeFacts(scope, `headroom_pool_${name}_types`, instanceTypes);
  const oneSize = facts.oneSize(
    instanceTypes,
    () => `Pool ${name}: its types differ in vCPUs or memory, and scale_up_at needs nodes of one size.`,
  );
  return {
    thresholds,
    taints,
    allocatable: allocatableOf(facts, instanceTypes, system, podLimit(pool)),
    preconditions: [oneSize],
  };
}

export const headroom: AddonDefinition = {
  chart: CHART,
  stage: "workloads",
  whyOff: ({ pools }) => !Object.values(pools).some(({ scaleUpAt }) => scaleUpAt) && "no pool has scale_up_at",
  follows: ["worker_pools"],
  check: ({ addons: { [CHART.name]: scaler } }) =>
    problem(
      ["addons", CHART.name, "enabled"],
      scaler?.isOn && scaler.enabled === false && "scale_up_at cannot work without it; remove one of the two",
    ),
  /** Installs separate releases for each pool. No later add-on waits for them. */
  install({ scope, cluster, sequence, placement }) {
    const watched = filterValues(cluster.pools, ({ scaleUpAt }) => Boolean(scaleUpAt));
    const pools = mapValues(watched, (pool, name) => sizedFromEc2(scope, name, pool, cluster.hosting));
    new Headroom(scope, "headroom", { ...sequence.propsFor(CHART.name), pools, placement });
    return undefined;
  },
};
