import { partitionOf } from "../../../core/aws/regions";
import { ownershipTagKey } from "../../../core/aws/tags";
import { actions, ELB_SERVICE_ROLE, type PolicyScope, type Statement } from "./document";

const ELB = "elasticloadbalancing";

/**
 * For the node and service controllers. Routes are the CNI's and volumes the CSI driver's, so their rights are absent.
 * So is ModifyInstanceAttribute, with which a holder could rewrite any instance's user data.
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
    ELB_SERVICE_ROLE,
    {
      // The call is also judged against the VPC, for which the request carries no tags.
      Sid: "CreateGroupsInVpc",
      Action: ["ec2:CreateSecurityGroup"],
      Resource: `arn:${partitionOf(region)}:ec2:${region}:*:vpc/*`,
    },
    {
      Sid: "CreateOwn",
      Action: ["ec2:CreateSecurityGroup", ...actions(ELB, "CreateLoadBalancer CreateTargetGroup")],
      Resource: "*",
      Condition: { StringEquals: tagged("Request") },
    },
    {
      Sid: "TagNewGroups",
      Action: ["ec2:CreateTags"],
      Resource: groups,
      Condition: { StringEquals: { ...tagged("Request"), "ec2:CreateAction": "CreateSecurityGroup" } },
    },
    {
      Sid: "TagNewLoadBalancers",
      Action: [`${ELB}:AddTags`],
      Resource: "*",
      Condition: {
        StringEquals: {
          ...tagged("Request"),
          [`${ELB}:CreateAction`]: ["CreateListener", "CreateLoadBalancer", "CreateTargetGroup"],
        },
      },
    },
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
