import * as EC2 from "@aws-sdk/client-ec2";
import { collect, isNotFound, tagsOf, type Aws } from "../aws";
import { Obstacle, type Kind } from "./leftover";
import { isControllersGroup, isNodeSecurityGroup } from "./ownership";

export function allSecurityGroups({ ec2 }: Aws): Promise<EC2.SecurityGroup[]> {
  return collect(
    EC2.paginateDescribeSecurityGroups({ client: ec2, pageSize: 1000 }, {}),
    (page) => page.SecurityGroups,
  );
}

/** Returns the rules that reference a security group. AWS merges all the rules for a port into one permission. */
function naming(GroupId: string, permissions: readonly EC2.IpPermission[] = []): EC2.IpPermission[] {
  return permissions
    .filter(({ UserIdGroupPairs = [] }) => UserIdGroupPairs.some((pair) => pair.GroupId === GroupId))
    .map(({ IpProtocol, FromPort, ToPort }) => ({ IpProtocol, FromPort, ToPort, UserIdGroupPairs: [{ GroupId }] }));
}

const isControllers = ({ Tags, Description = "" }: EC2.SecurityGroup, cluster: string): boolean =>
  isControllersGroup(tagsOf(Tags), Description, cluster);

/** Revokes the rules that reference a group and block its deletion, in the controllers' and the nodes' groups. */
async function revokeRulesNaming(
  id: string,
  all: readonly EC2.SecurityGroup[],
  { ec2 }: Aws,
  cluster: string,
): Promise<void> {
  const holders = all.filter(
    (group) =>
      group.GroupId !== id && naming(id, [group.IpPermissions ?? [], group.IpPermissionsEgress ?? []].flat())[0],
  );
  const foreign = holders.find(
    (group) => !isControllers(group, cluster) && !isNodeSecurityGroup(tagsOf(group.Tags), cluster),
  );
  if (foreign)
    throw new Obstacle(`a rule of ${foreign.GroupId}, which is not the cluster's, names it; remove that rule`);
  for (const { GroupId, IpPermissions, IpPermissionsEgress } of holders) {
    const [ingress, egress] = [naming(id, IpPermissions), naming(id, IpPermissionsEgress)];
    try {
      if (ingress[0]) await ec2.send(new EC2.RevokeSecurityGroupIngressCommand({ GroupId, IpPermissions: ingress }));
      if (egress[0]) await ec2.send(new EC2.RevokeSecurityGroupEgressCommand({ GroupId, IpPermissions: egress }));
    } catch (error) {
      // The group that held the rule may already have been deleted.
      if (!isNotFound(error)) throw error;
    }
  }
}

export const securityGroups: Kind = {
  noun: "security group",
  async find(aws, cluster) {
    const all = await allSecurityGroups(aws);
    return all
      .filter((group) => isControllers(group, cluster))
      .map(({ GroupId = "", GroupName, VpcId: vpcId, Tags }) => {
        let revoked: Promise<void> | undefined;
        const remove = async (): Promise<boolean> => {
          await (revoked ??= revokeRulesNaming(GroupId, all, aws, cluster));
          await aws.ec2.send(new EC2.DeleteSecurityGroupCommand({ GroupId }));
          return true;
        };
        return { name: `${GroupId} ${GroupName}`, vpcId, tags: tagsOf(Tags), remove };
      });
  },
};
