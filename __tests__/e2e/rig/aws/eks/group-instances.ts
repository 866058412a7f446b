import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { stringify } from "yaml";
import type { Values } from "../../stand-in/values";
import type { Moto } from "../moto";
import { NODE_IMAGES } from "./node-images";

const EFFECTS: Values = { NO_SCHEDULE: "NoSchedule", PREFER_NO_SCHEDULE: "PreferNoSchedule", NO_EXECUTE: "NoExecute" };

const nameOf = (group: Values): string => group.resources.autoScalingGroups[0].name;
const sizesOf = ({ scalingConfig }: Values) => ({
  MinSize: scalingConfig.minSize,
  MaxSize: scalingConfig.maxSize,
  DesiredCapacity: scalingConfig.desiredSize,
});

/** The user data in which EKS hands a node its group's labels and taints, and labels of its own. */
async function userData(ec2: EC2, group: Values, templateId: string) {
  const { InstanceTypes } = await ec2.describeInstanceTypes({ InstanceTypes: group.instanceTypes });
  const { MaximumNetworkInterfaces, Ipv4AddressesPerInterface } = InstanceTypes![0]!.NetworkInfo!;
  const labels = Object.entries({
    ...group.labels,
    "eks.amazonaws.com/nodegroup": group.nodegroupName,
    "eks.amazonaws.com/capacityType": group.capacityType,
    "eks.amazonaws.com/sourceLaunchTemplateId": templateId,
    "eks.amazonaws.com/sourceLaunchTemplateVersion": group.launchTemplate.version,
  });
  const config = {
    maxPods: Math.min(110, MaximumNetworkInterfaces! * (Ipv4AddressesPerInterface! - 1) + 2),
    registerWithTaints: group.taints?.map((taint: Values) => ({ ...taint, effect: EFFECTS[taint.effect] })),
  };
  const kubelet = { config, flags: [`--node-labels=${labels.map((label) => label.join("=")).join(",")}`] };
  return btoa(stringify({ apiVersion: "node.eks.aws/v1alpha1", kind: "NodeConfig", spec: { kubelet } }));
}

/** The launch template and the Auto Scaling group that EKS makes for a managed node group. */
export class GroupInstances {
  private readonly ec2: EC2;
  private readonly groups: AutoScaling;

  constructor(moto: Moto) {
    [this.ec2, this.groups] = [new EC2(moto.config), new AutoScaling(moto.config)];
  }

  async create(group: Values) {
    const { clusterName, nodegroupName, instanceTypes, amiType, launchTemplate, subnets } = group;
    const name = nameOf(group);
    await this.ec2.createLaunchTemplate({
      LaunchTemplateName: name,
      LaunchTemplateData: {
        ImageId: NODE_IMAGES[amiType.includes("ARM") ? 1 : 0]!.id,
        InstanceType: instanceTypes[0],
        UserData: await userData(this.ec2, group, launchTemplate.id),
      },
    });
    const tags = {
      "eks:cluster-name": clusterName,
      "eks:nodegroup-name": nodegroupName,
      "k8s.io/cluster-autoscaler/enabled": "true",
      [`k8s.io/cluster-autoscaler/${clusterName}`]: "owned",
      [`kubernetes.io/cluster/${clusterName}`]: "owned",
    };
    await this.groups.createAutoScalingGroup({
      AutoScalingGroupName: name,
      LaunchTemplate: { LaunchTemplateName: name, Version: "1" },
      VPCZoneIdentifier: subnets.join(","),
      Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value, PropagateAtLaunch: true })),
      ...sizesOf(group),
    });
  }

  async resize(group: Values) {
    await this.groups.updateAutoScalingGroup({ AutoScalingGroupName: nameOf(group), ...sizesOf(group) });
  }

  /** The node group, with the size that an autoscaler has given its Auto Scaling group. */
  async current(group: Values) {
    const found = await this.groups.describeAutoScalingGroups({ AutoScalingGroupNames: [nameOf(group)] });
    group.scalingConfig.desiredSize = found.AutoScalingGroups![0]!.DesiredCapacity;
    return group;
  }

  async delete(group: Values) {
    await this.groups.deleteAutoScalingGroup({ AutoScalingGroupName: nameOf(group), ForceDelete: true });
    await this.ec2.deleteLaunchTemplate({ LaunchTemplateName: nameOf(group) });
  }
}
