import type { Construct } from "constructs";
import { problem } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import { addressOf } from "../../terraform/blocks";
import { checkProps } from "../../terraform/props";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { ebsCsiStatements } from "../aws/policies/ebs-csi";
import { POOL_LABEL } from "../pools/pool";
import { awsCloudController } from "./aws-cloud-controller";
import { AWS_KEY_VARIABLES, NO_METADATA, type AwsKeySecret } from "./aws-key";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";
import { KubernetesObjects } from "./objects";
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
  /** The key of the class's volumes. @default the account's default key for EBS */
  readonly kmsKeyArn?: string;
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

function storageClass({ poolZones, kmsKeyArn }: EbsCsiDriverProps): { name: string; annotations: object } {
  const inZones = poolZones && [{ matchLabelExpressions: [{ key: "topology.kubernetes.io/zone", values: poolZones }] }];
  const settings = {
    parameters: { type: "gp3", encrypted: "true", kmsKeyId: kmsKeyArn },
    volumeBindingMode: "WaitForFirstConsumer",
    allowVolumeExpansion: true,
    allowedTopologies: inZones,
  };
  return {
    name: "gp3",
    annotations: { "storageclass.kubernetes.io/is-default-class": String(!poolZones) },
    ...settings,
  };
}

/** A class's parameters cannot change, so one with a key has a release of its own, which a new key replaces. */
function addKeyedClass(driver: EbsCsiDriver, props: EbsCsiDriverProps): KubernetesObjects {
  const { name, annotations, ...settings } = storageClass(props);
  const kind = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", provisioner: "ebs.csi.aws.com" };
  const objects = new KubernetesObjects(driver, "class", {
    name: "ebs-storage-class",
    objects: { gp3: { ...kind, metadata: { name, annotations }, ...settings } },
    dependsOn: [driver.release],
  });
  const key = new TerraformData(driver, "class_key", { input: props.kmsKeyArn });
  objects.release.addOverride("lifecycle.replace_triggered_by", [addressOf(key)]);
  return objects;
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
  /** The class, if it has a key. Otherwise it is part of the chart's release. */
  readonly keyedClass?: KubernetesObjects;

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
      storageClasses: props.kmsKeyArn ? [] : [storageClass(props)],
    };
    const after = [...dependsOn, ...(key ? [key.release] : [])];
    super(scope, id, { ...props, chart: CHART, values: [values, credentials(props)], dependsOn: after });
    if (props.kmsKeyArn && !props.overrides?.values?.storageClasses) this.keyedClass = addKeyedClass(this, props);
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
  install({ scope, cluster, aws: { controller }, add, sequence }) {
    const { inAws } = cluster.hosting;
    const settings = {
      ...controller,
      controlPlaneCount: cluster.controllerNodeCount,
      hasDataVolumes: inAws && Object.values(cluster.nodes).some((node) => node.hasDataVolume),
      poolZones: inAws ? undefined : cluster.aws?.availabilityZones,
    };
    let driver: EbsCsiDriver | undefined;
    add((props) => (driver = new EbsCsiDriver(scope, "ebs_csi_driver", { ...props, ...settings })));
    if (driver?.keyedClass) sequence.waitFor([driver.keyedClass.release]);
    return undefined;
  },
};
