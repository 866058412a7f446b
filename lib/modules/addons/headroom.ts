import { Token } from "cdktf";
import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import {
  HEADROOM_NAMESPACE,
  PLACEHOLDER_PRIORITY,
  placeholderRate,
  placeholdersPerNode,
  thresholdProblems,
  type Thresholds,
} from "../../core/headroom";
import type { Taint } from "../../core/kubernetes";
import { dnsLabelRule, shorten } from "../../core/names";
import { POOL_LABEL } from "../../core/pools";
import { problem, under } from "../../core/problems";
import { IMAGES } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { condition, type Condition } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { Addon, KEPT_NAMESPACE, RESTRICTED_CONTAINER, RESTRICTED_POD, type AddonProps, type Placement } from "./addon";
import { KubernetesObjects, type KubernetesObject } from "./objects";

export interface HeadroomPool {
  readonly thresholds: Thresholds;
  /** What pods may request on one of the pool's nodes. Each may be a token. */
  readonly allocatable: Readonly<Record<"cpuMillicores" | "memoryMiB" | "pods", number | string>>;
  /** @default none */
  readonly taints?: readonly Taint[];
  /**
   * What must hold for `allocatable` to be right.
   * @default nothing
   */
  readonly preconditions?: readonly Condition[];
}

export interface HeadroomProps extends AddonProps {
  /** By the name in their nodes' pool label. */
  readonly pools: Readonly<Record<string, HeadroomPool>>;
  /** Where the controllers that count each pool's nodes run. It must be outside the pools. */
  readonly placement: Placement;
}

const PRIORITY_CLASS = "headroom";

/** Pod slots that a node's DaemonSets are taken to fill. */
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
    // No count of replicas, so that a deploy leaves the controller's alone.
    spec: {
      selector: { matchLabels: labels },
      // A rolling update's extra pods would start nodes.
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

/** Keeps a pool's placeholders in proportion to its nodes. */
class PlaceholderScaler extends Addon {
  constructor(scope: Construct, id: string, pool: string, perNode: number, props: HeadroomProps) {
    const releaseName = shorten(`headroom-scaler-${pool}`, 53);
    const values = {
      ...props.placement,
      fullnameOverride: releaseName,
      image: { tag: IMAGES.proportionalAutoscalerTag },
      // Just above the exact fraction, since the controller rounds its quotient up.
      config: { linear: { nodesPerReplica: (Math.floor(1e9 / perNode) + 1) / 1e9 } },
      options: { namespace: HEADROOM_NAMESPACE, target: `deployment/${pool}`, nodeLabels: { [POOL_LABEL]: pool } },
      resources: { requests: { cpu: "10m", memory: "24Mi" } },
      podSecurityContext: RESTRICTED_POD,
      securityContext: RESTRICTED_CONTAINER,
    };
    super(scope, id, "cluster-proportional-autoscaler", values, props, releaseName);
  }
}

/**
 * Makes pools grow before pods have to wait. Placeholder pods of low priority hold each node's spare share. A real pod
 * pushes one out at once, and the autoscaler adds a node for the placeholder instead. It needs a Helm provider.
 */
export class Headroom extends Construct {
  /** The namespace and the priority class. */
  readonly shared: KubernetesObjects;
  readonly pools: Readonly<Record<string, { readonly placeholders: KubernetesObjects; readonly scaler: Addon }>>;

  constructor(scope: Construct, id: string, props: HeadroomProps) {
    super(scope, id);
    checkProps(
      this,
      props,
      Object.entries(props.pools).flatMap(([name, { thresholds }]) =>
        under(
          ["pools", name],
          [...problem([], dnsLabelRule(name)), ...under(["thresholds"], thresholdProblems(thresholds))],
        ),
      ),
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
        // At the pool's maximum, placeholders rightly stay pending.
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
