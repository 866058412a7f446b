import { AutoscalingGroupTagA } from "@cdktf/provider-aws/lib/autoscaling-group-tag";
import { EksNodeGroup } from "@cdktf/provider-aws/lib/eks-node-group";
import { LaunchTemplate } from "@cdktf/provider-aws/lib/launch-template";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { eksAmiType, groupRoll, managedGroupProblems } from "../../../core/aws/eks";
import {
  groupTagCountRule,
  groupZoneProblems,
  managedGroupTags,
  nodeTemplateTags,
  tuningTags,
} from "../../../core/aws/groups";
import { DEFAULT_ROOT_VOLUME_GIB } from "../../../core/aws/volumes";
import { filterValues, sortedUnique } from "../../../core/collections";
import { poolLabels, registeredTaints, type WorkerPool } from "../../../core/pools";
import { problem } from "../../../core/problems";
import { hcl } from "../../../terraform/expressions";
import {
  condition,
  EACH_KEY,
  EACH_VALUE,
  forEach,
  type Condition,
  type Dependent,
} from "../../../terraform/meta-arguments";
import { checkProps } from "../../../terraform/props";
import { allocatableOf, asQuantities } from "../allocatable";
import { ec2Tags, serviceTags } from "../identity";
import { InstanceTypeFacts, METADATA_OPTIONS } from "../launch-checks";
import type { Role } from "../role";
import type { EksCluster } from "./cluster";
import { keepZones } from "./zones";

export interface ManagedNodeGroupProps extends Omit<WorkerPool, "amiId" | "extensions">, Dependent {
  readonly cluster: EksCluster;
  readonly name: string;
  readonly role: Role;
}

const EFFECTS = { NoSchedule: "NO_SCHEDULE", PreferNoSchedule: "PREFER_NO_SCHEDULE", NoExecute: "NO_EXECUTE" };

/** A pool as an EKS managed node group, which Cluster Autoscaler can grow from zero. */
export class ManagedNodeGroup extends Construct {
  readonly resource: EksNodeGroup;
  readonly launchTemplate: LaunchTemplate;
  /** One block, keyed by tag. */
  readonly autoscalerTags: AutoscalingGroupTagA;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ManagedNodeGroupProps,
  ) {
    super(scope, id);
    const { cluster, name, role, minSize, maxSize, availabilityZones, dependsOn = [] } = props;
    const { vpc, clusterName } = cluster.props;
    checkProps(this, props, [
      ...managedGroupProblems(name, props),
      ...groupZoneProblems(props, Object.keys(vpc.privateSubnetIds)),
      ...problem([], groupTagCountRule(managedGroupTags(clusterName, name, props))),
    ]);
    const subnets = filterValues(vpc.privateSubnetIds, (_, zone) => availabilityZones?.includes(zone) ?? true);
    const kept = keepZones(
      this,
      `Node group ${name}`,
      subnets,
      "Put the zone back, or move to a pool with a new name.",
    );
    // Zones that the pool states are obeyed, at the price of a new group.
    if (availabilityZones) kept.resource.addOverride("triggers_replace", sortedUnique(availabilityZones));

    const facts = new InstanceTypeFacts(this, "types", props.instanceTypes);
    const allocatable = asQuantities(allocatableOf(facts, props.instanceTypes, "eks"));
    this.launchTemplate = this.template();
    // The size stays what the autoscaler made it. Merely ignoring it, EKS would refuse a minimum above it.
    const size = hcl`min(${maxSize}, max(${minSize}, ${cluster.deployed.groupSize(this, name)}))`;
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
      dependsOn: [...role.attachments, ...vpc.routing, ...dependsOn],
      lifecycle: { precondition: this.typeConditions(facts, kept.zones) },
    });
    // The autoscaler also asks EKS about an empty group, but then passes over a taint that has no value.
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

  /** EKS adds the image, the user data and the cluster's security group. */
  private template(): LaunchTemplate {
    const { cluster, name, rootVolumeSizeGiB: volumeSize = DEFAULT_ROOT_VOLUME_GIB } = this.props;
    const tags = ec2Tags(cluster.props, name, { NodeType: "worker", Pool: name });
    return new LaunchTemplate(this, "template", {
      name: `${cluster.props.clusterName}-${name}`,
      updateDefaultVersion: true,
      metadataOptions: METADATA_OPTIONS,
      blockDeviceMappings: [
        {
          deviceName: "/dev/xvda",
          ebs: { volumeType: "gp3", volumeSize, encrypted: "true", deleteOnTermination: "true" },
        },
      ],
      tagSpecifications: ["instance", "volume"].map((resourceType) => ({ resourceType, tags })),
      tags,
    });
  }

  private typeConditions(facts: InstanceTypeFacts, zones: readonly string[]): Condition[] {
    const { name, instanceTypes, spot } = this.props;
    const launch = { subject: `Node group ${name}`, instanceTypes };
    const shapes = hcl`distinct([for type in ${facts.describe(instanceTypes)} : [type.default_vcpus, type.memory_size]])`;
    return [
      facts.offeredIn(launch, zones),
      condition(
        hcl`length(${shapes}) == 1`,
        `${launch.subject}: its types differ in vCPUs or memory, but the autoscaler takes all of a group's nodes to be alike. Give each size its own pool.`,
      ),
      ...(spot
        ? [facts.every(launch, hcl`contains(type.supported_usages_classes, "spot")`, "is not sold as spot. Remove it.")]
        : []),
    ];
  }
}
