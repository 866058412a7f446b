import { paginateDescribeVpcs } from "@aws-sdk/client-ec2";
import { DescribeClusterCommand } from "@aws-sdk/client-eks";
import { sortedUnique } from "../../core/collections";
import { InputError } from "../../core/problems";
import { collect, isNotFound, tagsOf, type Aws, type Target } from "./aws";
import { liveInstances, tagged } from "./compute";
import type { Leftover } from "./leftover";
import { otherCluster } from "./ownership";
import { allSecurityGroups } from "./security-groups";

/** Every VPC has a security group, which names its account. A region without one holds nothing that costs money. */
export async function checkAccount(aws: Aws, { accountId }: Target): Promise<void> {
  if (!accountId) return;
  const owners = sortedUnique((await allSecurityGroups(aws)).flatMap(({ OwnerId }) => OwnerId ?? []));
  if (owners.length === 0 || owners.includes(accountId)) return;
  throw new InputError([
    `aws_account_id = "${accountId}": the credentials are for account ${owners.join(" or ")}; use that of the file`,
  ]);
}

/** What is left of the control plane, in words. While any is, its controllers may use or remake what they made. */
export async function controlPlane(aws: Aws, { clusterName, isEks }: Target): Promise<string | undefined> {
  if (!isEks) {
    const found = await liveInstances(aws, [tagged("Cluster", clusterName), tagged("NodeType", "control-plane")]);
    return found.map(({ InstanceId, State }) => `${InstanceId} is ${State?.Name}`).join(", ") || undefined;
  }
  try {
    const { cluster } = await aws.eks.send(new DescribeClusterCommand({ name: clusterName }));
    return `the EKS cluster is ${cluster?.status}`;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** Says why a leftover has to stay, if it does. */
export type Keeper = (leftover: Leftover) => string | undefined;

/** Kubernetes tags by name alone, so a cluster of the same name in another VPC looks just like this one. */
export async function keeperFor({ ec2 }: Aws, { clusterName, existingVpcId }: Target): Promise<Keeper> {
  const vpcs = await collect(paginateDescribeVpcs({ client: ec2, pageSize: 1000 }, {}), (page) => page.Vpcs);
  const foreign = vpcs
    .filter(({ VpcId, Tags }) => (existingVpcId ? VpcId !== existingVpcId : tagsOf(Tags).Cluster !== clusterName))
    .map(({ VpcId }) => VpcId);
  return ({ tags, vpcId, remove }) => {
    if (!remove) return "volumes are never deleted";
    // A target group outlives its VPC, so one that is gone is not foreign.
    if (foreign.includes(vpcId)) return `it is in ${vpcId}, which is not this cluster's VPC`;
    const other = otherCluster(tags, clusterName);
    return other && `it is also tagged for the cluster ${other}`;
  };
}
