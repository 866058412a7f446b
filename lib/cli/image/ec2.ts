import * as EC2 from "@aws-sdk/client-ec2";
import { InputError } from "../../core/problems";
import { importedImageName, ROOT_DEVICE_NAME, type TalosImage } from "../../modules/aws/rules/images";
import { ec2Architecture } from "../../modules/aws/rules/instance-types";
import { isNotFound } from "../aws";
import { pause } from "./retry";

/** The key of the tag that marks an imported snapshot. The tag's value is the image's name. */
export const IMPORT_TAG = "TalosImage";

const LONGEST_WAIT_MINUTES = 60;

export async function findImage(ec2: EC2.EC2Client, owner: string, name: string): Promise<EC2.Image | undefined> {
  const query = { Owners: [owner], Filters: [{ Name: "name", Values: [name] }], IncludeDeprecated: true };
  return (await ec2.send(new EC2.DescribeImagesCommand(query))).Images?.[0];
}

/** Returns the ids of the snapshots that killed imports left behind, once AWS has put them in the error state. */
export async function abandonedSnapshots(ec2: EC2.EC2Client, name: string): Promise<string[]> {
  const Filters = [
    { Name: `tag:${IMPORT_TAG}`, Values: [name] },
    { Name: "status", Values: ["error"] },
  ];
  const { Snapshots = [] } = await ec2.send(new EC2.DescribeSnapshotsCommand({ OwnerIds: ["self"], Filters }));
  return Snapshots.flatMap(({ SnapshotId }) => SnapshotId ?? []);
}

/** Polls while a resource is pending or not yet known to EC2. Any other state than `goal` throws an error. */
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

export function snapshotCompleted(ec2: EC2.EC2Client, id: string, signal: AbortSignal): Promise<void> {
  return reach(id, "completed", signal, async () => {
    const [snapshot] = (await ec2.send(new EC2.DescribeSnapshotsCommand({ SnapshotIds: [id] }))).Snapshots ?? [];
    return [snapshot?.State, snapshot?.StateMessage];
  });
}

export function imageAvailable(ec2: EC2.EC2Client, id: string, signal: AbortSignal): Promise<void> {
  return reach(id, "available", signal, async () => {
    const [image] = (await ec2.send(new EC2.DescribeImagesCommand({ ImageIds: [id] }))).Images ?? [];
    return [image?.State, image?.StateReason?.Message];
  });
}

export interface Registration {
  readonly image: TalosImage;
  readonly snapshotId: string;
  readonly sizeGiB: number;
  readonly description: string;
  readonly tags: EC2.Tag[];
}

/**
 * Registers the AMI, and returns its id and whether this snapshot backs it. The name may already be taken, either by
 * another import that finished first or by this call itself, if the response was lost and the SDK retried the request.
 */
export async function register(
  ec2: EC2.EC2Client,
  registration: Registration,
): Promise<{ id: string; isOurs: boolean }> {
  const { image, snapshotId, sizeGiB } = registration;
  const name = importedImageName(image);
  const command = new EC2.RegisterImageCommand({
    Name: name,
    Description: registration.description,
    Architecture: ec2Architecture(image.architecture) as EC2.ArchitectureValues,
    VirtualizationType: "hvm",
    // Graviton instances boot only with UEFI.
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

/** Deletes an import's AMI and snapshot. If AWS refuses, the result is a warning that names what is left. */
export async function discard(ec2: EC2.EC2Client, snapshotId: string, imageId?: string): Promise<string[]> {
  let left = imageId ? `${imageId} and ${snapshotId}` : snapshotId;
  try {
    if (imageId) await ec2.send(new EC2.DeregisterImageCommand({ ImageId: imageId }));
    left = snapshotId;
    await ec2.send(new EC2.DeleteSnapshotCommand({ SnapshotId: snapshotId }));
    return [];
  } catch (error) {
    return [`${left} could not be deleted (${(error as Error).name}) and may be billed; delete what is left by hand`];
  }
}
