import type { Construct } from "constructs";
import {
  Addon,
  awaitedAlone,
  replicasFor,
  WITH_CONTROL_PLANE_ROLE,
  type AddonProps,
  type ControllerProps,
} from "./addon";

/** Karpenter's CRDs. They have a chart of their own because Helm never upgrades those in a chart's crds/ folder. */
export class KarpenterCrds extends Addon {
  constructor(scope: Construct, id: string, props: AddonProps = {}) {
    super(scope, id, "karpenter-crd", {}, props);
  }
}

export interface KarpenterProps extends ControllerProps {
  /** The URL of the Kubernetes API. */
  readonly clusterEndpoint: string;
  /** How many nodes it can run on. */
  readonly nodeCount: number;
  /** @default interruptions are not handled */
  readonly interruptionQueueName?: string;
  /**
   * Whether EKS runs the control plane.
   * @default false
   */
  readonly eks?: boolean;
}

/** On the host's network the chart's metrics port, 8080, is the load balancer controller's. */
const HOST_PORTS = { metrics: { port: 8086 }, healthProbe: { port: 8087 } };

/** The Karpenter controller. Install `KarpenterCrds` first. */
export class Karpenter extends Addon {
  constructor(scope: Construct, id: string, props: KarpenterProps) {
    const { identity } = props;
    const { updateStrategy: strategy, ...onControlPlanes } = WITH_CONTROL_PLANE_ROLE;
    const replicas = replicasFor(props.nodeCount);
    const values = {
      ...(identity
        ? { nodeSelector: identity.nodeSelector, serviceAccount: { name: identity.serviceAccount } }
        : { ...onControlPlanes, strategy }),
      // CoreDNS may be waiting for a node that only Karpenter can launch.
      dnsPolicy: "Default",
      replicas,
      ...awaitedAlone(replicas, "strategy", props.overrides?.values),
      settings: {
        clusterName: props.clusterName,
        clusterEndpoint: props.clusterEndpoint,
        eksControlPlane: props.eks ?? false,
        interruptionQueue: props.interruptionQueueName ?? "",
      },
      controller: {
        env: [{ name: "AWS_REGION", value: props.region }],
        resources: { requests: { cpu: "250m", memory: "512Mi" } },
        ...(!identity && HOST_PORTS),
      },
    };
    super(scope, id, "karpenter", values, props);
    this.release.skipCrds = true;
  }
}
