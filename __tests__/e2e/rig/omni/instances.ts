import { EC2 } from "@aws-sdk/client-ec2";
import type { Moto } from "../aws/moto";
import { instances } from "../aws/user-data";

/** The instances that are not terminated. moto gives a group's instances default metadata options, EC2 their template's. */
export async function launched(moto: Moto) {
  const ec2 = new EC2(moto.config);
  const describe = async ({ InstanceId, Tags, MetadataOptions }: Awaited<ReturnType<typeof instances>>[number]) => {
    const tags = Object.fromEntries(Tags!.map(({ Key, Value }) => [Key!, Value!]));
    // A pool's template has the name of its group.
    const LaunchTemplateName = tags["aws:autoscaling:groupName"];
    const template = LaunchTemplateName ? await ec2.describeLaunchTemplateVersions({ LaunchTemplateName }) : undefined;
    const inherited = template?.LaunchTemplateVersions!.at(-1)!.LaunchTemplateData!.MetadataOptions;
    return { id: InstanceId!, tags, metadata: inherited ?? MetadataOptions };
  };
  return Promise.all((await instances(ec2)).map(describe));
}
