import { discoveryTag } from "../rules/groups";
import { partitionOf } from "../rules/regions";
import { actions, type PolicyScope, type Statement } from "./document";

export function clusterAutoscalerStatements({ clusterName, region }: PolicyScope): Statement[] {
  const { key, value } = discoveryTag(clusterName);
  return [
    {
      Sid: "Read",
      Action: [
        ...actions(
          "autoscaling",
          "DescribeAutoScalingGroups DescribeAutoScalingInstances DescribeLaunchConfigurations DescribeScalingActivities",
        ),
        ...actions(
          "ec2",
          "DescribeImages DescribeInstanceTypes DescribeLaunchTemplateVersions GetInstanceTypesFromInstanceRequirements",
        ),
      ],
      Resource: "*",
    },
    {
      Sid: "ResizeOwnGroups",
      Action: actions("autoscaling", "SetDesiredCapacity TerminateInstanceInAutoScalingGroup"),
      Resource: `arn:${partitionOf(region)}:autoscaling:${region}:*:autoScalingGroup:*:autoScalingGroupName/*`,
      Condition: { StringEquals: { [`aws:ResourceTag/${key}`]: value } },
    },
  ];
}
