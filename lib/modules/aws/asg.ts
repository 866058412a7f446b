import { AutoscalingGroup, type AutoscalingGroupConfig } from "@cdktf/provider-aws/lib/autoscaling-group";
import { LaunchTemplate } from "@cdktf/provider-aws/lib/launch-template";
import { Token } from "cdktf";
import { Construct } from "constructs";
import {
  GPU_COUNT_TAG,
  groupProblems,
  groupTagCountRule,
  groupTags,
  groupZoneProblems,
  tuningTags,
} from "../../core/aws/groups";
import { idRule } from "../../core/aws/ids";
import { architectureOf } from "../../core/aws/instance-types";
import { clusterTags, type ClusterIdentity, type Tags } from "../../core/aws/tags";
import { DEFAULT_ROOT_VOLUME_GIB, rootVolumeRule } from "../../core/aws/volumes";
import { filterValues, mapValues, sortedEntries } from "../../core/collections";
import { SMALLEST_NODE } from "../../core/nodes";
import type { WorkerPool } from "../../core/pools";
import { problem, under, type Problem } from "../../core/problems";
import { extensionRule } from "../../core/talos/schematic";
import { hcl, literal } from "../../terraform/expressions";
import { condition, type Condition, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { allocatableOf, asQuantities } from "./allocatable";
import type { TalosImages } from "./ami";
import { ec2Tags, identityProblems } from "./identity";
import { InstanceTypeFacts, METADATA_OPTIONS, userData, type Launch } from "./launch-checks";
import type { NodeNetwork } from "./network";

export interface AsgPool extends WorkerPool {
  /** A worker config that sets the pool's labels and taints. The group's tags only describe them. */
  readonly machineConfig: string;
}

export interface AsgProps extends ClusterIdentity, Dependent {
  readonly pools: Readonly<Record<string, AsgPool>>;
  readonly network: NodeNetwork;
  readonly images: TalosImages;
  /** @default none */
  readonly instanceProfileName?: string;
}

export interface PoolResources {
  readonly launchTemplate: LaunchTemplate;
  readonly group: AutoscalingGroup;
}

function poolProblems(props: AsgProps, name: string, pool: AsgPool): Problem[] {
  const { amiId, extensions, rootVolumeSizeGiB = DEFAULT_ROOT_VOLUME_GIB } = pool;
  return under(
    ["pools", name],
    [
      ...groupProblems(name, pool),
      ...groupZoneProblems(pool, Object.keys(props.network.privateSubnetIds)),
      ...problem([], groupTagCountRule(groupTags(props.clusterName, clusterTags(props), name, pool))),
      ...problem(["amiId"], amiId && idRule("ami")(amiId)),
      ...(extensions ?? []).flatMap((extension, index) => problem(["extensions", index], extensionRule(extension))),
      ...problem(["rootVolumeSizeGiB"], rootVolumeRule(props.images.isOwn(amiId, extensions))(rootVolumeSizeGiB)),
    ],
  );
}

/** A launch template and an Auto Scaling group for each pool, tagged so that Cluster Autoscaler can grow it from zero. */
export class Asg extends Construct {
  readonly pools: Readonly<Record<string, PoolResources>>;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: AsgProps,
  ) {
    super(scope, id);
    checkProps(this, props, [
      ...identityProblems(props),
      ...Object.entries(props.pools).flatMap(([name, pool]) => poolProblems(props, name, pool)),
    ]);
    this.pools = mapValues(props.pools, (pool, name) => {
      const poolScope = new Construct(this, name);
      const subnets = filterValues(
        props.network.privateSubnetIds,
        (_, zone) => pool.availabilityZones?.includes(zone) ?? true,
      );
      const facts = new InstanceTypeFacts(poolScope, "types", pool.instanceTypes);
      const launchTemplate = this.launchTemplate(poolScope, name, pool, facts, Object.keys(subnets));
      const tags = groupTags(props.clusterName, clusterTags(props), name, pool);
      const gpus: Tags = pool.gpu
        ? {
            [GPU_COUNT_TAG]: hcl`min([for type in ${facts.describe(pool.instanceTypes)} : sum(type.gpus[*].count)]...)`,
          }
        : {};
      const required = { ...tags, ...gpus };
      const tuning = tuningTags(pool, asQuantities(allocatableOf(facts, pool.instanceTypes, "talos")), required);
      return {
        launchTemplate,
        group: this.group(poolScope, name, pool, launchTemplate, Object.values(subnets), { ...required, ...tuning }),
      };
    });
  }

  private launchTemplate(
    scope: Construct,
    name: string,
    pool: AsgPool,
    facts: InstanceTypeFacts,
    zones: readonly string[],
  ): LaunchTemplate {
    const { props } = this;
    const [firstType = ""] = pool.instanceTypes;
    const image = props.images.image(architectureOf(firstType), pool.amiId, pool.extensions);
    const volumeSize = pool.rootVolumeSizeGiB ?? DEFAULT_ROOT_VOLUME_GIB;
    const launch: Launch = {
      ...SMALLEST_NODE.worker,
      subject: `Pool ${name}`,
      instanceTypes: pool.instanceTypes,
      architecture: image.architecture,
      rootVolumeGiB: volumeSize,
      imageSizeGiB: image.rootSizeGiB,
    };
    const config = userData(launch.subject, pool.machineConfig);
    const tags = ec2Tags(props, name, { NodeType: "worker", Pool: name });
    return new LaunchTemplate(scope, "template", {
      name: `${props.clusterName}-${name}`,
      updateDefaultVersion: true,
      imageId: image.id,
      instanceType: firstType,
      userData: config.encoded,
      ebsOptimized: "true",
      iamInstanceProfile: props.instanceProfileName ? { name: props.instanceProfileName } : undefined,
      networkInterfaces: [
        {
          deviceIndex: 0,
          associatePublicIpAddress: "false",
          deleteOnTermination: "true",
          securityGroups: [props.network.securityGroupIds.worker],
        },
      ],
      privateDnsNameOptions: props.network.namesNodesById ? { hostnameType: "resource-name" } : undefined,
      metadataOptions: METADATA_OPTIONS,
      blockDeviceMappings: [
        {
          deviceName: image.rootDeviceName,
          ebs: { volumeType: "gp3", volumeSize, encrypted: "true", deleteOnTermination: "true" },
        },
      ],
      tagSpecifications: [
        { resourceType: "instance", tags: { ...tags, KubernetesCluster: props.clusterName } },
        { resourceType: "volume", tags },
      ],
      tags,
      dependsOn: props.dependsOn && [...props.dependsOn],
      lifecycle: { precondition: [...poolConditions(facts, launch, pool, zones), config.fits] },
    });
  }

  private group(
    scope: Construct,
    name: string,
    pool: AsgPool,
    template: LaunchTemplate,
    subnetIds: string[],
    tags: Tags,
  ): AutoscalingGroup {
    const { props } = this;
    return new AutoscalingGroup(scope, "Resource", {
      name: `${props.clusterName}-${name}`,
      minSize: pool.minSize,
      maxSize: pool.maxSize,
      // Left out, the size is the autoscaler's and no apply touches it.
      desiredCapacity: pool.minSize === pool.maxSize ? pool.minSize : undefined,
      vpcZoneIdentifier: subnetIds,
      // Rebalancing would terminate nodes that nobody has drained.
      suspendedProcesses: ["AZRebalance"],
      ...launchSettings(pool, template),
      // Instances get their tags from the launch template, at launch.
      tag: sortedEntries(literal(tags)).map(([key, value]) => ({ key, value, propagateAtLaunch: false })),
      dependsOn: props.network.ready && [props.network.ready],
    });
  }
}

function poolConditions(
  facts: InstanceTypeFacts,
  launch: Launch,
  pool: AsgPool,
  zones: readonly string[],
): Condition[] {
  const shapes = hcl`distinct([for type in ${facts.describe(pool.instanceTypes)} : format("%d vCPU with %d MiB", type.default_vcpus, type.memory_size)])`;
  const alike = condition(
    hcl`length(${shapes}) == 1`,
    `${launch.subject} mixes ${hcl`join(" and ", ${shapes})`}, but the autoscaler takes all of a pool's nodes to be alike. Give each size its own pool.`,
  );
  const spot = facts.every(
    launch,
    hcl`contains(type.supported_usages_classes, "spot")`,
    "is not sold as spot. Remove it.",
  );
  return [
    ...facts.fit(launch),
    facts.offeredIn(launch, zones),
    ...(pool.instanceTypes.length > 1 ? [alike] : []),
    ...(pool.spot ? [spot] : []),
  ];
}

function launchSettings(pool: AsgPool, template: LaunchTemplate): Partial<AutoscalingGroupConfig> {
  const version = Token.asString(template.latestVersion);
  if (!pool.spot && pool.instanceTypes.length === 1) return { launchTemplate: { id: template.id, version } };
  return {
    mixedInstancesPolicy: {
      launchTemplate: {
        launchTemplateSpecification: { launchTemplateId: template.id, version },
        override: pool.instanceTypes.map((instanceType) => ({ instanceType })),
      },
      instancesDistribution: {
        onDemandBaseCapacity: 0,
        onDemandPercentageAboveBaseCapacity: pool.spot ? 0 : 100,
        spotAllocationStrategy: "capacity-optimized",
      },
    },
  };
}
