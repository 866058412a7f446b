import type { Construct } from "constructs";
import { SPOT_LABEL } from "../pools/pool";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";

const CHART: Chart = {
  name: "aws-node-termination-handler",
  repository: "oci://public.ecr.aws/aws-ec2/helm",
  version: "0.27.6",
};

/**
 * Drains a spot node on its two-minute interruption notice. The handler reads the metadata service from each spot
 * node's host network, so it works with a hop limit of 1 and needs no queue and no AWS permissions.
 */
export class SpotHandler extends HelmChart {
  constructor(scope: Construct, id: string, props: AddonProps = {}) {
    const values = {
      enableSqsTerminationDraining: false,
      enableSpotInterruptionDraining: true,
      useHostNetwork: true,
      daemonsetNodeSelector: SPOT_LABEL,
      daemonsetTolerations: [{ operator: "Exists" }],
      resources: { requests: { cpu: "10m", memory: "32Mi" } },
    };
    super(scope, id, { ...props, chart: CHART, values: [values] });
  }
}

export const spotHandler: AddonDefinition = {
  chart: CHART,
  stage: "workloads",
  // Karpenter and EKS's managed groups drain their own spot nodes.
  runsOn: ({ system }) => system === "talos",
  whyOff: ({ groups }) =>
    !Object.values(groups).some(({ spot }) => spot) && "no Auto Scaling group launches spot instances",
  follows: ["autoscaler", "worker_pools"],
  install: ({ scope, add }) => add((props) => new SpotHandler(scope, "spot_handler", props)),
};
