import type { Construct } from "constructs";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";
import { replicasFor, spreadOut, type Placement } from "./pods";

const CHART: Chart = {
  name: "metrics-server",
  repository: "https://kubernetes-sigs.github.io/metrics-server",
  version: "3.13.1",
};

export interface MetricsServerProps extends AddonProps {
  readonly placement: Placement;
  /** The number of nodes that `placement` selects. */
  readonly nodeCount: number;
}

/** Serves the metrics that `kubectl top` and HorizontalPodAutoscalers read. It verifies each kubelet's certificate. */
export class MetricsServer extends HelmChart {
  constructor(scope: Construct, id: string, props: MetricsServerProps) {
    const values = {
      ...props.placement,
      replicas: replicasFor(props.nodeCount),
      affinity: spreadOut({ "app.kubernetes.io/name": CHART.name }),
    };
    super(scope, id, { ...props, chart: CHART, values: [values] });
  }
}

export const metricsServer: AddonDefinition = {
  chart: CHART,
  stage: "services",
  enabledBy: "enable_metrics_server",
  install({ scope, cluster, placement, add }) {
    const settings = { placement, nodeCount: cluster.controllerNodeCount };
    return add((props) => new MetricsServer(scope, "metrics_server", { ...props, ...settings }));
  },
};
