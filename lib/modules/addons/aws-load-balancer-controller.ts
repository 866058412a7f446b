import type { Construct } from "constructs";
import { Addon, replicasFor, WITH_CONTROL_PLANE_ROLE, type AddonProps } from "./addon";

export interface AwsLoadBalancerControllerProps extends AddonProps {
  readonly clusterName: string;
  readonly region: string;
  readonly vpcId: string;
  readonly controlPlaneCount: number;
}

/** Makes load balancers for Services and Ingresses. Pods are on an overlay, so the targets are instances. */
export class AwsLoadBalancerController extends Addon {
  constructor(scope: Construct, id: string, props: AwsLoadBalancerControllerProps) {
    const values = {
      ...WITH_CONTROL_PLANE_ROLE,
      clusterName: props.clusterName,
      region: props.region,
      vpcId: props.vpcId,
      replicaCount: replicasFor(props.controlPlaneCount),
      defaultTargetType: "instance",
      // Otherwise each upgrade makes a new webhook certificate, which running pods do not serve at once.
      keepTLSSecret: true,
      // The webhook fails closed. While the controller cannot start, it would block the Services of the CNI it waits for.
      enableServiceMutatorWebhook: props.wait ?? true,
    };
    super(scope, id, "aws-load-balancer-controller", values, props);
  }
}
