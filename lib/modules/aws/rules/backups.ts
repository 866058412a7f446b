import { wholeNumberRule } from "../../../core/problems";

export const DEFAULT_RETENTION_DAYS = 30;

export const retentionRule = wholeNumberRule(1, 3650);

/** Returns the name of a cluster's CloudFormation stack for backups, which also begins the name of each of its buckets. */
export function backupStackName(clusterName: string): string {
  return `etcd-${clusterName.toLowerCase()}`;
}

export const BACKUP_BUCKET_SUFFIX_LENGTH = 8;

/** Returns whether a bucket is named as `BackupBucket` names those of this cluster. */
export function isBackupBucketName(bucket: string, clusterName: string): boolean {
  return new RegExp(`^${backupStackName(clusterName)}-[\\da-f]{${BACKUP_BUCKET_SUFFIX_LENGTH}}$`).test(bucket);
}
