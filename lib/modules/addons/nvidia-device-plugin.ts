import type { Construct } from "constructs";
import { devicePluginVersion } from "../../core/versions";
import { Addon, type AddonProps } from "./addon";

export interface NvidiaDevicePluginProps extends AddonProps {
  /**
   * The Talos release of the GPU nodes, which chooses the chart's version.
   * @default the nodes do not run Talos
   */
  readonly talosVersion?: string;
}

/** Reports a node's GPUs to Kubernetes. The chart runs it on nodes labelled `nvidia.com/gpu.present`. */
export class NvidiaDevicePlugin extends Addon {
  constructor(scope: Construct, id: string, props: NvidiaDevicePluginProps = {}) {
    const version = props.overrides?.version ?? devicePluginVersion(props.talosVersion);
    // A pool may have taints of its own.
    const values = { tolerations: [{ operator: "Exists" }] };
    super(scope, id, "nvidia-device-plugin", values, { ...props, overrides: { ...props.overrides, version } });
  }
}
