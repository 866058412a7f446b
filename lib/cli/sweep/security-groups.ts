import {
  DeleteSecurityGroupCommand,
  paginateDescribeSecurityGroups,
  RevokeSecurityGroupEgressCommand,
  RevokeSecurityGroupIngressCommand,
  type IpPermission,
  type SecurityGroup,
} from "@aws-sdk/client-ec2";
import { collect, isNotFound, tagsOf, type Aws } from "./aws";
import { Obstacle, type Kind } from "./leftover";
import { isControllersGroup, isNodeSecurityGroup } from "./ownership";

export function allSecurityGroups({ ec2 }: Aws): Promise<SecurityGroup[]> {
  return collect(paginateDescribeSecurityGroups({ client: ec2, pageSize: 1000 }, {}), (page) => page.SecurityGroups);
}

/** AWS merges the rules for one port into one permission. This picks out the part that names a group. */
function naming(GroupId: string, permissions: readonly IpPermission[] = []): IpPermission[] {
  return permissions
    .filter(({ UserIdGroupPairs = [] }) => UserIdGroupPairs.some((pair) => pair.GroupId === GroupId))
    .map(({ IpProtocol, FromPort, ToPort }) => ({ IpProtocol, FromPort, ToPort, UserIdGroupPairs: [{ GroupId }] }));
}

const isControllers = ({ Tags, Description = "" }: SecurityGroup, cluster: string): boolean =>
  isControllersGroup(tagsOf(Tags), Description, cluster);

/** A group cannot go while a rule names it. Controllers put such rules in their own groups and in the nodes'. */
async function revokeRulesNaming(
  id: string,
  all: readonly SecurityGroup[],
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
      if (ingress[0]) await ec2.send(new RevokeSecurityGroupIngressCommand({ GroupId, IpPermissions: ingress }));
      if (egress[0]) await ec2.send(new RevokeSecurityGroupEgressCommand({ GroupId, IpPermissions: egress }));
    } catch (error) {
      // The group that held the rule has been deleted first.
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
          await aws.ec2.send(new DeleteSecurityGroupCommand({ GroupId }));
          return true;
        };
        return { name: `${GroupId} ${GroupName}`, vpcId, tags: tagsOf(Tags), remove };
      });
  },
};
