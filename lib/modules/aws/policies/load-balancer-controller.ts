import { partitionOf } from "../../../core/aws/regions";
import { ownershipTagKey } from "../../../core/aws/tags";
import { actions, ELB_SERVICE_ROLE, type PolicyScope, type Statement } from "./document";

const ELB = "elasticloadbalancing";

/** The controller puts this tag, with the cluster's name as its value, on everything it makes. */
export const LOAD_BALANCER_CONTROLLER_TAG = "elbv2.k8s.aws/cluster";

/** Upstream's policy accepts any value of that tag. This one accepts this cluster's alone. */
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
      // These calls are judged against the web ACL or the protection, which carry no tag of the cluster's.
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
    ELB_SERVICE_ROLE,
    {
      Sid: "CreateGroupsInVpc",
      Action: ["ec2:CreateSecurityGroup"],
      Resource: groups.replace("security-group", "vpc"),
    },
    {
      Sid: "CreateOwn",
      Action: ["ec2:CreateSecurityGroup", ...actions(ELB, "CreateLoadBalancer CreateTargetGroup")],
      Resource: "*",
      Condition: { StringEquals: requested },
    },
    {
      Sid: "TagNewGroups",
      Action: ["ec2:CreateTags"],
      Resource: groups,
      Condition: { StringEquals: { ...requested, "ec2:CreateAction": "CreateSecurityGroup" } },
    },
    {
      Sid: "TagNewLoadBalancers",
      Action: [`${ELB}:AddTags`],
      Resource: "*",
      Condition: {
        StringEquals: {
          ...requested,
          [`${ELB}:CreateAction`]: ["CreateListener", "CreateLoadBalancer", "CreateRule", "CreateTargetGroup"],
        },
      },
    },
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
