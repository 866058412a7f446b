import type { Construct } from "constructs";
import { filterValues } from "../../core/collections";
import { given, problem } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import { checkProps } from "../../terraform/props";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";
import { ON_CONTROL_PLANES, RESTRICTED_CONTAINER, RESTRICTED_POD } from "./pods";

const CHART: Chart = {
  name: "local-path-provisioner",
  repository: "oci://ghcr.io/rancher/local-path-provisioner/charts",
  version: "0.0.37",
};

export interface LocalPathProvisionerProps extends AddonProps {
  /** The Nodes that have a data disk at /var/mnt/data. */
  readonly nodeNames: readonly string[];
}

/** The default StorageClass `local-path`, whose volumes are folders on the nodes' data disks. */
export class LocalPathProvisioner extends HelmChart {
  constructor(scope: Construct, id: string, props: LocalPathProvisionerProps) {
    checkProps({ scope, id }, props, [], ["nodeNames.#"]);
    const { nodeNames } = props;
    const values = {
      ...ON_CONTROL_PLANES,
      podSecurityContext: RESTRICTED_POD,
      securityContext: RESTRICTED_CONTAINER,
      storageClass: {
        defaultClass: true,
        // The scheduler keeps a pod with a new claim off the other nodes.
        allowedTopologies: [{ matchLabelExpressions: [{ key: "kubernetes.io/hostname", values: nodeNames }] }],
      },
      // There is no path for unlisted nodes, where a volume would land on the system disk.
      nodePathMap: nodeNames.map((node) => ({ node, paths: ["/var/mnt/data/local-path"] })),
      helperImage: { tag: "1.37.0" },
      configmap: { helperPod: { tolerations: [{ operator: "Exists" }] } },
    };
    super(scope, id, { ...props, chart: CHART, values: [values] });
  }
}

const withDataDisks = ({ nodes }: ClusterSpec): string[] =>
  Object.keys(filterValues(nodes, (node) => node.hasDataVolume));

export const localPathProvisioner: AddonDefinition = {
  chart: CHART,
  stage: "services",
  runsOn: ({ inAws }) => !inAws,
  enabledBy: "enable_storage",
  check: (cluster) =>
    given(
      ["nodes", "worker_volume_size", "control_plane_volume_size"],
      problem(
        ["addons", CHART.name, "requested"],
        cluster.addons[CHART.name]?.isOn &&
          cluster.addons[CHART.name]?.enabled !== false &&
          withDataDisks(cluster).length === 0 &&
          "volumes go on the nodes' data disks, and no node has one; give a node a data disk, or turn this off",
      ),
    ),
  install: ({ scope, cluster, add }) =>
    add((props) => new LocalPathProvisioner(scope, "local_path", { ...props, nodeNames: withDataDisks(cluster) })),
};
