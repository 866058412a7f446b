import { EC2, type Filter, type Instance } from "@aws-sdk/client-ec2";
import { gunzipSync } from "node:zlib";
import type { Moto } from "./moto";

export interface UserData {
  kind: "instance" | "launch template";
  id: string;
  /** An instance's Name tag, or a template's name. */
  name: string;
  /** The size that EC2 limits: after base64 decoding, before unzipping. */
  bytes: number;
  text: string;
}

function decode(base64 = "") {
  const raw = Buffer.from(base64, "base64");
  const zipped = raw[0] === 0x1f && raw[1] === 0x8b;
  return { bytes: raw.length, text: (zipped ? gunzipSync(raw) : raw).toString() };
}

/** The instances that are not terminated. */
export async function instances(ec2: EC2, filters: Filter[] = []) {
  const { Reservations = [] } = await ec2.describeInstances({ Filters: filters });
  return Reservations.flatMap((group) => group.Instances ?? []).filter(({ State }) => State?.Name !== "terminated");
}

export async function userDataOf(ec2: EC2, { InstanceId, Tags }: Instance): Promise<UserData> {
  const { UserData } = await ec2.describeInstanceAttribute({ InstanceId, Attribute: "userData" });
  const name = Tags?.find(({ Key }) => Key === "Name")?.Value ?? InstanceId!;
  return { kind: "instance", id: InstanceId!, name, ...decode(UserData?.Value) };
}

/** The user data of every instance and of every launch template's latest version. */
export async function readUserData(moto: Moto): Promise<UserData[]> {
  const ec2 = new EC2(moto.config);
  const found = await Promise.all((await instances(ec2)).map((instance) => userDataOf(ec2, instance)));
  for (const template of (await ec2.describeLaunchTemplates({})).LaunchTemplates ?? []) {
    const id = template.LaunchTemplateId!;
    const Versions = [String(template.LatestVersionNumber)];
    const { LaunchTemplateVersions } = await ec2.describeLaunchTemplateVersions({ LaunchTemplateId: id, Versions });
    const encoded = LaunchTemplateVersions![0]!.LaunchTemplateData?.UserData;
    found.push({ kind: "launch template", id, name: template.LaunchTemplateName!, ...decode(encoded) });
  }
  return found;
}
