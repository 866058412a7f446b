import type { ITerraformDependable } from "cdktf";
import { BackupBucket } from "../../modules/aws/backup-bucket";
import { keyStatements } from "../../modules/aws/policies/key";
import { toStatement } from "../../modules/aws/rules/statements";
import { ServiceAccountRole, type WorkloadIdentity } from "../../modules/aws/service-account-role";
import { ControllerUser } from "../../modules/aws/user";
import { BACKUP_NAMESPACE } from "../../modules/talos/workload-patches";
import { BACKUP_NAME, backupStatement, EtcdBackup, type EtcdBackupProps } from "../../modules/workloads/etcd-backup";
import type { ClusterSpec } from "../../spec/cluster";
import type { BackupSpec } from "../../spec/workloads";
import { secretVariable } from "../../terraform/secret-variable";
import type { ClusterStack } from "../../terraform/stack";

type Target = Pick<EtcdBackupProps, "clusterName" | "bucket" | "region" | "prefix">;
type Credentials = Pick<EtcdBackupProps, "roleArn" | "key"> & { readonly ready?: readonly ITerraformDependable[] };

function givenKey(stack: ClusterStack): Credentials {
  const part = (name: string, what: string): string =>
    secretVariable(stack, `etcd_backup_${name}`, `The ${what} of the access key that writes etcd's backups.`);
  return { key: { accessKeyId: part("access_key_id", "id"), secretAccessKey: part("secret_access_key", "secret") } };
}

function ownIdentity(stack: ClusterStack, spec: ClusterSpec, target: Target, identity?: WorkloadIdentity): Credentials {
  const statement = backupStatement(target);
  // S3 decrypts the parts of a multipart upload to join them.
  const forKey = keyStatements({ ...spec.identity, region: target.region }, "s3", "Decrypt GenerateDataKey");
  if (!identity) {
    const props = { ...spec.identity, name: BACKUP_NAME, statements: [toStatement(statement), ...forKey] };
    const { key } = new ControllerUser(stack, "etcd_backup_user", props);
    return { key: { accessKeyId: key.id, secretAccessKey: key.secret } };
  }
  const role = new ServiceAccountRole(stack, "etcd_backup_role", {
    ...spec.identity,
    region: target.region,
    identity,
    namespace: BACKUP_NAMESPACE,
    serviceAccount: BACKUP_NAME,
    statements: [statement],
  });
  const mayEncrypt = forKey.length > 0 ? [role.grant("etcd-backup-key", forKey)] : [];
  return { roleArn: role.resource.arn, ready: [...role.ready, ...mayEncrypt] };
}

/** Adds the backup job, with its bucket and its credentials. Without `identity`, the job gets an access key. */
export function addBackups(
  stack: ClusterStack,
  spec: ClusterSpec,
  backup: BackupSpec,
  { identity, dependsOn }: { identity?: WorkloadIdentity; dependsOn: readonly ITerraformDependable[] },
): EtcdBackup {
  const { region = "", prefix = spec.identity.clusterName, retentionDays } = backup;
  const made = backup.bucket
    ? undefined
    : new BackupBucket(stack, "etcd_backup_bucket", {
        ...spec.identity,
        region,
        retentionDays,
        protection: spec.protection,
      });
  const target = { clusterName: spec.identity.clusterName, bucket: made?.name ?? backup.bucket ?? "", region, prefix };
  const { ready = [], ...credentials } = backup.needsKey ? givenKey(stack) : ownIdentity(stack, spec, target, identity);
  stack.output("etcd_backup_url", "Where etcd's backups are", `s3://${target.bucket}/${prefix}/`);
  return new EtcdBackup(stack, "etcd_backup", {
    ...backup,
    ...target,
    ...credentials,
    dependsOn: [...dependsOn, ...ready, ...(made ? [made.ready] : [])],
  });
}
