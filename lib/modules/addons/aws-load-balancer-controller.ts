import type { Construct } from "constructs";
import { problem } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import { loadBalancerControllerStatements } from "../aws/policies/load-balancer-controller";
import { awsCloudController } from "./aws-cloud-controller";
import { HelmChart, type Chart } from "./chart";
import { metricsPort, type AddonDefinition } from "./definition";
import { awaitedAlone, replicasFor, WITH_CONTROL_PLANE_ROLE, type ControllerProps } from "./pods";

const CHART: Chart = {
  name: "aws-load-balancer-controller",
  repository: "https://aws.github.io/eks-charts",
  version: "3.5.0",
};

export interface AwsLoadBalancerControllerProps extends ControllerProps {
  readonly vpcId: string;
  /** The number of nodes that the controller can run on. */
  readonly nodeCount: number;
  /**
   * The default target type. `ip` sends traffic straight to pods, which must then have VPC addresses.
   * @default instance
   */
  readonly targetType?: "instance" | "ip";
}

/** The AWS Load Balancer Controller, which creates load balancers for Services and Ingresses. */
export class AwsLoadBalancerController extends HelmChart {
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
      // Without this setting, each upgrade creates a webhook certificate that running pods do not serve at once.
      keepTLSSecret: true,
      // The webhook fails closed, so it would block the CNI's Services while the controller waits for that CNI.
      enableServiceMutatorWebhook: props.wait ?? true,
    };
    super(scope, id, { ...props, chart: CHART, values: [values] });
  }
}

const lacksCloudController = ({ addons }: ClusterSpec): boolean =>
  addons[awsCloudController.chart.name]?.isOn === false;

export const awsLoadBalancerController: AddonDefinition = {
  chart: CHART,
  stage: "controllers",
  runsOn: ({ inAws }) => inAws,
  enabledBy: "enable_lb_controller",
  whyOff: (cluster, requested) => !requested && lacksCloudController(cluster) && "enable_lb_controller is off",
  follows: ["enable_ccm"],
  check: (cluster) =>
    problem(
      ["addons", CHART.name, "requested"],
      cluster.addons[CHART.name]?.isOn &&
        lacksCloudController(cluster) &&
        "it finds nodes by the ids that the cloud controller sets; turn this off, or enable_ccm on",
    ),
  permissions: { name: "load-balancer-controller", id: "lb_controller", statements: loadBalancerControllerStatements },
  ports: [metricsPort("load-balancer-controller", 8080)],
  install({ scope, cluster, aws: { controller, vpcId }, add }) {
    // Only EKS gives pods VPC addresses.
    const targetType = cluster.hosting.system === "eks" ? "ip" : "instance";
    const settings = { ...controller, vpcId, targetType, nodeCount: cluster.controllerNodeCount } as const;
    return add((props) => new AwsLoadBalancerController(scope, "lb_controller", { ...props, ...settings }));
  },
};
