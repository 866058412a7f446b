import * as S3 from "@aws-sdk/client-s3";
import { InputError } from "../../core/problems";
import { backupStackName, isBackupBucketName } from "../../modules/aws/rules/backups";
import type { Tags } from "../../modules/aws/rules/tags";
import { collect, tagsOf, type Aws, type Target } from "../aws";
import type { Kind, Leftover } from "./leftover";

async function emptyAndDelete({ s3 }: Aws, Bucket: string): Promise<boolean> {
  for (;;) {
    const { Versions = [], DeleteMarkers = [] } = await s3.send(new S3.ListObjectVersionsCommand({ Bucket }));
    const Objects = [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) => ({ Key, VersionId }));
    if (Objects.length === 0) break;
    const { Errors = [] } = await s3.send(new S3.DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }));
    // S3 then refuses to delete the bucket, and says that it is not empty.
    if (Errors.length > 0) break;
  }
  await s3.send(new S3.DeleteBucketCommand({ Bucket }));
  return true;
}

async function tagsOfBucket({ s3 }: Aws, Bucket: string): Promise<Tags> {
  try {
    return tagsOf((await s3.send(new S3.GetBucketTaggingCommand({ Bucket }))).TagSet);
  } catch (error) {
    if ((error as Error).name === "NoSuchTagSet") return {};
    throw error;
  }
}

async function backupBuckets(aws: Aws, { clusterName, region }: Target): Promise<Leftover[]> {
  const query = { Prefix: backupStackName(clusterName), BucketRegion: region };
  const listed = await collect(S3.paginateListBuckets({ client: aws.s3 }, query), (page) => page.Buckets);
  const names = listed.map(({ Name = "" }) => Name).filter((name) => isBackupBucketName(name, clusterName));
  const all = await Promise.all(names.map(async (name) => ({ name, tags: await tagsOfBucket(aws, name) })));
  return all.filter(({ tags }) => tags.Cluster === clusterName);
}

/** Finds the buckets of etcd's backups, which outlive their cluster. Only those in `named` may be deleted. */
export async function findBuckets(
  aws: Aws,
  target: Target,
  named: readonly string[],
  print: (line: string) => void,
): Promise<Kind> {
  const found = await backupBuckets(aws, target).catch((error: Error) => {
    // Credentials that were made for sweeping may have no permissions in S3.
    if (error.name !== "AccessDenied" || named.length > 0) throw error;
    print("Not looking for buckets of backups, as that needs s3:ListAllMyBuckets and s3:GetBucketTagging.");
    return [];
  });
  const names = found.map(({ name }) => name);
  const unknown = named.filter((name) => !names.includes(name));
  if (unknown.length > 0) {
    const fix = names.length > 0 ? `name ${names.join(" or ")}` : "it has none";
    throw new InputError(unknown.map((name) => `--bucket ${name}: not a bucket of this cluster's backups; ${fix}`));
  }
  const leftovers = found.map(({ name, tags }) => ({
    name,
    tags,
    kept: named.includes(name) ? undefined : `to delete it and its backups, add --bucket ${name}`,
    remove: (): Promise<boolean> => emptyAndDelete(aws, name),
  }));
  return { noun: "backup bucket", find: () => Promise.resolve(leftovers) };
}
