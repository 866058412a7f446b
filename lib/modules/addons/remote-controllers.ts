import type { Construct } from "constructs";
import { kubernetesImages } from "../../core/versions";
import { toYaml } from "../../core/yaml";
import { literal } from "../../terraform/expressions";
import { Addon, type AddonProps } from "./addon";
import { AWS_KEY_VARIABLES, type AwsKeySecret } from "./aws-key";
import { ClusterAutoscaler, type ClusterAutoscalerProps } from "./cluster-autoscaler";
import type { NodeDeletionPolicy } from "./node-deletion-policy";

/** Controllers for workers in AWS that run on control planes elsewhere, with access keys. */

export interface RemoteControllerProps extends AddonProps {
  readonly clusterName: string;
  readonly region: string;
  readonly kubernetesVersion: string;
  readonly key: AwsKeySecret;
}

/** Whatever answers at the metadata address on these machines is not EC2. */
const NO_METADATA = { name: "AWS_EC2_METADATA_DISABLED", value: "true" };

/** Cluster Autoscaler. It passes over Nodes that have no provider id, and counts their room when it shrinks a pool. */
export class RemoteClusterAutoscaler extends ClusterAutoscaler {
  constructor(
    scope: Construct,
    id: string,
    { key, dependsOn = [], ...props }: RemoteControllerProps & Pick<ClusterAutoscalerProps, "pools">,
  ) {
    super(scope, id, { ...props, dependsOn: [...dependsOn, key.release] });
    const values = {
      envFromSecret: key.secretName,
      extraEnv: { [NO_METADATA.name]: NO_METADATA.value },
      podAnnotations: key.podAnnotations,
    };
    const [usual = "", ...overrides] = this.release.valuesInput ?? [];
    this.release.values = [usual, literal(toYaml(values)), ...overrides];
  }
}

export interface RemoteCloudControllerProps extends RemoteControllerProps {
  readonly vpcId: string;
  readonly policy: NodeDeletionPolicy;
}

const CONFIG = { annotation: "cdktf-clusters/cloud-config", folder: "/etc/aws", file: "cloud.conf" };

/** Given a VPC, a subnet and a cluster id, the controller does not look for an instance of its own. */
function cloudConfig({ region, vpcId, clusterName }: RemoteCloudControllerProps): string {
  // Only load balancers would use the subnet.
  return `[Global]\nRegion = ${region}\nVPC = ${vpcId}\nSubnetID = unused\nKubernetesClusterID = ${clusterName}\n`;
}

/**
 * Gives each worker in AWS its provider id, zone and addresses, and deletes its Node once the instance is terminated.
 * It makes no load balancer, so the site's Services stay the site's.
 */
export class RemoteCloudController extends Addon {
  constructor(scope: Construct, id: string, props: RemoteCloudControllerProps) {
    const { key, policy, dependsOn = [] } = props;
    const fieldRef = { fieldPath: `metadata.annotations['${CONFIG.annotation}']` };
    const values = {
      image: { tag: kubernetesImages(props.kubernetesVersion).awsCloudController },
      args: [
        ...["--v=2", "--cloud-provider=aws", `--cluster-name=${props.clusterName}`, "--configure-cloud-routes=false"],
        "--controllers=cloud-node-controller,cloud-node-lifecycle-controller",
        `--cloud-config=${CONFIG.folder}/${CONFIG.file}`,
      ],
      serviceAccountName: policy.serviceAccount,
      env: [
        ...AWS_KEY_VARIABLES.map((name) => ({
          name,
          valueFrom: { secretKeyRef: { name: key.secretName, key: name } },
        })),
        { name: "AWS_REGION", value: props.region },
        NO_METADATA,
      ],
      // The chart makes no ConfigMap, so the file is an annotation of the pod.
      podAnnotations: { ...key.podAnnotations, [CONFIG.annotation]: cloudConfig(props) },
      extraVolumes: [{ name: "config", downwardAPI: { items: [{ path: CONFIG.file, fieldRef }] } }],
      extraVolumeMounts: [{ name: "config", mountPath: CONFIG.folder, readOnly: true }],
    };
    const after = [...dependsOn, key.release, policy.release];
    super(scope, id, "aws-cloud-controller-manager", values, { ...props, dependsOn: after });
  }
}
