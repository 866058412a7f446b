import { DescribeClusterCommand } from "@aws-sdk/client-eks";
import { sortedUnique } from "../../core/collections";
import { ownershipTagKey } from "../../modules/aws/rules/tags";
import { isNotFound, tagsOf, type Aws } from "../aws";
import { findLaunchTemplates, findNetworkInterfaces, liveInstances, tagged } from "./compute";
import { isClustersOwnNode } from "./ownership";

const MOST_NAMED = 3;

async function eksCluster(aws: Aws, name: string): Promise<string[]> {
  try {
    const { cluster } = await aws.eks.send(new DescribeClusterCommand({ name }));
    return [`the EKS cluster is ${cluster?.status}`];
  } catch (error) {
    if (isNotFound(error)) return [];
    if ((error as Error).name !== "AccessDeniedException") throw error;
    // Credentials for a Talos cluster may lack EKS permissions, but EC2 lists the interfaces of an EKS control plane.
    const found = await findNetworkInterfaces(aws, [{ Name: "description", Values: [`Amazon EKS ${name}`] }]);
    return found.map(({ NetworkInterfaceId }) => `${NetworkInterfaceId} belongs to the EKS cluster`);
  }
}

async function nodes(aws: Aws, cluster: string): Promise<{ controlPlanes: string[]; others: string[] }> {
  const Values = ["NodeType", "KubernetesCluster", ownershipTagKey(cluster)];
  const all = (await liveInstances(aws, [{ Name: "tag-key", Values }]))
    .map(({ InstanceId, State, Tags }) => ({ state: `${InstanceId} is ${State?.Name}`, tags: tagsOf(Tags) }))
    .filter(({ tags }) => isClustersOwnNode(tags, cluster));
  const states = (isControlPlane: boolean): string[] =>
    all.filter(({ tags }) => (tags.NodeType === "control-plane") === isControlPlane).map(({ state }) => state);
  return { controlPlanes: states(true), others: states(false) };
}

/** Finds pools by their launch templates, because an empty pool of an on-premises cluster has no instances. */
async function pools(aws: Aws, cluster: string): Promise<string[]> {
  return (await findLaunchTemplates(aws, [tagged("Cluster", cluster)]))
    .filter(({ Tags }) => isClustersOwnNode(tagsOf(Tags), cluster))
    .map(({ LaunchTemplateName }) => `the launch template ${LaunchTemplateName} exists`);
}

/**
 * Returns the evidence that a cluster of this name exists in the region, if there is any. Controllers tag resources by
 * cluster name alone, so a cluster on any platform counts, whichever platform the variables file describes.
 */
export async function liveCluster(aws: Aws, cluster: string): Promise<string | undefined> {
  const { controlPlanes, others } = await nodes(aws, cluster);
  const signs = {
    "its control plane": [...controlPlanes, ...(await eksCluster(aws, cluster))],
    nodes: others,
    pools: await pools(aws, cluster),
  };
  const [part, found] = Object.entries(signs).find(([, { length }]) => length > 0) ?? [];
  if (!found) return undefined;
  const more = found.length > MOST_NAMED ? `, and ${found.length - MOST_NAMED} more` : "";
  return `${cluster} still has ${part} (${sortedUnique(found).slice(0, MOST_NAMED).join(", ")}${more})`;
}
