import type { Construct } from "constructs";
import { Addon, type AddonProps } from "./addon";
import { SPOT_LABEL } from "../../core/pools";

/**
 * Drains a spot node on its two-minute notice. It runs on the host's network of each spot node and reads the metadata
 * service, so it works at a hop limit of 1 and needs no queue and no AWS rights.
 */
export class SpotHandler extends Addon {
  constructor(scope: Construct, id: string, props: AddonProps = {}) {
    const values = {
      enableSqsTerminationDraining: false,
      enableSpotInterruptionDraining: true,
      useHostNetwork: true,
      daemonsetNodeSelector: SPOT_LABEL,
      daemonsetTolerations: [{ operator: "Exists" }],
      resources: { requests: { cpu: "10m", memory: "32Mi" } },
    };
    super(scope, id, "aws-node-termination-handler", values, props);
  }
}
