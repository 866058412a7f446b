import { partitionOf } from "../rules/regions";
import { actions, type PolicyScope, type Statement } from "./document";
import { volumeKeyStatements } from "./key";

/** The tag that the driver puts on what it creates, once it knows the cluster's name. */
const CLUSTER_TAG = "ebs.csi.aws.com/cluster-name";

/** Lets the EBS CSI driver manage the volumes and snapshots that it created for this cluster, and no others. */
export function ebsCsiStatements({ clusterName, region, kmsKeyArn }: PolicyScope): Statement[] {
  const arn = (type: string): string => `arn:${partitionOf(region)}:ec2:${region}:*:${type}/*`;
  const Resource = [arn("volume"), arn("snapshot")];
  const when = (key: string, value: string | string[]): Pick<Statement, "Condition"> => ({
    Condition: { StringEquals: { [key]: value } },
  });
  const creations = ["CreateVolume", "CopyVolumes", "CreateSnapshot"];
  const [create, attach] = [actions("ec2", creations.join(" ")), actions("ec2", "AttachVolume DetachVolume")];
  const read = `DescribeAvailabilityZones DescribeInstances DescribeInstanceTypes DescribeSnapshots DescribeVolumes
    DescribeVolumesModifications DescribeVolumeStatus`;
  return [
    { Sid: "Read", Action: actions("ec2", read), Resource: "*" },
    { Sid: "CreateOwn", Action: create, Resource, ...when(`aws:RequestTag/${CLUSTER_TAG}`, clusterName) },
    {
      // The driver learns the highest IOPS from a dry run with this tag. If that is refused, it caps volumes lower.
      Sid: "ProbeLimits",
      Action: ["ec2:CreateVolume"],
      Resource: arn("volume"),
      ...when("aws:RequestTag/CSIVolumeName", "IopsLimitDryRun"),
    },
    { Sid: "TagNew", Action: ["ec2:CreateTags"], Resource, ...when("ec2:CreateAction", creations) },
    {
      // IAM also evaluates a creation against the volume or snapshot that it copies.
      Sid: "UseOwn",
      Action: [...create, ...attach, ...actions("ec2", "ModifyVolume DeleteVolume DeleteSnapshot")],
      Resource,
      ...when(`aws:ResourceTag/${CLUSTER_TAG}`, clusterName),
    },
    { Sid: "Attach", Action: attach, Resource: arn("instance"), ...when("aws:ResourceTag/Cluster", clusterName) },
    ...volumeKeyStatements({ region, kmsKeyArn }),
  ];
}
