import { partitionOf } from "../rules/regions";
import { ownershipTagKey } from "../rules/tags";
import { actions, type PolicyScope, type Statement } from "./document";
import { keyStatements, volumeKeyStatements } from "./key";

export interface KarpenterScope extends PolicyScope {
  /** The only role that Karpenter may give an instance. */
  readonly nodeRoleArn: string;
  readonly queueArn: string;
  /** Whether EKS runs the control plane. */
  readonly eks: boolean;
}

/** Karpenter sets this tag on its instances, even in a cluster that is not EKS. */
const CLUSTER_TAG = "eks:eks-cluster-name";

/**
 * Lets Karpenter launch and terminate only resources with this cluster's tags. Karpenter needs no permission to manage
 * instance profiles, because the stack creates the profile.
 */
export function karpenterStatements(scope: KarpenterScope): Statement[] {
  const { clusterName, region, nodeRoleArn, queueArn, eks } = scope;
  const partition = partitionOf(region);
  const ec2 = (types: string, account = "*"): string[] =>
    types.split(" ").map((type) => `arn:${partition}:ec2:${region}:${account}:${type}/*`);
  const ours = (kind: "RequestTag" | "ResourceTag", more = {}): Statement["Condition"] => ({
    StringEquals: { [`aws:${kind}/${ownershipTagKey(clusterName)}`]: "owned", ...more },
    StringLike: { [`aws:${kind}/karpenter.sh/nodepool`]: "*" },
  });
  const named = { [`aws:RequestTag/${CLUSTER_TAG}`]: clusterName };
  const made = ec2("fleet instance volume network-interface launch-template spot-instances-request");
  const launch = actions("ec2", "CreateFleet RunInstances");
  const onEks = [
    {
      Sid: "ReadCluster",
      Action: ["eks:DescribeCluster"],
      Resource: `arn:${partition}:eks:${region}:*:cluster/${clusterName}`,
    },
    {
      Sid: "FindImages",
      Action: ["ssm:GetParameter"],
      Resource: `arn:${partition}:ssm:${region}::parameter/aws/service/*`,
    },
  ];
  return [
    {
      Sid: "LaunchWith",
      Action: launch,
      Resource: [...ec2("image snapshot", ""), ...ec2("security-group subnet capacity-reservation placement-group")],
    },
    { Sid: "LaunchFromOwnTemplates", Action: launch, Resource: ec2("launch-template"), Condition: ours("ResourceTag") },
    {
      Sid: "CreateOwn",
      Action: [...launch, "ec2:CreateLaunchTemplate"],
      Resource: made,
      Condition: ours("RequestTag", named),
    },
    {
      Sid: "TagNew",
      Action: ["ec2:CreateTags"],
      Resource: made,
      Condition: ours("RequestTag", {
        ...named,
        "ec2:CreateAction": ["CreateFleet", "CreateLaunchTemplate", "RunInstances"],
      }),
    },
    {
      Sid: "NameOwnInstances",
      Action: ["ec2:CreateTags"],
      Resource: ec2("instance"),
      Condition: {
        ...ours("ResourceTag"),
        StringEqualsIfExists: named,
        "ForAllValues:StringEquals": { "aws:TagKeys": [CLUSTER_TAG, "karpenter.sh/nodeclaim", "Name"] },
      },
    },
    {
      Sid: "DeleteOwn",
      Action: actions("ec2", "DeleteLaunchTemplate TerminateInstances"),
      Resource: ec2("instance launch-template"),
      Condition: ours("ResourceTag"),
    },
    {
      Sid: "PassNodeRole",
      Action: ["iam:PassRole"],
      Resource: nodeRoleArn,
      Condition: { StringEquals: { "iam:PassedToService": ["ec2.amazonaws.com", "ec2.amazonaws.com.cn"] } },
    },
    {
      // The first spot launch in an account creates this role. A Terraform resource would clash between clusters.
      Sid: "SpotServiceRole",
      Action: ["iam:CreateServiceLinkedRole"],
      Resource: `arn:${partition}:iam::*:role/aws-service-role/spot.amazonaws.com/*`,
      Condition: { StringEquals: { "iam:AWSServiceName": "spot.amazonaws.com" } },
    },
    { Sid: "Interruptions", Action: actions("sqs", "DeleteMessage GetQueueUrl ReceiveMessage"), Resource: queueArn },
    {
      Sid: "ReadRegion",
      Action: actions(
        "ec2",
        `DescribeCapacityReservations DescribeImages DescribeInstances DescribeInstanceStatus DescribeInstanceTypeOfferings
         DescribeInstanceTypes DescribeLaunchTemplates DescribePlacementGroups DescribeSecurityGroups
         DescribeSpotPriceHistory DescribeSubnets`,
      ),
      Resource: "*",
      Condition: { StringEquals: { "aws:RequestedRegion": region } },
    },
    {
      // An EC2NodeClass's finalizer looks for instance profiles to delete, even if Karpenter created none.
      Sid: "Read",
      Action: [...actions("iam", "GetInstanceProfile ListInstanceProfiles"), "pricing:GetProducts"],
      Resource: "*",
    },
    ...(eks ? onEks : []),
    ...volumeKeyStatements(scope),
    ...keyStatements(scope, "sqs", "Decrypt"),
  ];
}
