import type { Construct } from "constructs";
import { Addon, awaitedAlone, replicasFor, WITH_CONTROL_PLANE_ROLE, type ControllerProps } from "./addon";

export interface AwsLoadBalancerControllerProps extends ControllerProps {
  readonly vpcId: string;
  /** How many nodes it can run on. */
  readonly nodeCount: number;
  /**
   * `ip` sends traffic straight to pods, which must then have addresses of the VPC.
   * @default instance
   */
  readonly targetType?: "instance" | "ip";
}

/** Makes load balancers for Services and Ingresses. */
export class AwsLoadBalancerController extends Addon {
  constructor(scope: Construct, id: string, props: AwsLoadBalancerControllerProps) {
    const { identity } = props;
    const replicaCount = replicasFor(props.nodeCount);
    const values = {
      ...(identity
        ? { nodeSelector: identity.nodeSelector, serviceAccount: { name: identity.serviceAccount } }
        : { ...WITH_CONTROL_PLANE_ROLE, ...awaitedAlone(replicaCount, "updateStrategy", props.overrides?.values) }),
      clusterName: props.clusterName,
      region: props.region,
      vpcId: props.vpcId,
      replicaCount,
      defaultTargetType: props.targetType ?? "instance",
      // Otherwise each upgrade makes a new webhook certificate, which running pods do not serve at once.
      keepTLSSecret: true,
      // The webhook fails closed. While the controller cannot start, it would block the Services of the CNI it waits for.
      enableServiceMutatorWebhook: props.wait ?? true,
    };
    super(scope, id, "aws-load-balancer-controller", values, props);
  }
}
