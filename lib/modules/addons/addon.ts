import { Release } from "@cdktf/provider-helm/lib/release";
import { Construct } from "constructs";
import type { AddonOverrides } from "../../core/addons";
import { isMap } from "../../core/collections";
import { CHARTS, type ChartName } from "../../core/versions";
import { toYaml } from "../../core/yaml";
import { literal } from "../../terraform/expressions";
import type { Dependent } from "../../terraform/meta-arguments";

export interface AddonProps extends Dependent {
  /** @default none */
  readonly overrides?: Omit<AddonOverrides, "enabled">;
  /**
   * Whether the deploy waits for the pods. Turn it off when they need something that is installed later.
   * @default true
   */
  readonly wait?: boolean;
}

/** One upstream chart in kube-system, the namespace that Talos exempts from Pod Security. It needs a Helm provider. */
export class Addon extends Construct {
  readonly release: Release;

  protected constructor(
    scope: Construct,
    id: string,
    chart: ChartName,
    values: object,
    props: AddonProps,
    releaseName: string = chart,
  ) {
    super(scope, id);
    const { overrides = {}, wait = true, dependsOn } = props;
    this.release = new Release(this, "Resource", {
      name: releaseName,
      chart,
      namespace: "kube-system",
      repository: literal(overrides.repository ?? CHARTS[chart].repository),
      version: literal(overrides.version ?? CHARTS[chart].version),
      values: literal([values, ...(overrides.values ? [overrides.values] : [])].map(toYaml)),
      wait,
      timeout: 600,
      maxHistory: 10,
      // A release that an interrupted run left behind is taken over instead of refused.
      upgradeInstall: true,
      dependsOn: dependsOn && [...dependsOn],
    });
  }
}

/** The Helm values that say on which nodes a chart's pods run. */
export interface Placement {
  readonly nodeSelector: Readonly<Record<string, string>>;
  readonly tolerations?: readonly object[];
}

/** Annotations for a Namespace. None can finish deleting while any aggregated API is down, and a destroy would wait for it. */
export const KEPT_NAMESPACE = { "helm.sh/resource-policy": "keep" };

/** The security contexts that the restricted Pod Security level asks for. */
export const RESTRICTED_POD = { runAsNonRoot: true, runAsUser: 65535, seccompProfile: { type: "RuntimeDefault" } };
export const RESTRICTED_CONTAINER = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ["ALL"] },
};

const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

export const ON_CONTROL_PLANES: Placement = {
  nodeSelector: { [CONTROL_PLANE]: "" },
  tolerations: [{ key: CONTROL_PLANE, operator: "Exists", effect: "NoSchedule" }],
};

/**
 * Runs a controller with the control planes' instance role. At a hop limit of 1 only the host's network reaches the
 * metadata service. There a second pod cannot bind the first one's ports, so an update stops one before it starts another.
 */
export const WITH_CONTROL_PLANE_ROLE = {
  hostNetwork: true,
  dnsPolicy: "Default",
  ...ON_CONTROL_PLANES,
  updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
} as const;

/** Where a controller runs on a cluster whose pods get their AWS rights through their service account. */
export interface OwnIdentity {
  /** The service account in kube-system that holds the rights. */
  readonly serviceAccount: string;
  /** Selects nodes that no autoscaler takes away. */
  readonly nodeSelector: Readonly<Record<string, string>>;
}

export interface ControllerProps extends AddonProps {
  readonly clusterName: string;
  readonly region: string;
  /** @default the controller runs on the control planes, with their instance role */
  readonly identity?: OwnIdentity;
}

/**
 * The values that make Helm wait for a Deployment's only pod. It takes a rolling update's `maxUnavailable` as the number of
 * pods that need not start. `key` is the chart's for the strategy, and a strategy in `theirs`, the user's values, stays.
 */
export function awaitedAlone(replicas: number, key: string, theirs: unknown): object {
  return replicas > 1 || (isMap(theirs) && key in theirs) ? {} : { [key]: { type: "Recreate", rollingUpdate: null } };
}

/** A standby where there is a second node for it. */
export function replicasFor(nodes: number): number {
  return Math.min(2, nodes);
}
