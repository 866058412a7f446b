import {
  DeleteSnapshotCommand,
  DeregisterImageCommand,
  DescribeImagesCommand,
  DescribeSnapshotsCommand,
  RegisterImageCommand,
  type ArchitectureValues,
  type EC2Client,
  type Image,
  type Tag,
} from "@aws-sdk/client-ec2";
import { importedImageName, ROOT_DEVICE_NAME, type TalosImage } from "../../core/aws/images";
import { ec2Architecture } from "../../core/aws/instance-types";
import { InputError } from "../../core/problems";
import { isNotFound } from "../sweep/aws";
import { pause } from "./retry";

/** Marks the snapshots of imports. Its value is the image's name. */
export const IMPORT_TAG = "TalosImage";

const LONGEST_WAIT_MINUTES = 60;

export async function findImage(ec2: EC2Client, owner: string, name: string): Promise<Image | undefined> {
  const query = { Owners: [owner], Filters: [{ Name: "name", Values: [name] }], IncludeDeprecated: true };
  return (await ec2.send(new DescribeImagesCommand(query))).Images?.[0];
}

/** Snapshots of imports that were killed outright, once AWS has given up on them. */
export async function abandonedSnapshots(ec2: EC2Client, name: string): Promise<string[]> {
  const Filters = [
    { Name: `tag:${IMPORT_TAG}`, Values: [name] },
    { Name: "status", Values: ["error"] },
  ];
  const { Snapshots = [] } = await ec2.send(new DescribeSnapshotsCommand({ OwnerIds: ["self"], Filters }));
  return Snapshots.flatMap(({ SnapshotId }) => SnapshotId ?? []);
}

/** Waits out `pending`, and the moments in which EC2 does not know a new id. Any other state than `goal` is a failure. */
async function reach(
  id: string,
  goal: string,
  signal: AbortSignal,
  look: () => Promise<[state?: string, reason?: string]>,
): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_MINUTES * 60_000;
  for (let round = 0; Date.now() < deadline; round++) {
    const [state = "pending", reason] = await look().catch((error: unknown) => {
      if (isNotFound(error)) return [];
      throw error;
    });
    if (state === goal) return;
    if (state !== "pending")
      throw new InputError([`${id}: AWS reports the state ${state}${reason ? `: ${reason}` : ""}`]);
    await pause(round, signal);
  }
  throw new InputError([`${id}: still pending after ${LONGEST_WAIT_MINUTES} minutes`]);
}

export function snapshotCompleted(ec2: EC2Client, id: string, signal: AbortSignal): Promise<void> {
  return reach(id, "completed", signal, async () => {
    const [snapshot] = (await ec2.send(new DescribeSnapshotsCommand({ SnapshotIds: [id] }))).Snapshots ?? [];
    return [snapshot?.State, snapshot?.StateMessage];
  });
}

export function imageAvailable(ec2: EC2Client, id: string, signal: AbortSignal): Promise<void> {
  return reach(id, "available", signal, async () => {
    const [image] = (await ec2.send(new DescribeImagesCommand({ ImageIds: [id] }))).Images ?? [];
    return [image?.State, image?.StateReason?.Message];
  });
}

export interface Registration {
  readonly image: TalosImage;
  readonly snapshotId: string;
  readonly sizeGiB: number;
  readonly description: string;
  readonly tags: Tag[];
}

/**
 * Gives the AMI's id, and whether it is backed by this snapshot. The name may prove taken: by another import that
 * finished first, or by this very call, if its answer was lost and the SDK repeated it.
 */
export async function register(ec2: EC2Client, registration: Registration): Promise<{ id: string; isOurs: boolean }> {
  const { image, snapshotId, sizeGiB } = registration;
  const name = importedImageName(image);
  const command = new RegisterImageCommand({
    Name: name,
    Description: registration.description,
    Architecture: ec2Architecture(image.architecture) as ArchitectureValues,
    VirtualizationType: "hvm",
    // Graviton has no other firmware to fall back on.
    BootMode: image.architecture === "arm64" ? "uefi" : "uefi-preferred",
    EnaSupport: true,
    ImdsSupport: "v2.0",
    RootDeviceName: ROOT_DEVICE_NAME,
    BlockDeviceMappings: [
      {
        DeviceName: ROOT_DEVICE_NAME,
        Ebs: { SnapshotId: snapshotId, VolumeSize: sizeGiB, VolumeType: "gp3", DeleteOnTermination: true },
      },
    ],
    TagSpecifications: [{ ResourceType: "image", Tags: registration.tags }],
  });
  try {
    return { id: (await ec2.send(command)).ImageId as string, isOurs: true };
  } catch (error) {
    const found = await findImage(ec2, "self", name);
    if (!found?.ImageId) throw error;
    return { id: found.ImageId, isOurs: found.BlockDeviceMappings?.[0]?.Ebs?.SnapshotId === snapshotId };
  }
}

/** Takes back what an import made. If AWS refuses, it gives a line that says what is left. */
export async function discard(ec2: EC2Client, snapshotId: string, imageId?: string): Promise<string[]> {
  let left = imageId ? `${imageId} and ${snapshotId}` : snapshotId;
  try {
    if (imageId) await ec2.send(new DeregisterImageCommand({ ImageId: imageId }));
    left = snapshotId;
    await ec2.send(new DeleteSnapshotCommand({ SnapshotId: snapshotId }));
    return [];
  } catch (error) {
    return [`${left} could not be deleted (${(error as Error).name}) and may be billed; delete what is left by hand`];
  }
}
