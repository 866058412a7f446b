import * as ec2 from "@aws-sdk/client-ec2";
import * as classic from "@aws-sdk/client-elastic-load-balancing";
import * as v2 from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Rig } from "./rig";

type Tags = Record<string, string>;

const list = (tags: Tags) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
const on = (ResourceType: ec2.ResourceType, tags: Tags) =>
  Object.keys(tags).length > 0 ? [{ ResourceType, Tags: list(tags) }] : undefined;

export const owned = (cluster: string) => ({ [`kubernetes.io/cluster/${cluster}`]: "owned" });

export const byController = (cluster: string) => ({
  "elbv2.k8s.aws/cluster": cluster,
  "service.k8s.aws/stack": "shop/web",
  "service.k8s.aws/resource": "LoadBalancer",
});

/** A VPC in moto, filled as Terraform and the controllers would fill it. Each method returns the id or name. */
export class World {
  readonly ec2;
  readonly elb;
  readonly classic;
  vpc = "";
  private subnet = "";

  constructor(private readonly aws: Rig["aws"]) {
    this.ec2 = new ec2.EC2(aws.config);
    this.elb = new v2.ElasticLoadBalancingV2(aws.config);
    this.classic = new classic.ElasticLoadBalancing(aws.config);
  }

  async create(tags: Tags) {
    const { Vpc } = await this.ec2.createVpc({ CidrBlock: "10.0.0.0/16", TagSpecifications: on("vpc", tags) });
    this.vpc = Vpc!.VpcId!;
    const subnet = { VpcId: this.vpc, CidrBlock: "10.0.0.0/20", AvailabilityZone: `${this.aws.region}a` };
    this.subnet = (await this.ec2.createSubnet(subnet)).Subnet!.SubnetId!;
    return this;
  }

  async group(GroupName: string, tags: Tags, Description = GroupName) {
    const TagSpecifications = on("security-group", tags);
    return (await this.ec2.createSecurityGroup({ GroupName, Description, VpcId: this.vpc, TagSpecifications }))
      .GroupId!;
  }

  async admit(GroupId: string, source: string) {
    const rule = { IpProtocol: "tcp", FromPort: 30000, ToPort: 32767, UserIdGroupPairs: [{ GroupId: source }] };
    await this.ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: [rule] });
  }

  async admitted(group: string) {
    const { SecurityGroups } = await this.ec2.describeSecurityGroups({ GroupIds: [group] });
    return SecurityGroups![0]!.IpPermissions!.flatMap((rule) => rule.UserIdGroupPairs!.map((pair) => pair.GroupId));
  }

  async targetGroup(Name: string, tags: Tags) {
    const group = { Name, Protocol: "TCP", Port: 80, VpcId: this.vpc, Tags: list(tags) } as const;
    return (await this.elb.createTargetGroup(group)).TargetGroups![0]!.TargetGroupArn!;
  }

  /** With a listener and a target group of the same name. */
  async loadBalancer(Name: string, tags: Tags) {
    const made = await this.elb.createLoadBalancer({ Name, Type: "network", Subnets: [this.subnet], Tags: list(tags) });
    const DefaultActions = [{ Type: "forward", TargetGroupArn: await this.targetGroup(`${Name}-tg`, tags) } as const];
    const { LoadBalancerArn } = made.LoadBalancers![0]!;
    await this.elb.createListener({ LoadBalancerArn, Protocol: "TCP", Port: 80, DefaultActions });
    return [Name, `${Name}-tg`];
  }

  async classicLoadBalancer(LoadBalancerName: string, tags: Tags, group: string) {
    const Listeners = [{ Protocol: "TCP", LoadBalancerPort: 80, InstancePort: 30080 }];
    const placement = { Subnets: [this.subnet], SecurityGroups: [group] };
    await this.classic.createLoadBalancer({ LoadBalancerName, Listeners, ...placement, Tags: list(tags) });
    return LoadBalancerName;
  }

  async instance(tags: Tags) {
    const launch = { ImageId: "ami-0a1b2c3d", MinCount: 1, MaxCount: 1, SubnetId: this.subnet };
    return (await this.ec2.runInstances({ ...launch, TagSpecifications: on("instance", tags) })).Instances![0]!
      .InstanceId!;
  }

  async launchTemplate(LaunchTemplateName: string, tags: Tags) {
    const TagSpecifications = on("launch-template", tags);
    await this.ec2.createLaunchTemplate({
      LaunchTemplateName,
      LaunchTemplateData: { InstanceType: "t3.large" },
      TagSpecifications,
    });
    return LaunchTemplateName;
  }

  async networkInterface(tags: Tags, Description?: string) {
    const request = { Description, SubnetId: this.subnet, TagSpecifications: on("network-interface", tags) };
    return (await this.ec2.createNetworkInterface(request)).NetworkInterface!.NetworkInterfaceId!;
  }

  async volume(tags: Tags) {
    const volume = { Size: 8, AvailabilityZone: `${this.aws.region}a`, TagSpecifications: on("volume", tags) };
    return (await this.ec2.createVolume(volume)).VolumeId!;
  }

  /** What Terraform and EKS make for a cluster, less its nodes and pools. */
  async terraform(cluster: string) {
    const tags = { Cluster: cluster, ManagedBy: "someone" };
    const nodeGroup = await this.group(`${cluster}-worker`, { ...tags, ...owned(cluster) });
    const all = [
      nodeGroup,
      ...(await this.loadBalancer(`${cluster}-api`, tags)),
      await this.group(`eks-cluster-sg-${cluster}`, { ...owned(cluster), "aws:eks:cluster-name": cluster }),
      await this.instance(tags),
      await this.launchTemplate(`${cluster}-bastion`, tags),
      await this.volume(tags),
    ];
    await this.targetGroup(`${cluster}-bound`, { "elbv2.k8s.aws/cluster": cluster });
    return { nodeGroup, all: [...all, `${cluster}-bound`] };
  }

  /** One of everything that a cluster's controllers make, and their rules in the nodes' group. */
  async kubernetes(cluster: string, nodeGroup: string) {
    const service = { ...owned(cluster), "kubernetes.io/service-name": "shop/legacy" };
    const karpenter = { ...owned(cluster), Cluster: cluster, NodeType: "worker", "karpenter.sh/nodepool": "batch" };
    const description = "Security group for Kubernetes ELB a1 (shop/legacy)";
    const groups = [
      await this.group(`k8s-elb-${cluster}`, owned(cluster), description),
      await this.group(`k8s-web-${cluster}`, byController(cluster)),
      await this.group(`k8s-traffic-${cluster}`, {
        "elbv2.k8s.aws/cluster": cluster,
        "elbv2.k8s.aws/resource": "backend-sg",
      }),
    ] as const;
    for (const group of [groups[0], groups[2]]) await this.admit(nodeGroup, group);
    await this.admit(groups[1], groups[2]);
    await this.admit(groups[2], groups[1]);
    const doomed = [
      ...groups,
      ...(await this.loadBalancer(`k8s-${cluster}-web`, { ...byController(cluster), Cluster: cluster })),
      ...(await this.loadBalancer(`k8s-${cluster}-nlb`, service)),
      await this.classicLoadBalancer(`k8s-${cluster}-elb`, service, groups[0]),
      await this.instance(karpenter),
      await this.instance(karpenter),
      await this.launchTemplate(`karpenter.k8s.aws/${cluster}`, karpenter),
      await this.networkInterface({ "cluster.k8s.amazonaws.com/name": cluster }),
    ];
    return { doomed, groups, volume: await this.volume({ ...owned(cluster), CSIVolumeName: "pvc-1" }) };
  }

  /** The ids and names of all in the region, less the untagged disks and interfaces that come with other things. */
  async everything() {
    const isTagged = ({ Tags, TagSet = Tags }: { Tags?: unknown[]; TagSet?: unknown[] }) => TagSet?.length;
    const instances = (await this.ec2.describeInstances({})).Reservations!.flatMap((found) => found.Instances!);
    return [
      ...instances.filter(({ State }) => State!.Name !== "terminated").map((found) => found.InstanceId),
      ...(await this.ec2.describeSecurityGroups({})).SecurityGroups!.map((found) => found.GroupId),
      ...(await this.ec2.describeLaunchTemplates({})).LaunchTemplates!.map((found) => found.LaunchTemplateName),
      ...(await this.ec2.describeVolumes({})).Volumes!.filter(isTagged).map((found) => found.VolumeId),
      ...(await this.ec2.describeNetworkInterfaces({}))
        .NetworkInterfaces!.filter(isTagged)
        .map((found) => found.NetworkInterfaceId),
      ...(await this.elb.describeLoadBalancers({})).LoadBalancers!.map((found) => found.LoadBalancerName),
      ...(await this.elb.describeTargetGroups({})).TargetGroups!.map((found) => found.TargetGroupName),
      ...(await this.classic.describeLoadBalancers({})).LoadBalancerDescriptions!.map(
        (found) => found.LoadBalancerName,
      ),
    ].sort() as string[];
  }
}
