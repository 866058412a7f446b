import type { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import type { Dependent } from "../../terraform/meta-arguments";
import { KubernetesObjects } from "./objects";

export interface AwsKeySecretProps extends Dependent {
  /** The name of the Secret and of its Helm release. */
  readonly name: string;
  /** The key, as tokens such as an `IamAccessKey`'s `id` and `secret`. Plain text would end up in cdk.tf.json. */
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
}

/** The Secret's keys, which are the environment variables that the AWS SDKs read. */
export const AWS_KEY_VARIABLES = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] as const;

/** A pod with an access key runs outside EC2, so it must not query whatever answers at the metadata address. */
export const NO_METADATA = { name: "AWS_EC2_METADATA_DISABLED", value: "true" };

/** Stores an AWS access key in a Secret in kube-system, without showing the key in any Terraform plan. */
export class AwsKeySecret extends KubernetesObjects {
  readonly secretName: string;
  /** Annotations that restart a pod when the key changes, because pods read the key only at startup. */
  readonly podAnnotations: Readonly<Record<string, string>>;

  constructor(scope: Construct, id: string, { name, accessKeyId, secretAccessKey, dependsOn }: AwsKeySecretProps) {
    const [idVariable, secretVariable] = AWS_KEY_VARIABLES;
    super(scope, id, {
      name,
      objects: { key: { apiVersion: "v1", kind: "Secret", metadata: { name } } },
      sensitiveFields: { key: { stringData: { [idVariable]: accessKeyId, [secretVariable]: secretAccessKey } } },
      dependsOn,
    });
    this.secretName = name;
    this.podAnnotations = { "cdktf-clusters/aws-key": `sha256-${hcl`sha256(${accessKeyId})`}` };
  }
}
