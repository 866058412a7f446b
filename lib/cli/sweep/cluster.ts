import { paginateDescribeVpcs } from "@aws-sdk/client-ec2";
import { sortedUnique } from "../../core/collections";
import { InputError } from "../../core/problems";
import { collect, tagsOf, type Aws, type Target } from "./aws";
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
