import { Construct } from "constructs";
import { problem } from "../../core/problems";
import { IMAGES } from "../../core/versions";
import type { Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { AWS_KEY_VARIABLES, NO_METADATA } from "../addons/aws-key";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";
import { ON_CONTROL_PLANES, RESTRICTED_CONTAINER, RESTRICTED_POD } from "../addons/pods";
import { webIdentityParts } from "../addons/web-identity";
import { bucketArn } from "../aws/bucket";
import type { PolicyStatement } from "../aws/rules/statements";
import { BACKUP_NAMESPACE, BACKUP_ROLE } from "../talos/workload-patches";
import { keptNamespace } from "./namespaces";
import { backupProblems, HOURLY, type BackupSettings } from "./rules/etcd-backup";

export interface EtcdBackupProps extends BackupSettings, Dependent {
  readonly clusterName: string;
  readonly bucket: string;
  readonly region: string;
  /** A role that trusts the service account `etcd-backup/etcd-backup`. Give this or `key`. */
  readonly roleArn?: string;
  /** An access key, as tokens. Plain text would end up in cdk.tf.json. */
  readonly key?: { readonly accessKeyId: string; readonly secretAccessKey: string };
}

/** The name of the job and of its service account. */
export const BACKUP_NAME = "etcd-backup";

const TALOS_ACCOUNT = "talos";
const KEY_SECRET = "s3";

/** Returns all that the job needs in S3. It can neither read, list nor delete a backup. */
export function backupStatement(
  target: Pick<EtcdBackupProps, "clusterName" | "bucket" | "region" | "prefix">,
): PolicyStatement {
  const { clusterName, bucket, region, prefix = clusterName } = target;
  return {
    actions: ["s3:PutObject", "s3:AbortMultipartUpload"],
    resources: [`${bucketArn(region, bucket)}/${prefix}/*`],
  };
}

function settings({ clusterName, bucket, region, endpoint, prefix, ageRecipient }: EtcdBackupProps): object[] {
  const variables = {
    CLUSTER_NAME: clusterName,
    BUCKET: bucket,
    AWS_REGION: region,
    S3_PREFIX: prefix ?? clusterName,
    ...(ageRecipient ? { AGE_X25519_PUBLIC_KEY: ageRecipient } : { DISABLE_ENCRYPTION: "true" }),
    ...(endpoint && {
      CUSTOM_S3_ENDPOINT: endpoint,
      // This release reads the setting the wrong way round: "false" puts the bucket in the path, which any service takes.
      USE_PATH_STYLE: "false",
      // Many services refuse the checksums that Amazon S3 alone asks for.
      AWS_REQUEST_CHECKSUM_CALCULATION: "when_required",
    }),
  };
  return [...Object.entries(variables).map(([name, value]) => ({ name, value })), NO_METADATA];
}

function jobSpec(props: EtcdBackupProps): object {
  const { env = [], volumes = [], volumeMounts = [] } = props.roleArn ? webIdentityParts(props.roleArn) : {};
  const container = {
    name: "talos-backup",
    image: IMAGES.talosBackup,
    command: ["/talos-backup"],
    workingDir: "/tmp",
    env: [...settings(props), ...env],
    envFrom: props.key && [{ secretRef: { name: KEY_SECRET } }],
    resources: { requests: { cpu: "10m", memory: "64Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts: [
      { name: "work", mountPath: "/tmp" },
      { name: "talos", mountPath: "/var/run/secrets/talos.dev", readOnly: true },
      ...volumeMounts,
    ],
  };
  const pod = {
    // Workers cannot reach the control planes' Talos API.
    ...ON_CONTROL_PLANES,
    serviceAccountName: BACKUP_NAME,
    automountServiceAccountToken: false,
    restartPolicy: "Never",
    securityContext: RESTRICTED_POD,
    containers: [container],
    volumes: [
      // The limit covers a snapshot at etcd's largest recommended size, and its encrypted copy.
      { name: "work", emptyDir: { sizeLimit: "17Gi" } },
      { name: "talos", secret: { secretName: TALOS_ACCOUNT } },
      ...volumes,
    ],
  };
  // Without the deadline, one job that hangs would keep all later ones from starting.
  return { backoffLimit: 3, activeDeadlineSeconds: 1800, template: { spec: pod } };
}

/**
 * A CronJob that stores snapshots of etcd in S3 with talos-backup. The control planes must allow it with
 * `etcdBackups` in `TalosConfigs`.
 */
export class EtcdBackup extends Construct {
  readonly objects: KubernetesObjects;

  constructor(scope: Construct, id: string, props: EtcdBackupProps) {
    super(scope, id);
    const { schedule = HOURLY, key, roleArn, dependsOn } = props;
    checkProps(this, props, [...backupProblems(props), ...problem([], !key === !roleArn && "give roleArn or key")]);
    const object = (apiVersion: string, kind: string, name: string, spec?: object): KubernetesObject => ({
      apiVersion,
      kind,
      metadata: { name, namespace: BACKUP_NAMESPACE },
      spec,
    });
    const [idVariable, secretVariable] = AWS_KEY_VARIABLES;
    this.objects = new KubernetesObjects(this, "Resource", {
      name: BACKUP_NAME,
      objects: {
        namespace: keptNamespace(BACKUP_NAMESPACE, "restricted"),
        account: object("v1", "ServiceAccount", BACKUP_NAME),
        talos: object("talos.dev/v1alpha1", "ServiceAccount", TALOS_ACCOUNT, { roles: [BACKUP_ROLE] }),
        job: object("batch/v1", "CronJob", BACKUP_NAME, {
          schedule,
          timeZone: "Etc/UTC",
          concurrencyPolicy: "Forbid",
          jobTemplate: { spec: jobSpec(props) },
        }),
        ...(key && { key: object("v1", "Secret", KEY_SECRET) }),
      },
      sensitiveFields: key && {
        key: { stringData: { [idVariable]: key.accessKeyId, [secretVariable]: key.secretAccessKey } },
      },
      dependsOn,
    });
  }
}
