import { GetObjectCommand, paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import { createWriteStream } from "node:fs";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { InputError } from "../../core/problems";
import type { AwsAccess } from "../../terraform/backend";
import { clientConfig, collect, sent, targetIn } from "../aws";
import type { Deployment } from "./credentials";

export interface StoredBackup {
  readonly url: string;
  readonly time: Date;
}

/** The bucket of a cluster's scheduled backups, read with the user's own credentials. The job's cannot read it. */
export class BackupBucket {
  private readonly access: AwsAccess;
  private readonly s3: S3Client;

  constructor(private readonly deployment: Deployment) {
    const { aws, identity, workloads } = deployment.spec;
    const { endpoint, region = aws?.region ?? "us-east-1" } = workloads.etcdBackup ?? {};
    this.access = { ...(aws && !endpoint && targetIn(aws, identity)), region };
    this.s3 = new S3Client({ ...clientConfig(this.access), endpoint, forcePathStyle: Boolean(endpoint) });
  }

  async latest(): Promise<StoredBackup> {
    const { name, outputs } = this.deployment;
    const url = outputs.etcd_backup_url;
    if (!url)
      throw new InputError([
        `${name}: was not deployed with etcd_backup, so it has no bucket; name a snapshot with --from`,
      ]);
    const { Bucket, Key: Prefix } = locationOf(url);
    const pages = paginateListObjectsV2({ client: this.s3 }, { Bucket, Prefix, Delimiter: "/" });
    const [newest] = (
      await sent(
        collect(pages, (page) => page.Contents),
        this.access,
      )
    )
      .filter(({ Key = "" }) => /\.snap(\.age)?$/.test(Key))
      .map(({ Key, LastModified = new Date(0) }) => ({ url: `s3://${Bucket}/${Key}`, time: LastModified }))
      .sort((a, b) => b.time.getTime() - a.time.getTime());
    if (!newest) throw new InputError([`${url}: holds no backup`]);
    return newest;
  }

  async download(url: string, file: string): Promise<void> {
    const { Body } = await sent(this.s3.send(new GetObjectCommand(locationOf(url))), this.access);
    await pipeline(Body as Readable, createWriteStream(file, { mode: 0o600 })).catch(({ message }: Error) => {
      throw new InputError([`${url}: cannot be downloaded (${message})`]);
    });
  }
}

function locationOf(url: string): { Bucket: string; Key: string } {
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(url) ?? [];
  if (!Bucket || !Key) throw new InputError([`${url}: names no object; write s3://BUCKET/KEY`]);
  return { Bucket, Key };
}
