import { partitionOf } from "../rules/regions";
import { ownershipTagKey } from "../rules/tags";
import { actions, createLoadBalancers, ELB, type PolicyScope, type Statement } from "./document";

/**
 * Returns the permissions of the node and service controllers. Routes and volumes are left to the CNI and the CSI
 * driver. ModifyInstanceAttribute is omitted because it would allow rewriting any instance's user data.
 */
export function cloudControllerStatements({ clusterName, region }: PolicyScope): Statement[] {
  const tagged = (kind: "Request" | "Resource"): Record<string, string> => ({
    [`aws:${kind}Tag/${ownershipTagKey(clusterName)}`]: "owned",
  });
  const groups = `arn:${partitionOf(region)}:ec2:${region}:*:security-group/*`;
  return [
    {
      Sid: "Read",
      Action: [
        ...actions(
          "ec2",
          `DescribeAvailabilityZones DescribeInstanceTopology DescribeInstances DescribeNetworkInterfaces DescribeRegions
           DescribeRouteTables DescribeSecurityGroups DescribeSubnets DescribeVpcs`,
        ),
        ...actions(
          ELB,
          `DescribeListeners DescribeLoadBalancerAttributes DescribeLoadBalancerPolicies DescribeLoadBalancers
           DescribeTargetGroupAttributes DescribeTargetGroups DescribeTargetHealth`,
        ),
      ],
      Resource: "*",
    },
    ...createLoadBalancers(region, tagged("Request"), ["CreateListener", "CreateLoadBalancer", "CreateTargetGroup"]),
    {
      Sid: "ChangeOwnGroups",
      Action: actions(
        "ec2",
        "AuthorizeSecurityGroupIngress CreateTags DeleteSecurityGroup DeleteTags RevokeSecurityGroupIngress",
      ),
      Resource: groups,
      Condition: { StringEquals: tagged("Resource") },
    },
    {
      Sid: "ChangeOwnLoadBalancers",
      Action: actions(
        ELB,
        `AddTags ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets ConfigureHealthCheck CreateListener
         CreateLoadBalancerListeners CreateLoadBalancerPolicy DeleteListener DeleteLoadBalancer DeleteLoadBalancerListeners
         DeleteTargetGroup DeregisterInstancesFromLoadBalancer DeregisterTargets DetachLoadBalancerFromSubnets
         ModifyListener ModifyLoadBalancerAttributes ModifyTargetGroup ModifyTargetGroupAttributes
         RegisterInstancesWithLoadBalancer RegisterTargets SetLoadBalancerPoliciesForBackendServer
         SetLoadBalancerPoliciesOfListener`,
      ),
      Resource: "*",
      Condition: { StringEquals: tagged("Resource") },
    },
  ];
}
