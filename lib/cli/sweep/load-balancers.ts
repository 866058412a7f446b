import * as classic from "@aws-sdk/client-elastic-load-balancing";
import * as v2 from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Tags } from "../../modules/aws/rules/tags";
import { collect, isNotFound, tagsOf, type Aws } from "../aws";
import { removedBy, type Kind, type Leftover } from "./leftover";
import { isControllersLoadBalancer } from "./ownership";

/** The most resources that one DescribeTags request accepts. */
const BATCH = 20;

type TagReader = (ids: string[]) => Promise<(readonly [string | undefined, Tags])[]>;

/** Reads the tags of a batch. One deleted resource fails the whole request, so the batch is then read one by one. */
async function readTags(ids: string[], read: TagReader): ReturnType<TagReader> {
  try {
    return await read(ids);
  } catch (error) {
    if (!isNotFound(error)) throw error;
    return ids.length > 1 ? (await Promise.all(ids.map((id) => readTags([id], read)))).flat() : [];
  }
}

/** Returns the resources that the cluster's controllers created. The ELB APIs list a whole region, without tags. */
async function controllersOwn(
  listed: readonly (Omit<Leftover, "tags"> & { id: string })[],
  read: TagReader,
  cluster: string,
): Promise<Leftover[]> {
  const tags = new Map<string | undefined, Tags>();
  for (let start = 0; start < listed.length; start += BATCH) {
    const ids = listed.slice(start, start + BATCH).map(({ id }) => id);
    for (const [id, found] of await readTags(ids, read)) tags.set(id, found);
  }
  return listed
    .map((item) => ({ ...item, tags: tags.get(item.id) ?? {} }))
    .filter((item) => isControllersLoadBalancer(item.tags, cluster));
}

function byArn({ elb }: Aws): TagReader {
  return async (ResourceArns) => {
    const { TagDescriptions = [] } = await elb.send(new v2.DescribeTagsCommand({ ResourceArns }));
    return TagDescriptions.map(({ ResourceArn, Tags }) => [ResourceArn, tagsOf(Tags)]);
  };
}

export const loadBalancers: Kind = {
  noun: "load balancer",
  async find(aws, cluster) {
    const all = await collect(v2.paginateDescribeLoadBalancers({ client: aws.elb }, {}), (page) => page.LoadBalancers);
    const listed = all.map(({ LoadBalancerArn: id = "", LoadBalancerName: name = "", VpcId: vpcId }) => ({
      id,
      name,
      vpcId,
      remove: removedBy(() => aws.elb.send(new v2.DeleteLoadBalancerCommand({ LoadBalancerArn: id }))),
    }));
    return controllersOwn(listed, byArn(aws), cluster);
  },
};

export const targetGroups: Kind = {
  noun: "target group",
  async find(aws, cluster) {
    const all = await collect(v2.paginateDescribeTargetGroups({ client: aws.elb }, {}), (page) => page.TargetGroups);
    const listed = all.map(({ TargetGroupArn: id = "", TargetGroupName: name = "", VpcId: vpcId }) => ({
      id,
      name,
      vpcId,
      remove: removedBy(() => aws.elb.send(new v2.DeleteTargetGroupCommand({ TargetGroupArn: id }))),
    }));
    return controllersOwn(listed, byArn(aws), cluster);
  },
};

export const classicLoadBalancers: Kind = {
  noun: "classic load balancer",
  async find({ classic: client }, cluster) {
    const pages = classic.paginateDescribeLoadBalancers({ client }, {});
    const all = await collect(pages, (page) => page.LoadBalancerDescriptions);
    const listed = all.map(({ LoadBalancerName: name = "", VPCId: vpcId }) => ({
      id: name,
      name,
      vpcId,
      remove: removedBy(() => client.send(new classic.DeleteLoadBalancerCommand({ LoadBalancerName: name }))),
    }));
    const byName: TagReader = async (LoadBalancerNames) => {
      const { TagDescriptions = [] } = await client.send(new classic.DescribeTagsCommand({ LoadBalancerNames }));
      return TagDescriptions.map(({ LoadBalancerName, Tags }) => [LoadBalancerName, tagsOf(Tags)]);
    };
    return controllersOwn(listed, byName, cluster);
  },
};
