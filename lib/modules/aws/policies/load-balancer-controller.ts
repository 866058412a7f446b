import { partitionOf } from "../rules/regions";
import { ownershipTagKey } from "../rules/tags";
import { actions, createLoadBalancers, ELB, type PolicyScope, type Statement } from "./document";

/** The controller puts this tag, with the cluster's name as its value, on everything it creates. */
export const LOAD_BALANCER_CONTROLLER_TAG = "elbv2.k8s.aws/cluster";

/** Returns the controller's permissions. Unlike upstream's policy, they require this cluster's name in the tag. */
export function loadBalancerControllerStatements({ clusterName, region }: PolicyScope): Statement[] {
  const requested = { [`aws:RequestTag/${LOAD_BALANCER_CONTROLLER_TAG}`]: clusterName };
  const owned = { StringEquals: { [`aws:ResourceTag/${LOAD_BALANCER_CONTROLLER_TAG}`]: clusterName } };
  const groups = `arn:${partitionOf(region)}:ec2:${region}:*:security-group/*`;
  const ingress = actions("ec2", "AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress");
  return [
    {
      Sid: "Read",
      Action: [
        ...actions(
          "ec2",
          `DescribeAccountAttributes DescribeAddresses DescribeAvailabilityZones DescribeCoipPools DescribeInstances
           DescribeInternetGateways DescribeIpamPools DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups
           DescribeSubnets DescribeTags DescribeVpcPeeringConnections DescribeVpcs GetCoipPoolUsage GetSecurityGroupsForVpc`,
        ),
        `${ELB}:Describe*`,
        ...actions("acm", "DescribeCertificate ListCertificates"),
        ...actions("iam", "GetServerCertificate ListServerCertificates"),
        "cognito-idp:DescribeUserPoolClient",
      ],
      Resource: "*",
    },
    {
      // IAM evaluates these calls against the web ACL or the Shield protection, which have no cluster tag.
      Sid: "Firewalls",
      Action: [
        ...["waf-regional", "wafv2"].flatMap((waf) =>
          actions(waf, "AssociateWebACL DisassociateWebACL GetWebACL GetWebACLForResource"),
        ),
        ...actions("shield", "CreateProtection DeleteProtection DescribeProtection GetSubscriptionState"),
        `${ELB}:SetWebAcl`,
      ],
      Resource: "*",
    },
    ...createLoadBalancers(region, requested, [
      "CreateListener",
      "CreateLoadBalancer",
      "CreateRule",
      "CreateTargetGroup",
    ]),
    {
      Sid: "ChangeOwnGroups",
      Action: [...ingress, ...actions("ec2", "CreateTags DeleteSecurityGroup DeleteTags")],
      Resource: groups,
      Condition: owned,
    },
    {
      Sid: "OpenNodePorts",
      Action: ingress,
      Resource: groups,
      Condition: { StringEquals: { [`aws:ResourceTag/${ownershipTagKey(clusterName)}`]: "owned" } },
    },
    {
      Sid: "ChangeOwnLoadBalancers",
      Action: actions(
        ELB,
        `AddListenerCertificates AddTags CreateListener CreateRule DeleteListener DeleteLoadBalancer DeleteRule
         DeleteTargetGroup DeregisterTargets ModifyCapacityReservation ModifyIpPools ModifyListener ModifyListenerAttributes
         ModifyLoadBalancerAttributes ModifyRule ModifyTargetGroup ModifyTargetGroupAttributes RegisterTargets
         RemoveListenerCertificates RemoveTags SetIpAddressType SetRulePriorities SetSecurityGroups SetSubnets`,
      ),
      Resource: "*",
      Condition: owned,
    },
  ];
}
