import { BACKUP_NAMESPACE } from "../../modules/talos/workload-patches";
import { BACKUP_NAME } from "../../modules/workloads/etcd-backup";
import { BackupBucket } from "../live/backups";
import { attempt } from "../live/calls";
import type { Connection } from "../live/connect";
import type { KubernetesResource } from "../live/kubernetes";

export interface LastBackup {
  /** When the last backup was stored, in ISO 8601. */
  readonly time?: string;
  readonly problem?: string;
}

export type CronJob = KubernetesResource<
  { readonly suspend?: boolean },
  { readonly active?: readonly unknown[]; readonly lastScheduleTime?: string; readonly lastSuccessfulTime?: string }
>;

export function lastBackupOf(job: CronJob | undefined): LastBackup {
  if (!job) return { problem: "the backup job is missing; deploy" };
  const { active = [], lastScheduleTime = "", lastSuccessfulTime: time } = job.status ?? {};
  if (job.spec.suspend) return { time, problem: "the backup job is suspended" };
  const hasFailed = active.length === 0 && lastScheduleTime > (time ?? "");
  return {
    time,
    ...(hasFailed && {
      problem: `the backup of ${lastScheduleTime} failed; read its log in the namespace ${BACKUP_NAMESPACE}`,
    }),
  };
}

/** Asks the backup job, or the bucket while Kubernetes is down. Returns undefined if the file schedules no backups. */
export async function readLastBackup(cluster: Connection, kubernetesAnswers: boolean): Promise<LastBackup | undefined> {
  if (!cluster.spec.workloads.etcdBackup) return undefined;
  const { value, error } = await attempt(
    kubernetesAnswers
      ? cluster.kubernetes.find<CronJob>("cronjob", BACKUP_NAMESPACE, BACKUP_NAME).then(lastBackupOf)
      : new BackupBucket(cluster).latest().then(({ time }): LastBackup => ({ time: time.toISOString() })),
  );
  return value ?? { problem: `the last backup is unknown (${error})` };
}
