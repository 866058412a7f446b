import type { Construct } from "constructs";
import { minorOf } from "../../core/versions";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";

const CHART: Chart = {
  name: "nvidia-device-plugin",
  repository: "https://nvidia.github.io/k8s-device-plugin",
  version: "0.20.0",
};

/** The chart versions for Talos releases that are tested with a version other than the default. */
const VERSION_BY_TALOS: Readonly<Record<string, string>> = { "1.12": "0.18.0" };

export interface NvidiaDevicePluginProps extends AddonProps {
  /** The Talos release of the GPU nodes, which selects the chart's version. @default the nodes do not run Talos */
  readonly talosVersion?: string;
}

/** Reports a node's GPUs to Kubernetes. The chart runs it on nodes labelled `nvidia.com/gpu.present`. */
export class NvidiaDevicePlugin extends HelmChart {
  constructor(scope: Construct, id: string, props: NvidiaDevicePluginProps = {}) {
    const version = VERSION_BY_TALOS[minorOf(props.talosVersion ?? "")] ?? CHART.version;
    // The plugin tolerates every taint, because a pool may have taints of its own.
    const values = { tolerations: [{ operator: "Exists" }] };
    super(scope, id, { ...props, chart: { ...CHART, version }, values: [values] });
  }
}

export const nvidiaDevicePlugin: AddonDefinition = {
  chart: CHART,
  stage: "workloads",
  whyOff: ({ pools }) => !Object.values(pools).some(({ gpu }) => gpu) && "no pool has NVIDIA GPUs",
  follows: ["worker_pools"],
  install: ({ scope, cluster, add }) =>
    add(
      (props) => new NvidiaDevicePlugin(scope, "gpu_plugin", { ...props, talosVersion: cluster.talos?.talosVersion }),
    ),
};
