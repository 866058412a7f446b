import type { Construct } from "constructs";
import { problem, valueAt, type Problem } from "../../core/problems";
import { kubernetesImages } from "../../core/versions";
import type { ClusterSpec } from "../../spec/cluster";
import { checkProps } from "../../terraform/props";
import { cloudControllerStatements } from "../aws/policies/cloud-controller";
import { remoteCloudControllerStatements } from "../aws/policies/remote";
import { AWS_KEY_VARIABLES, NO_METADATA, type AwsKeySecret } from "./aws-key";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import { metricsPort, type AddonDefinition } from "./definition";
import { NodeDeletionPolicy } from "./node-deletion-policy";

const CHART: Chart = {
  name: "aws-cloud-controller-manager",
  repository: "https://kubernetes.github.io/cloud-provider-aws",
  version: "0.0.11",
};

export interface AwsCloudControllerProps extends AddonProps {
  readonly clusterName: string;
  readonly kubernetesVersion: string;
}

function commonValues({ clusterName, kubernetesVersion }: AwsCloudControllerProps, ...moreArgs: string[]): object {
  return {
    image: { tag: kubernetesImages(kubernetesVersion).awsCloudController },
    args: [
      "--v=2",
      "--cloud-provider=aws",
      `--cluster-name=${clusterName}`,
      "--configure-cloud-routes=false",
      ...moreArgs,
    ],
  };
}

/** Sets each node's provider ID, zone and addresses, and deletes the Node of a terminated instance. */
export class AwsCloudController extends HelmChart {
  constructor(scope: Construct, id: string, props: AwsCloudControllerProps) {
    checkProps({ scope, id }, props, [], ["kubernetesVersion"]);
    // The chart runs on the control planes by default. Its template reads `hostNetworking`, which values.yaml omits.
    super(scope, id, { ...props, chart: CHART, values: [{ ...commonValues(props), hostNetworking: true }] });
  }
}

export interface RemoteControllerProps extends AwsCloudControllerProps {
  readonly region: string;
  readonly key: AwsKeySecret;
}

export interface RemoteCloudControllerProps extends RemoteControllerProps {
  readonly vpcId: string;
  readonly policy: NodeDeletionPolicy;
}

const CONFIG = { annotation: "cdktf-clusters/cloud-config", folder: "/etc/aws", file: "cloud.conf" };

/** Returns a cloud.conf with a VPC, subnet and cluster ID, so the controller does not look up its own instance. */
function cloudConfig({ region, vpcId, clusterName }: RemoteCloudControllerProps): string {
  // The subnet ID is a placeholder, because only load balancers would use it.
  return `[Global]\nRegion = ${region}\nVPC = ${vpcId}\nSubnetID = unused\nKubernetesClusterID = ${clusterName}\n`;
}

/**
 * Sets the provider ID, zone and addresses of each AWS worker, and deletes the Node of a terminated instance. This
 * controller creates no load balancers, so it does not take over the Services of the on-premises site.
 */
export class RemoteCloudController extends HelmChart {
  constructor(scope: Construct, id: string, props: RemoteCloudControllerProps) {
    checkProps({ scope, id }, props, [], ["kubernetesVersion"]);
    const { key, policy, dependsOn = [] } = props;
    const fieldRef = { fieldPath: `metadata.annotations['${CONFIG.annotation}']` };
    const values = {
      ...commonValues(
        props,
        "--controllers=cloud-node-controller,cloud-node-lifecycle-controller",
        `--cloud-config=${CONFIG.folder}/${CONFIG.file}`,
      ),
      serviceAccountName: policy.serviceAccount,
      env: [
        ...AWS_KEY_VARIABLES.map((name) => ({
          name,
          valueFrom: { secretKeyRef: { name: key.secretName, key: name } },
        })),
        { name: "AWS_REGION", value: props.region },
        NO_METADATA,
      ],
      // The chart creates no ConfigMap, so the config file is mounted from a pod annotation.
      podAnnotations: { ...key.podAnnotations, [CONFIG.annotation]: cloudConfig(props) },
      extraVolumes: [{ name: "config", downwardAPI: { items: [{ path: CONFIG.file, fieldRef }] } }],
      extraVolumeMounts: [{ name: "config", mountPath: CONFIG.folder, readOnly: true }],
    };
    const after = [...dependsOn, key.release, policy.release];
    super(scope, id, { ...props, chart: CHART, values: [values], dependsOn: after });
  }
}

function switchProblems({ addons, autoscaler }: ClusterSpec): Problem[] {
  return problem(
    ["addons", CHART.name, "requested"],
    !addons[CHART.name]?.isOn &&
      addons[autoscaler]?.isOn &&
      "without the cloud controller the autoscaler recognises no node, and terminates each after 15 minutes; turn it on",
  );
}

function remoteValueProblems(cluster: ClusterSpec): Problem[] {
  if (!cluster.addons[CHART.name]?.isOn) return [];
  return ["serviceAccountName", "namespace"]
    .map((key) => ["addons", CHART.name, "values", key])
    .filter((path) => valueAt(cluster, path) !== undefined)
    .flatMap((path) =>
      problem(path, "your own Nodes are kept from the controller by its service account in kube-system; remove this"),
    );
}

export const awsCloudController: AddonDefinition = {
  chart: CHART,
  stage: "nodes",
  runsOn: ({ system }) => system === "talos",
  enabledBy: "enable_ccm",
  follows: ["worker_pools"],
  check: (cluster) => (cluster.hosting.inAws ? switchProblems(cluster) : remoteValueProblems(cluster)),
  permissions: {
    name: "cloud-controller",
    statements: (scope, { inAws }) =>
      inAws ? cloudControllerStatements(scope) : remoteCloudControllerStatements(scope),
  },
  ports: [metricsPort("cloud-controller", 10258)],
  install({ scope, aws: { controller, vpcId }, sequence, add, addFoundation }) {
    const { key } = controller;
    if (!key)
      return addFoundation((props) => new AwsCloudController(scope, "cloud_controller", { ...props, ...controller }));
    const policy = new NodeDeletionPolicy(scope, "node_deletion_policy", { dependsOn: sequence.installed });
    const settings = { ...controller, key, vpcId, policy };
    // Only AWS workers need this controller, so the deploy still waits for later add-ons if the user installs it.
    return add((props) => new RemoteCloudController(scope, "cloud_controller_manager", { ...props, ...settings }));
  },
};
