import { DescribeAutoScalingGroupsCommand, DetachInstancesCommand } from "@aws-sdk/client-auto-scaling";
import {
  CreateTagsCommand,
  DescribeLaunchTemplateVersionsCommand,
  TerminateInstancesCommand,
} from "@aws-sdk/client-ec2";
import { gunzipSync } from "node:zlib";
import { InputError } from "../../core/problems";
import { groupName } from "../../modules/aws/rules/groups";
import type { AwsClusterSpec } from "../../spec/cluster";
import { connect, sent, tagsOf, targetIn, type Aws, type Target } from "../aws";
import { liveInstances, tagged } from "../sweep/compute";
import type { Connection } from "./connect";

/** The tag of an instance that an upgrade has taken out of its group. No other instance outside a group is touched. */
const REPLACED_TAG = "cdktf-clusters/replaced";

export interface GroupInstance {
  readonly id: string;
  readonly address: string;
  readonly launchedAt?: Date;
  /** Whether it was launched from another version of the launch template than new instances are. */
  readonly isOutdated: boolean;
  /** Whether it has left its group, and waits to be drained and terminated. */
  readonly isDetached: boolean;
}

export interface Group {
  readonly desired: number;
  /** The instances that are in service, and those that an upgrade has detached. */
  readonly instances: readonly GroupInstance[];
  readonly template: { readonly id?: string; readonly version?: string };
}

/** The Auto Scaling groups of a cluster's pools. */
export class Groups {
  private readonly target: Target;
  private readonly aws: Aws;
  private readonly vpcId: string;

  constructor({ spec, outputs }: Connection) {
    this.target = targetIn((spec as AwsClusterSpec).aws, spec.identity);
    this.aws = connect(this.target);
    this.vpcId = outputs.vpc_id ?? "";
  }

  /** Returns a pool's group, or undefined if it is not deployed. Only instances in the stack's own VPC count. */
  async read(pool: string): Promise<Group | undefined> {
    const { clusterName } = this.target;
    const names = { AutoScalingGroupNames: [groupName(clusterName, pool)] };
    const answer = await this.sent(this.aws.autoScaling.send(new DescribeAutoScalingGroupsCommand(names)));
    const [group] = answer.AutoScalingGroups ?? [];
    if (!group) return undefined;
    const filters = [tagged("Cluster", clusterName), tagged("Pool", pool), { Name: "vpc-id", Values: [this.vpcId] }];
    const running = await this.sent(liveInstances(this.aws, filters));
    const template = group.LaunchTemplate ?? group.MixedInstancesPolicy?.LaunchTemplate?.LaunchTemplateSpecification;
    const instances = running.flatMap(
      ({ InstanceId: id = "", PrivateIpAddress: address = "", LaunchTime, State, Tags }) => {
        const member = group.Instances?.find((each) => each.InstanceId === id && each.LifecycleState === "InService");
        const isDetached = !member && REPLACED_TAG in tagsOf(Tags) && State?.Name !== "shutting-down";
        const isOutdated = member?.LaunchTemplate?.Version !== template?.Version;
        return member || isDetached ? { id, address, launchedAt: LaunchTime, isOutdated, isDetached } : [];
      },
    );
    return {
      desired: group.DesiredCapacity ?? 0,
      instances,
      template: { id: template?.LaunchTemplateId, version: template?.Version },
    };
  }

  /** Returns the machine config that a group's new instances get. */
  async machineConfig({ template: { id, version = "" } }: Group): Promise<string> {
    const command = new DescribeLaunchTemplateVersionsCommand({ LaunchTemplateId: id, Versions: [version] });
    const [found] = (await this.sent(this.aws.ec2.send(command))).LaunchTemplateVersions ?? [];
    try {
      return gunzipSync(Buffer.from(found?.LaunchTemplateData?.UserData ?? "", "base64")).toString();
    } catch {
      throw new InputError([`the launch template ${id} was changed outside Terraform; deploy to restore it`]);
    }
  }

  /** Takes an instance out of its group, which launches another. The group's sizes stay, even at its maximum. */
  async detach(pool: string, id: string): Promise<void> {
    await this.sent(
      this.aws.ec2.send(new CreateTagsCommand({ Resources: [id], Tags: [{ Key: REPLACED_TAG, Value: "true" }] })),
    );
    const command = new DetachInstancesCommand({
      AutoScalingGroupName: groupName(this.target.clusterName, pool),
      InstanceIds: [id],
      ShouldDecrementDesiredCapacity: false,
    });
    await this.sent(this.aws.autoScaling.send(command));
  }

  async terminate(id: string): Promise<void> {
    await this.sent(this.aws.ec2.send(new TerminateInstancesCommand({ InstanceIds: [id] })));
  }

  private sent<T>(pending: Promise<T>): Promise<T> {
    return sent(pending, this.target);
  }
}
