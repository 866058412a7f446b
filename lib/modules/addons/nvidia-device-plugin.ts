import type { Construct } from "constructs";
import { Addon, type AddonProps } from "./addon";

/** Reports a node's GPUs to Kubernetes. The chart runs it on nodes labelled `nvidia.com/gpu.present`. */
export class NvidiaDevicePlugin extends Addon {
  constructor(scope: Construct, id: string, props: AddonProps = {}) {
    // A pool may have taints of its own.
    super(scope, id, "nvidia-device-plugin", { tolerations: [{ operator: "Exists" }] }, props);
  }
}
