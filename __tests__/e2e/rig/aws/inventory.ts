import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { IAM } from "@aws-sdk/client-iam";
import { S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import type { Values } from "../stand-in/values";
import type { Moto } from "./moto";
import { instances } from "./user-data";

export const logGroups = async (moto: Moto): Promise<Values[]> =>
  (await moto.callJson("logs", "Logs_20140328.DescribeLogGroups", {})).logGroups;

/** What exists in the account, as "kind id". Take it before and after to see what something left behind. */
export async function inventory(moto: Moto): Promise<string[]> {
  const { config } = moto;
  const [ec2, iam, elb] = [new EC2(config), new IAM(config), new ElasticLoadBalancingV2(config)];
  const live = <T extends { State?: string }>(items?: T[]) => items?.filter((item) => item.State !== "deleted");
  const kinds = {
    instance: (await instances(ec2)).map((item) => item.InstanceId),
    volume: (await ec2.describeVolumes({})).Volumes?.map((item) => item.VolumeId),
    snapshot: (await ec2.describeSnapshots({})).Snapshots?.map((item) => item.SnapshotId),
    image: (await ec2.describeImages({})).Images?.map((item) => item.ImageId),
    vpc: (await ec2.describeVpcs({})).Vpcs?.map((item) => item.VpcId),
    subnet: (await ec2.describeSubnets({})).Subnets?.map((item) => item.SubnetId),
    "route-table": (await ec2.describeRouteTables({})).RouteTables?.map((item) => item.RouteTableId),
    "security-group": (await ec2.describeSecurityGroups({})).SecurityGroups?.map((item) => item.GroupId),
    "internet-gateway": (await ec2.describeInternetGateways({})).InternetGateways?.map(
      (item) => item.InternetGatewayId,
    ),
    "nat-gateway": live((await ec2.describeNatGateways({})).NatGateways)?.map((item) => item.NatGatewayId),
    "vpc-endpoint": live((await ec2.describeVpcEndpoints({})).VpcEndpoints)?.map((item) => item.VpcEndpointId),
    address: (await ec2.describeAddresses({})).Addresses?.map((item) => item.AllocationId),
    "launch-template": (await ec2.describeLaunchTemplates({})).LaunchTemplates?.map((item) => item.LaunchTemplateName),
    "auto-scaling-group": (await new AutoScaling(config).describeAutoScalingGroups({})).AutoScalingGroups?.map(
      (item) => item.AutoScalingGroupName,
    ),
    "load-balancer": (await elb.describeLoadBalancers({})).LoadBalancers?.map((item) => item.LoadBalancerName),
    "target-group": (await elb.describeTargetGroups({})).TargetGroups?.map((item) => item.TargetGroupName),
    role: (await iam.listRoles({})).Roles?.map((item) => item.RoleName),
    user: (await iam.listUsers({})).Users?.map((item) => item.UserName),
    policy: (await iam.listPolicies({ Scope: "Local" })).Policies?.map((item) => item.PolicyName),
    "instance-profile": (await iam.listInstanceProfiles({})).InstanceProfiles?.map((item) => item.InstanceProfileName),
    "identity-provider": (await iam.listOpenIDConnectProviders({})).OpenIDConnectProviderList?.map((item) => item.Arn),
    bucket: (await new S3(config).listBuckets({})).Buckets?.map((item) => item.Name),
    distribution: (await moto.callRest("cloudfront", "/2020-05-31/distribution")).match(/(?<=<ARN>)[^<]+/g),
    "flow-log": (await ec2.describeFlowLogs({})).FlowLogs?.map((item) => item.FlowLogId),
    "log-group": (await logGroups(moto)).map((item) => item.logGroupName),
    queue: (await new SQS(config).listQueues({})).QueueUrls?.map((url) => url.split("/").at(-1)),
  };
  return Object.entries(kinds).flatMap(([kind, ids]) => (ids ?? []).map((id) => `${kind} ${id}`));
}
