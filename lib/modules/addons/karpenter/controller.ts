import type { Construct } from "constructs";
import { problem, under, warning, type Problem } from "../../../core/problems";
import type { ClusterSpec } from "../../../spec/cluster";
import { TerraformData } from "../../../terraform/providers/terraform-data";
import { karpenterStatements } from "../../aws/policies/karpenter";
import { karpenterTagProblems } from "../../aws/rules/karpenter";
import { InterruptionQueue } from "../../aws/sqs";
import { HelmChart, type AddonProps, type Chart } from "../chart";
import { metricsPort, type AddonDefinition } from "../definition";
import { awaitedAlone, replicasFor, WITH_CONTROL_PLANE_ROLE, type ControllerProps } from "../pods";

const CHART: Chart = { name: "karpenter", repository: "oci://public.ecr.aws/karpenter", version: "1.14.1" };
const CRD_CHART: Chart = { ...CHART, name: "karpenter-crd" };

/** Karpenter's CRDs. They have their own chart because Helm never upgrades the CRDs in a chart's crds/ folder. */
export class KarpenterCrds extends HelmChart {
  constructor(scope: Construct, id: string, props: AddonProps = {}) {
    super(scope, id, { ...props, chart: CRD_CHART, values: [{}] });
  }
}

export interface KarpenterProps extends ControllerProps {
  /** The URL of the Kubernetes API. */
  readonly clusterEndpoint: string;
  /** The number of nodes that the controller can run on. */
  readonly nodeCount: number;
  /** @default interruptions are not handled */
  readonly interruptionQueueName?: string;
  /** Whether EKS runs the control plane. @default false */
  readonly eks?: boolean;
  /** The number of a node's network interfaces that hold no pods, which lowers its limit on pods. @default 0 */
  readonly reservedInterfaces?: number;
}

/** The host network ports. The chart's default metrics port, 8080, is taken by the load balancer controller. */
const HOST_PORTS = { metrics: { port: 8086 }, healthProbe: { port: 8087 } };

/** The Karpenter controller. Install `KarpenterCrds` first. */
export class Karpenter extends HelmChart {
  constructor(scope: Construct, id: string, props: KarpenterProps) {
    const { identity } = props;
    const { updateStrategy: strategy, ...onControlPlanes } = WITH_CONTROL_PLANE_ROLE;
    const replicas = replicasFor(props.nodeCount);
    const values = {
      ...(identity
        ? { nodeSelector: identity.nodeSelector, serviceAccount: { name: identity.serviceAccount } }
        : { ...onControlPlanes, strategy }),
      // Karpenter uses the node's DNS, because CoreDNS may be waiting for a node that only Karpenter can launch.
      dnsPolicy: "Default",
      replicas,
      ...awaitedAlone(replicas, "strategy", props.overrides?.values),
      settings: {
        clusterName: props.clusterName,
        clusterEndpoint: props.clusterEndpoint,
        eksControlPlane: props.eks ?? false,
        interruptionQueue: props.interruptionQueueName ?? "",
        ...(props.reservedInterfaces && { reservedENIs: String(props.reservedInterfaces) }),
      },
      controller: {
        env: [{ name: "AWS_REGION", value: props.region }],
        resources: { requests: { cpu: "250m", memory: "512Mi" } },
        ...(!identity && HOST_PORTS),
      },
    };
    super(scope, id, { ...props, chart: CHART, values: [values], skipCrds: true });
  }
}

function karpenterProblems({ addons, nodePools, identity }: ClusterSpec): Problem[] {
  const [controller, crds] = [addons[CHART.name], addons[CRD_CHART.name]];
  if (!controller?.isOn || !crds) return [];
  const hasPools = Object.keys(nodePools).length > 0;
  const [controllerVersion, crdVersion] = [controller, crds].map(({ version = CHART.version }) => version);
  return [
    ...problem(
      ["addons", CRD_CHART.name, "enabled"],
      hasPools &&
        crds.enabled === false &&
        "worker_pools cannot be installed without these CRDs; remove this, or the pools",
    ),
    ...warning(
      ["addons", CHART.name, "enabled"],
      hasPools &&
        controller.enabled === false &&
        "only a running Karpenter terminates a pool's instances; keep yours installed until the pools are destroyed",
    ),
    ...problem(
      ["addons", (controller.version ? CHART : CRD_CHART).name, "version"],
      controller.enabled !== false &&
        crds.enabled !== false &&
        controllerVersion !== crdVersion &&
        `the controller would be ${controllerVersion} and its CRDs ${crdVersion}; give karpenter and karpenter-crd one version`,
    ),
    ...under(["identity"], karpenterTagProblems(identity)),
  ];
}

export const karpenterCrds: AddonDefinition = {
  chart: CRD_CHART,
  stage: "controllers",
  runsOn: ({ inAws }) => inAws,
  whyOff: ({ autoscaler }) => autoscaler !== "karpenter" && `autoscaler is "${autoscaler}"`,
  follows: ["autoscaler"],
  install: ({ scope, add }) => add((props) => new KarpenterCrds(scope, "karpenter_crds", props)),
};

export const karpenter: AddonDefinition = {
  ...karpenterCrds,
  chart: CHART,
  check: karpenterProblems,
  ports: [metricsPort("karpenter", HOST_PORTS.metrics.port)],
  /** Grants the policy here instead of through `permissions`, because it refers to the queue and the node role. */
  install({ scope, cluster, aws, add }) {
    if (!aws.karpenter) throw new Error("This stack has no role for Karpenter's nodes");
    const { clusterEndpoint, nodeRole, access = [], reservedInterfaces } = aws.karpenter;
    const { queue, queueName, delivery } = new InterruptionQueue(scope, "interruptions", cluster.identity);
    const controller = { ...aws.controller, eks: cluster.hosting.system === "eks" };
    const { credentials, policies, bindings } = aws.permissions.grant({
      name: CHART.name,
      serviceAccount: CHART.name,
      statements: karpenterStatements({ ...controller, nodeRoleArn: nodeRole.resource.arn, queueArn: queue.arn }),
    });
    // These dependencies have their own resource, so the pools wait for them even if the user installs Karpenter.
    const dependsOn = [policies, nodeRole.attachments, delivery, bindings, access].flat();
    const provided = new TerraformData(scope, "karpenter_provided", {}, { dependsOn });
    const settings = {
      clusterEndpoint,
      reservedInterfaces,
      nodeCount: cluster.controllerNodeCount,
      interruptionQueueName: queueName,
    };
    add(
      (props) => new Karpenter(scope, "karpenter", { ...props, ...controller, ...credentials, ...settings }),
      [provided],
    );
    return provided;
  },
};
