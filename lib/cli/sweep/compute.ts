import {
  DeleteLaunchTemplateCommand,
  DeleteNetworkInterfaceCommand,
  paginateDescribeInstances,
  paginateDescribeLaunchTemplates,
  paginateDescribeNetworkInterfaces,
  paginateDescribeVolumes,
  TerminateInstancesCommand,
  type Filter,
  type Instance,
  type LaunchTemplate,
  type NetworkInterface,
} from "@aws-sdk/client-ec2";
import { ownershipTagKey } from "../../core/aws/tags";
import { collect, tagsOf, type Aws } from "./aws";
import { removedBy, type Kind } from "./leftover";
import { isCsiVolume, isKarpenters } from "./ownership";

/** The most that every one of these calls takes. */
const pageSize = 200;

export const tagged = (key: string, value: string): Filter => ({ Name: `tag:${key}`, Values: [value] });

/** The instances that match and are not terminated. */
export async function liveInstances({ ec2 }: Aws, Filters: Filter[]): Promise<Instance[]> {
  const pages = paginateDescribeInstances({ client: ec2, pageSize }, { Filters });
  const all = await collect(pages, (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances));
  return all.filter(({ State }) => State?.Name !== "terminated");
}

export function findLaunchTemplates({ ec2 }: Aws, Filters: Filter[]): Promise<LaunchTemplate[]> {
  return collect(
    paginateDescribeLaunchTemplates({ client: ec2, pageSize }, { Filters }),
    (page) => page.LaunchTemplates,
  );
}

export function findNetworkInterfaces({ ec2 }: Aws, Filters: Filter[]): Promise<NetworkInterface[]> {
  const pages = paginateDescribeNetworkInterfaces({ client: ec2, pageSize }, { Filters });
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
          if (!asked) await aws.ec2.send(new TerminateInstancesCommand({ InstanceIds: [name] }));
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
        remove: removedBy(() => aws.ec2.send(new DeleteLaunchTemplateCommand({ LaunchTemplateId }))),
      }))
      .filter(({ tags }) => isKarpenters(tags, cluster));
  },
};

/** The VPC CNI leaves one behind when its node is terminated at the wrong moment. It holds on to its subnet. */
export const networkInterfaces: Kind = {
  noun: "network interface",
  async find(aws, cluster) {
    return (await findNetworkInterfaces(aws, [tagged("cluster.k8s.amazonaws.com/name", cluster)]))
      .filter(({ Status }) => Status === "available")
      .map(({ NetworkInterfaceId: name = "", VpcId: vpcId, TagSet }) => ({
        name,
        vpcId,
        tags: tagsOf(TagSet),
        remove: removedBy(() => aws.ec2.send(new DeleteNetworkInterfaceCommand({ NetworkInterfaceId: name }))),
      }));
  },
};

export const volumes: Kind = {
  noun: "volume",
  async find({ ec2 }, cluster) {
    const Filters = [{ Name: "tag-key", Values: ["CSIVolumeName"] }];
    return (await collect(paginateDescribeVolumes({ client: ec2, pageSize }, { Filters }), (page) => page.Volumes))
      .map(({ VolumeId, Size, Tags }) => ({ name: `${VolumeId} of ${Size} GiB`, tags: tagsOf(Tags) }))
      .filter(({ tags }) => isCsiVolume(tags, cluster));
  },
};
