import { ELB, type Statement } from "../../modules/aws/policies/document";
import { describes, launches } from "./ec2";
import {
  allow,
  getsOurTag,
  hasOurTag,
  inRegion,
  named,
  regionalArn,
  serviceLinkedRoles,
  type NeedsByType,
  type Scope,
} from "./scope";

const groupArn = (scope: Scope, name: string): string =>
  regionalArn(scope, "autoscaling", `autoScalingGroup:*:autoScalingGroupName/${name}`);

function loadBalancing(scope: Scope, describe: string, create: string, change: string): Statement[] {
  const all = regionalArn(scope, ELB, "*");
  return [
    inRegion(scope, ELB, `DescribeTags ${describe}`),
    allow(ELB, create, all, getsOurTag(scope)),
    allow(ELB, "AddTags", all, { Null: { [`${ELB}:CreateAction`]: "false" } }),
    allow(ELB, `AddTags RemoveTags ${change}`, all, hasOurTag(scope)),
  ];
}

/** The needs of the pools' groups and of the API load balancer. */
export const SCALING_NEEDS: NeedsByType = {
  aws_autoscaling_group: named((scope, name) => [
    inRegion(scope, "autoscaling", "DescribeAutoScalingGroups DescribeScalingActivities"),
    allow(
      "autoscaling",
      `CreateAutoScalingGroup CreateOrUpdateTags DeleteAutoScalingGroup DeleteTags ResumeProcesses SetInstanceProtection
       SuspendProcesses UpdateAutoScalingGroup`,
      groupArn(scope, name),
    ),
    ...launches(scope),
    ...serviceLinkedRoles(scope, "autoscaling", "spot"),
  ]),
  aws_autoscaling_group_tag: (scope) => [
    inRegion(scope, "autoscaling", "DescribeTags"),
    allow("autoscaling", "CreateOrUpdateTags DeleteTags", groupArn(scope, "eks-*"), {
      StringEquals: { "aws:ResourceTag/eks:cluster-name": scope.clusterName },
    }),
  ],
  aws_lb: (scope) => [
    ...loadBalancing(
      scope,
      "DescribeCapacityReservation DescribeLoadBalancerAttributes DescribeLoadBalancers",
      "CreateLoadBalancer",
      "DeleteLoadBalancer ModifyLoadBalancerAttributes SetSecurityGroups SetSubnets",
    ),
    // The service makes these calls as its caller.
    describes(
      scope,
      "AccountAttributes Addresses AvailabilityZones InternetGateways NetworkInterfaces SecurityGroups Subnets Vpcs",
    ),
    inRegion(scope, "ec2", "GetSecurityGroupsForVpc"),
    ...serviceLinkedRoles(scope, ELB),
  ],
  aws_lb_target_group: (scope) =>
    loadBalancing(
      scope,
      "DescribeTargetGroupAttributes DescribeTargetGroups",
      "CreateTargetGroup",
      "DeleteTargetGroup ModifyTargetGroup ModifyTargetGroupAttributes",
    ),
  aws_lb_listener: (scope) => [
    inRegion(scope, ELB, "DescribeListenerAttributes DescribeListeners"),
    allow(
      ELB,
      "CreateListener DeleteListener ModifyListener ModifyListenerAttributes",
      regionalArn(scope, ELB, "*"),
      hasOurTag(scope),
    ),
  ],
  aws_lb_target_group_attachment: (scope) => [
    inRegion(scope, ELB, "DescribeTargetHealth"),
    allow(ELB, "DeregisterTargets RegisterTargets", regionalArn(scope, ELB, "*"), hasOurTag(scope)),
  ],
};
