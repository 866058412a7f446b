import { StartSnapshotCommand } from "@aws-sdk/client-ebs";
import type { EC2Client } from "@aws-sdk/client-ec2";
import { SingleBar } from "cli-progress";
import { randomUUID } from "node:crypto";
import { InputError } from "../../core/problems";
import { importedImageName } from "../../modules/aws/rules/images";
import type { Tags } from "../../modules/aws/rules/tags";
import { wrongAccount } from "../aws";
import { BLOCK_BYTES, isTransient, writeDisk, type Upload } from "./blocks";
import { openDisk, type Disk } from "./disk";
import { abandonedSnapshots, discard, imageAvailable, IMPORT_TAG, register, snapshotCompleted } from "./ec2";
import { describeImage, type Need } from "./needs";
import { retrying } from "./retry";
import type { Source } from "./source";

export interface Importer extends Upload {
  readonly ec2: EC2Client;
  /** The account that the credentials must belong to. @default any */
  readonly accountId?: string;
  readonly tags: Tags;
  readonly warn: (line: string) => void;
}

/** The time without a block after which AWS cancels a snapshot. It outlasts a stalled download and its retries. */
const SNAPSHOT_TIMEOUT_MINUTES = 20;

const LONGEST_DESCRIPTION = 255;

async function writeWithProgress(upload: Upload, snapshotId: string, disk: Disk): Promise<void> {
  const format = "{bar} {percentage}% of {mib} MiB, {eta_formatted} left";
  const bar = new SingleBar({ format, etaBuffer: 2000, noTTYOutput: true, notTTYSchedule: 30_000, linewrap: true });
  bar.start(Math.ceil(disk.bytes / BLOCK_BYTES), 0, { mib: Math.ceil(disk.bytes / 2 ** 20) });
  await writeDisk(upload, snapshotId, disk, () => bar.increment()).finally(() => bar.stop());
}

/** Creates an AMI and returns its id. After a failure or an interrupt, the AMI and its snapshot are deleted. */
export async function importImage(importer: Importer, image: Need, source: Source): Promise<string> {
  const { ec2, ebs, accountId, signal, warn } = importer;
  const name = importedImageName(image);
  for (const id of await abandonedSnapshots(ec2, name)) (await discard(ec2, id)).forEach(warn);

  const disk = await openDisk(source.name, source.read(importer));
  const { sizeGiB } = disk;
  if (sizeGiB > image.smallestRootVolumeGiB) {
    throw new InputError([
      `${source.name}: needs ${sizeGiB} GiB, but a root volume that is to hold it has ${image.smallestRootVolumeGiB}; raise root_volume_size`,
    ]);
  }
  const description = describeImage(image).slice(0, LONGEST_DESCRIPTION);
  const tags = Object.entries({ ...importer.tags, Name: name, [IMPORT_TAG]: name }).map(([Key, Value]) => ({
    Key,
    Value,
  }));
  const start = new StartSnapshotCommand({
    VolumeSize: sizeGiB,
    Description: description,
    Tags: tags,
    Encrypted: true,
    Timeout: SNAPSHOT_TIMEOUT_MINUTES,
    ClientToken: randomUUID(),
  });
  // Requests that create a resource are never aborted, because the id in the response is needed for the cleanup.
  const snapshot = await retrying(importer, isTransient, () => ebs.send(start));
  const snapshotId = snapshot.SnapshotId as string;
  let ownImageId: string | undefined;
  try {
    // The account is validated again, because `checkAccount` cannot identify it in a region that has no VPC yet.
    if (accountId && snapshot.OwnerId !== accountId) throw wrongAccount(accountId, snapshot.OwnerId);
    await writeWithProgress(importer, snapshotId, disk);
    await snapshotCompleted(ec2, snapshotId, signal);
    signal.throwIfAborted();
    const { id, isOurs } = await register(ec2, { image, snapshotId, sizeGiB, description, tags });
    if (isOurs) ownImageId = id;
    await imageAvailable(ec2, id, signal);
    if (!isOurs) (await discard(ec2, snapshotId)).forEach(warn);
    return id;
  } catch (error) {
    (await discard(ec2, snapshotId, ownImageId)).forEach(warn);
    throw error;
  }
}
