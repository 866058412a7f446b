import { AutoscalingGroupTagA } from "@cdktf/provider-aws/lib/autoscaling-group-tag";
import { EksNodeGroup } from "@cdktf/provider-aws/lib/eks-node-group";
import { LaunchTemplate } from "@cdktf/provider-aws/lib/launch-template";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { filterValues, sortedUnique } from "../../../core/collections";
import { problem } from "../../../core/problems";
import { dependenciesOf, inOneStack } from "../../../terraform/across-stacks";
import { hcl } from "../../../terraform/expressions";
import { EACH_KEY, EACH_VALUE, forEach, type Condition, type Dependent } from "../../../terraform/meta-arguments";
import { checkProps } from "../../../terraform/props";
import { podLimit, POOL_AT_SYNTH, poolLabels, registeredTaints, type WorkerPool } from "../../pools/pool";
import { allocatableOf, asQuantities } from "../allocatable";
import { ec2Tags, serviceTags } from "../identity";
import { autoScalingGrant } from "../key-grant";
import { warnOfPoolKey } from "../key-warnings";
import { InstanceTypeFacts, METADATA_OPTIONS, rootVolume } from "../launch-checks";
import type { Role } from "../role";
import {
  groupName,
  groupTagCountRule,
  groupZoneProblems,
  managedGroupTags,
  nodeTemplateTags,
  tuningTags,
} from "../rules/groups";
import { ROOT_DEVICE_NAME } from "../rules/images";
import { DEFAULT_ROOT_VOLUME_GIB } from "../rules/volumes";
import type { EksCluster } from "./cluster";
import { DeployedCluster } from "./deployed";
import { maxPodsUserData } from "./pod-limits";
import { eksAmiType, groupRoll, managedGroupProblems } from "./rules";
import { keepZones } from "./zones";

export interface ManagedNodeGroupProps extends Omit<WorkerPool, "amiId" | "extensions" | "kernelArgs">, Dependent {
  readonly cluster: EksCluster;
  readonly name: string;
  readonly role: Role;
}

const EFFECTS = { NoSchedule: "NO_SCHEDULE", PreferNoSchedule: "PREFER_NO_SCHEDULE", NoExecute: "NO_EXECUTE" };

/** A pool as an EKS managed node group, which Cluster Autoscaler can grow from zero. */
export class ManagedNodeGroup extends Construct {
  readonly resource: EksNodeGroup;
  readonly launchTemplate: LaunchTemplate;
  /** The Auto Scaling group's tags, as one `for_each` resource keyed by tag key. */
  readonly autoscalerTags: AutoscalingGroupTagA;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ManagedNodeGroupProps,
  ) {
    super(scope, id);
    const { cluster, name, role, minSize, maxSize, availabilityZones, dependsOn = [] } = props;
    const { vpc, clusterName } = cluster.props;
    checkProps(
      this,
      props,
      [
        ...managedGroupProblems(name, props),
        ...groupZoneProblems(props, Object.keys(vpc.privateSubnetIds)),
        ...problem([], groupTagCountRule(managedGroupTags(clusterName, name, props))),
      ],
      [...POOL_AT_SYNTH, "name"],
    );
    const subnets = filterValues(vpc.privateSubnetIds, (_, zone) => availabilityZones?.includes(zone) ?? true);
    const kept = keepZones(
      this,
      `Node group ${name}`,
      subnets,
      "Put the zone back, or move to a pool with a new name.",
    );
    // A change to the zones that the pool lists explicitly takes effect, although it replaces the node group.
    if (availabilityZones) kept.resource.addOverride("triggers_replace", sortedUnique(availabilityZones));

    const facts = new InstanceTypeFacts(this, "types", props.instanceTypes);
    const allocatable = asQuantities(allocatableOf(facts, props.instanceTypes, "eks", podLimit(props)));
    this.launchTemplate = this.template();
    // Another stack's state has the groups as they were at its last deploy, so this stack looks them up itself.
    const deployed = inOneStack(this, cluster) ? cluster.deployed : new DeployedCluster(this, "cluster", clusterName);
    // The autoscaler's size is kept, within the limits. With `ignore_changes`, EKS would reject a minimum above it.
    const size = hcl`min(${maxSize}, max(${minSize}, ${deployed.groupSize(this, name)}))`;
    warnOfPoolKey(this, cluster.props, name, "EKS replaces them all during this deploy.");
    const roll = groupRoll(maxSize);
    this.resource = new EksNodeGroup(this, "Resource", {
      clusterName: cluster.resource.name,
      nodeGroupName: name,
      version: cluster.resource.version,
      nodeRoleArn: role.resource.arn,
      subnetIds: kept.subnetIds,
      amiType: eksAmiType(props.instanceTypes[0] ?? ""),
      instanceTypes: [...props.instanceTypes],
      capacityType: props.spot ? "SPOT" : "ON_DEMAND",
      launchTemplate: { id: this.launchTemplate.id, version: Token.asString(this.launchTemplate.latestVersion) },
      scalingConfig: { minSize, maxSize, desiredSize: Token.asNumber(size) },
      updateConfig: roll.unavailable,
      timeouts: { update: `${roll.timeoutMinutes}m` },
      labels: poolLabels(name, props),
      taint: registeredTaints(props).map(({ key, value, effect }) => ({
        key,
        value: value || undefined,
        effect: EFFECTS[effect],
      })),
      tags: serviceTags(cluster.props),
      dependsOn: dependenciesOf(this, [
        ...role.attachments,
        ...vpc.routing,
        ...autoScalingGrant(this, cluster.props),
        ...dependsOn,
      ]),
      lifecycle: { precondition: this.typeConditions(facts, kept.zones) },
    });
    // The tags are needed because the autoscaler skips taints without a value when it asks EKS about an empty group.
    this.autoscalerTags = forEach(
      new AutoscalingGroupTagA(this, "autoscaler_tag", {
        autoscalingGroupName: hcl`${this.resource}.resources[0].autoscaling_groups[0].name`,
        tag: { key: EACH_KEY, value: EACH_VALUE, propagateAtLaunch: false },
      }),
      {
        ...nodeTemplateTags(name, props),
        ...tuningTags(props, allocatable, managedGroupTags(clusterName, name, props)),
      },
    );
  }

  /** Creates the launch template. EKS adds the image, the user data and the cluster's security group. */
  private template(): LaunchTemplate {
    const { cluster, name, maxPods, rootVolumeSizeGiB: volumeSize = DEFAULT_ROOT_VOLUME_GIB } = this.props;
    const tags = ec2Tags(cluster.props, name, { NodeType: "worker", Pool: name });
    return new LaunchTemplate(this, "template", {
      name: groupName(cluster.props.clusterName, name),
      updateDefaultVersion: true,
      userData: maxPods === undefined ? undefined : maxPodsUserData(maxPods),
      metadataOptions: METADATA_OPTIONS,
      blockDeviceMappings: rootVolume(ROOT_DEVICE_NAME, volumeSize, cluster.props.kmsKeyArn),
      tagSpecifications: ["instance", "volume"].map((resourceType) => ({ resourceType, tags })),
      tags,
    });
  }

  private typeConditions(facts: InstanceTypeFacts, zones: readonly string[]): Condition[] {
    const { name, instanceTypes, spot } = this.props;
    const launch = { subject: `Node group ${name}`, instanceTypes };
    const fault = `${launch.subject}: its types differ in vCPUs or memory, but the autoscaler takes all of a group's nodes to be alike.`;
    return [
      facts.offeredIn(launch, zones),
      facts.oneSize(instanceTypes, () => fault),
      ...(spot ? [facts.soldAsSpot(launch)] : []),
    ];
  }
}
