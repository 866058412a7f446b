import type { Construct } from "constructs";
import { kubernetesImages } from "../../core/versions";
import { Addon, type AddonProps } from "./addon";

export interface AwsCloudControllerProps extends AddonProps {
  readonly clusterName: string;
  readonly kubernetesVersion: string;
}

/** Gives each node its provider id, zone and addresses, and deletes the Node of a terminated instance. */
export class AwsCloudController extends Addon {
  constructor(scope: Construct, id: string, props: AwsCloudControllerProps) {
    const values = {
      image: { tag: kubernetesImages(props.kubernetesVersion).awsCloudController },
      args: ["--v=2", "--cloud-provider=aws", `--cluster-name=${props.clusterName}`, "--configure-cloud-routes=false"],
      // The chart already keeps it on the control planes. Its template reads this key, which its values.yaml omits.
      hostNetworking: true,
    };
    super(scope, id, "aws-cloud-controller-manager", values, props);
  }
}
