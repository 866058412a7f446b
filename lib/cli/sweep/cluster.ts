import { paginateDescribeVpcs } from "@aws-sdk/client-ec2";
import { sortedUnique } from "../../core/collections";
import { collect, tagsOf, wrongAccount, type Aws, type Target } from "../aws";
import type { Leftover } from "./leftover";
import { otherCluster } from "./ownership";
import { allSecurityGroups } from "./security-groups";

/**
 * Validates that the credentials belong to the expected account, which it reads from the security groups. Every VPC has
 * one, and a region without a VPC holds nothing that costs money.
 */
export async function checkAccount(aws: Aws, { accountId }: Target): Promise<void> {
  if (!accountId) return;
  const owners = sortedUnique((await allSecurityGroups(aws)).flatMap(({ OwnerId }) => OwnerId ?? []));
  if (owners.length > 0 && !owners.includes(accountId)) throw wrongAccount(accountId, owners.join(" or "));
}

/** A function that returns the reason why a leftover must not be deleted, or undefined if it may be. */
export type Keeper = (leftover: Leftover) => string | undefined;

/** Returns the cluster's `Keeper`. It compares VPCs, because clusters of the same name get identical tags. */
export async function keeperFor({ ec2 }: Aws, { clusterName, existingVpcId }: Target): Promise<Keeper> {
  const vpcs = await collect(paginateDescribeVpcs({ client: ec2, pageSize: 1000 }, {}), (page) => page.Vpcs);
  const foreign = vpcs
    .filter(({ VpcId, Tags }) => (existingVpcId ? VpcId !== existingVpcId : tagsOf(Tags).Cluster !== clusterName))
    .map(({ VpcId }) => VpcId);
  return ({ tags, vpcId, remove, kept }) => {
    if (kept) return kept;
    if (!remove) return "volumes are never deleted";
    // A target group can outlive its VPC, so a VPC that has been deleted does not count as foreign.
    if (foreign.includes(vpcId)) return `it is in ${vpcId}, which is not this cluster's VPC`;
    const other = otherCluster(tags, clusterName);
    return other && `it is also tagged for the cluster ${other}`;
  };
}
