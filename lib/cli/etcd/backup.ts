import { existsSync } from "node:fs";
import { InputError } from "../../core/problems";
import { BACKUP_NAMESPACE } from "../../modules/talos/workload-patches";
import { BACKUP_NAME } from "../../modules/workloads/etcd-backup";
import type { WaitOptions } from "../arguments";
import { waitUntil } from "../live/calls";
import { connectToTalos, type TalosConnection } from "../live/connect";
import { hasCondition, type Conditions } from "../live/kubernetes";
import { datedFile } from "../live/private-files";
import { saveSnapshot } from "../live/snapshots";

export interface BackupOptions extends WaitOptions {
  readonly to?: string;
  readonly bucket?: boolean;
}

/** The job has the bucket's credentials and the key to encrypt to, so the user needs neither. */
async function runJob({ name, kubernetes, outputs }: TalosConnection, seconds: number): Promise<void> {
  if (!outputs.etcd_backup_url)
    throw new InputError([`${name}: was not deployed with etcd_backup, so it has no bucket; leave --bucket out`]);
  const job = `${BACKUP_NAME}-manual-${Date.now()}`;
  await kubernetes.call(["create", "job", job, "--namespace", BACKUP_NAMESPACE, `--from=cronjob/${BACKUP_NAME}`]);
  let status: Conditions | undefined;
  await waitUntil(async () => {
    status = (await kubernetes.find<{ status?: Conditions }>("job", BACKUP_NAMESPACE, job))?.status;
    return hasCondition(status, "Complete") || hasCondition(status, "Failed") ? [] : [`the job ${job} has not ended`];
  }, seconds);
  if (hasCondition(status, "Failed")) {
    throw new InputError([`the backup failed; see why with: kubectl --namespace ${BACKUP_NAMESPACE} logs job/${job}`]);
  }
  console.log(`Stored a backup in ${outputs.etcd_backup_url}`);
}

export async function runBackup(env: string, options: BackupOptions): Promise<void> {
  if (options.to && existsSync(options.to)) throw new InputError([`${options.to}: exists; name a new file`]);
  const cluster = await connectToTalos(env, options);
  if (options.bucket) return runJob(cluster, options.timeout);
  const file = options.to ?? datedFile(cluster.name, "etcd", "snapshot");
  await saveSnapshot(cluster, file, options.timeout);
  console.log(`Saved ${file}, which holds every Secret of the cluster`);
}
