import type { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import type { Dependent } from "../../terraform/meta-arguments";
import { KubernetesObjects } from "./objects";

export interface AwsKeySecretProps extends Dependent {
  /** Names the Secret and its Helm release. */
  readonly name: string;
  /** Tokens, such as an `IamAccessKey`'s `id` and `secret`. Plain text would be synthesized. */
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
}

/** The Secret's keys, which are the variables that AWS's SDKs read. */
export const AWS_KEY_VARIABLES = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] as const;

/** An AWS access key as a Secret in kube-system, by a way that no plan shows. */
export class AwsKeySecret extends KubernetesObjects {
  readonly secretName: string;
  /** For the pods that use the key. They read it only at their start, and these change with it. */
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
