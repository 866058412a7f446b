import * as EC2 from "@aws-sdk/client-ec2";
import { ownershipTagKey } from "../../modules/aws/rules/tags";
import { collect, tagsOf, type Aws } from "../aws";
import { removedBy, type Kind } from "./leftover";
import { isCsiVolume, isKarpenters } from "./ownership";

/** The largest page size that all of the EC2 calls in this file accept. */
const pageSize = 200;

export const tagged = (key: string, value: string): EC2.Filter => ({ Name: `tag:${key}`, Values: [value] });

export async function liveInstances({ ec2 }: Aws, Filters: EC2.Filter[]): Promise<EC2.Instance[]> {
  const pages = EC2.paginateDescribeInstances({ client: ec2, pageSize }, { Filters });
  const all = await collect(pages, (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances));
  return all.filter(({ State }) => State?.Name !== "terminated");
}

export function findLaunchTemplates({ ec2 }: Aws, Filters: EC2.Filter[]): Promise<EC2.LaunchTemplate[]> {
  return collect(
    EC2.paginateDescribeLaunchTemplates({ client: ec2, pageSize }, { Filters }),
    (page) => page.LaunchTemplates,
  );
}

export function findNetworkInterfaces({ ec2 }: Aws, Filters: EC2.Filter[]): Promise<EC2.NetworkInterface[]> {
  const pages = EC2.paginateDescribeNetworkInterfaces({ client: ec2, pageSize }, { Filters });
  return collect(pages, (page) => page.NetworkInterfaces);
}

export const instances: Kind = {
  noun: "Karpenter instance",
  async find(aws, cluster) {
    const all = await liveInstances(aws, [tagged(ownershipTagKey(cluster), "owned")]);
    return all
      .map(({ InstanceId: name = "", VpcId: vpcId, Tags }) => {
        let asked = false;
        const remove = async (): Promise<boolean> => {
          if (!asked) await aws.ec2.send(new EC2.TerminateInstancesCommand({ InstanceIds: [name] }));
          asked = true;
          return (await liveInstances(aws, [{ Name: "instance-id", Values: [name] }])).length === 0;
        };
        return { name, vpcId, tags: tagsOf(Tags), remove };
      })
      .filter(({ tags }) => isKarpenters(tags, cluster));
  },
};

export const launchTemplates: Kind = {
  noun: "Karpenter launch template",
  async find(aws, cluster) {
    return (await findLaunchTemplates(aws, [tagged(ownershipTagKey(cluster), "owned")]))
      .map(({ LaunchTemplateId, LaunchTemplateName: name = "", Tags }) => ({
        name,
        tags: tagsOf(Tags),
        remove: removedBy(() => aws.ec2.send(new EC2.DeleteLaunchTemplateCommand({ LaunchTemplateId }))),
      }))
      .filter(({ tags }) => isKarpenters(tags, cluster));
  },
};

/** The interfaces that the VPC CNI leaks when a node is terminated at a bad moment. They block deleting the subnet. */
export const networkInterfaces: Kind = {
  noun: "network interface",
  async find(aws, cluster) {
    return (await findNetworkInterfaces(aws, [tagged("cluster.k8s.amazonaws.com/name", cluster)]))
      .filter(({ Status }) => Status === "available")
      .map(({ NetworkInterfaceId: name = "", VpcId: vpcId, TagSet }) => ({
        name,
        vpcId,
        tags: tagsOf(TagSet),
        remove: removedBy(() => aws.ec2.send(new EC2.DeleteNetworkInterfaceCommand({ NetworkInterfaceId: name }))),
      }));
  },
};

export const volumes: Kind = {
  noun: "volume",
  async find({ ec2 }, cluster) {
    const Filters = [{ Name: "tag-key", Values: ["CSIVolumeName"] }];
    return (await collect(EC2.paginateDescribeVolumes({ client: ec2, pageSize }, { Filters }), (page) => page.Volumes))
      .map(({ VolumeId, Size, Tags }) => ({ name: `${VolumeId} of ${Size} GiB`, tags: tagsOf(Tags) }))
      .filter(({ tags }) => isCsiVolume(tags, cluster));
  },
};
