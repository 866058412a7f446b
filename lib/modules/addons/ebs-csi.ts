import type { Construct } from "constructs";
import { problem } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import { checkProps } from "../../terraform/props";
import { ebsCsiStatements } from "../aws/policies/ebs-csi";
import { POOL_LABEL } from "../pools/pool";
import { awsCloudController } from "./aws-cloud-controller";
import { AWS_KEY_VARIABLES, NO_METADATA, type AwsKeySecret } from "./aws-key";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";
import { ON_CONTROL_PLANES, replicasFor } from "./pods";
import { webIdentityParts } from "./web-identity";

const CHART: Chart = {
  name: "aws-ebs-csi-driver",
  repository: "https://kubernetes-sigs.github.io/aws-ebs-csi-driver",
  version: "2.64.0",
};

export interface EbsCsiDriverProps extends AddonProps {
  readonly clusterName: string;
  readonly region: string;
  readonly controlPlaneCount: number;
  /** A role that trusts the service account `aws-ebs-csi-driver` in kube-system. Give this or `key`. */
  readonly roleArn?: string;
  readonly key?: AwsKeySecret;
  /** Whether any node has a data volume, which takes one of its attachments. @default false */
  readonly hasDataVolumes?: boolean;
  /**
   * The zones of the pools, if only the pools are in AWS. The driver then keeps to them, and its class is not the default.
   * @default every node is in AWS
   */
  readonly poolZones?: readonly string[];
}

function credentials({ roleArn, key }: EbsCsiDriverProps): object {
  const [keyId, accessKey] = AWS_KEY_VARIABLES;
  const { env = [], ...volumes } = roleArn ? webIdentityParts(roleArn) : {};
  return {
    // By default the chart prefers any Secret called aws-secret to the role.
    awsAccessSecret: key ? { name: key.secretName, keyId, accessKey } : null,
    controller: { env: [...env, NO_METADATA], ...volumes, podAnnotations: key?.podAnnotations },
  };
}

function storageClass({ poolZones }: EbsCsiDriverProps): object {
  const inZones = poolZones && [{ matchLabelExpressions: [{ key: "topology.kubernetes.io/zone", values: poolZones }] }];
  return {
    name: "gp3",
    annotations: { "storageclass.kubernetes.io/is-default-class": String(!poolZones) },
    parameters: { type: "gp3", encrypted: "true" },
    volumeBindingMode: "WaitForFirstConsumer",
    allowVolumeExpansion: true,
    allowedTopologies: inZones,
  };
}

const ON_POOLS = {
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {
      nodeSelectorTerms: [{ matchExpressions: [{ key: POOL_LABEL, operator: "Exists" }] }],
    },
  },
};

/** The EBS CSI driver on Talos, with the StorageClass `gp3`. It needs the AWS cloud controller. */
export class EbsCsiDriver extends HelmChart {
  constructor(scope: Construct, id: string, props: EbsCsiDriverProps) {
    checkProps({ scope, id }, props, [], ["poolZones.#"]);
    const { clusterName, region, key, dependsOn = [] } = props;
    const values = {
      controller: {
        ...ON_CONTROL_PLANES,
        region,
        replicaCount: replicasFor(props.controlPlaneCount),
        serviceAccount: { name: CHART.name },
        // The policy follows the tags that come from this id, and so does `clusters sweep`.
        k8sTagClusterId: clusterName,
      },
      node: {
        // At a hop limit of 1 no pod reaches the metadata service, so the driver reads what the cloud controller set.
        metadataSources: "kubernetes",
        reservedVolumeAttachments: props.hasDataVolumes ? 2 : 1,
        enableWindows: false,
        affinity: props.poolZones && ON_POOLS,
      },
      storageClasses: [storageClass(props)],
    };
    const after = [...dependsOn, ...(key ? [key.release] : [])];
    super(scope, id, { ...props, chart: CHART, values: [values, credentials(props)], dependsOn: after });
  }
}

const lacksCloudController = ({ addons }: ClusterSpec): boolean =>
  Boolean(addons[CHART.name]?.isOn) && !addons[awsCloudController.chart.name]?.isOn;

export const ebsCsiDriver: AddonDefinition = {
  chart: CHART,
  stage: "services",
  // EKS manages its own driver.
  runsOn: ({ system }) => system === "talos",
  enabledBy: "enable_storage",
  follows: ["enable_ccm", "worker_pools"],
  check: (cluster) =>
    problem(
      ["addons", CHART.name, "requested"],
      lacksCloudController(cluster) &&
        "the EBS driver finds instances by the ids that the cloud controller sets; turn this off, or enable_ccm on",
    ),
  permissions: { name: "ebs-csi", id: "ebs_csi_controller", statements: ebsCsiStatements, needsOwnIdentity: true },
  install({ scope, cluster, aws: { controller }, add }) {
    const { inAws } = cluster.hosting;
    const settings = {
      ...controller,
      controlPlaneCount: cluster.controllerNodeCount,
      hasDataVolumes: inAws && Object.values(cluster.nodes).some((node) => node.hasDataVolume),
      poolZones: inAws ? undefined : cluster.aws?.availabilityZones,
    };
    return add((props) => new EbsCsiDriver(scope, "ebs_csi_driver", { ...props, ...settings }));
  },
};
