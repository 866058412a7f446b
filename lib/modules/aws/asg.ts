import { AutoscalingGroup, type AutoscalingGroupConfig } from "@cdktf/provider-aws/lib/autoscaling-group";
import { LaunchTemplate } from "@cdktf/provider-aws/lib/launch-template";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { filterValues, mapValues, sortedEntries } from "../../core/collections";
import { SMALLEST_NODE } from "../../core/nodes";
import { eachItem, problem, under, type Problem } from "../../core/problems";
import { dependenciesOf } from "../../terraform/across-stacks";
import { hcl, literal } from "../../terraform/expressions";
import type { Condition, Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { podLimit, POOL_AT_SYNTH, type WorkerPool } from "../pools/pool";
import { extensionRule } from "../talos/schematic";
import { allocatableOf, asQuantities } from "./allocatable";
import type { TalosImages } from "./ami";
import { ec2Tags, identityProblems } from "./identity";
import { autoScalingGrant } from "./key-grant";
import { warnOfPoolKey } from "./key-warnings";
import { InstanceTypeFacts, metadataOptions, rootVolume, userData, type Launch } from "./launch-checks";
import type { NodeNetwork } from "./network";
import {
  GPU_COUNT_TAG,
  groupName,
  groupProblems,
  groupTagCountRule,
  groupTags,
  groupZoneProblems,
  tuningTags,
} from "./rules/groups";
import { idRule } from "./rules/ids";
import { architectureOf } from "./rules/instance-types";
import type { ClusterIdentity, Tags } from "./rules/tags";
import { DEFAULT_ROOT_VOLUME_GIB, rootVolumeRule } from "./rules/volumes";

export interface AsgPool extends WorkerPool {
  /** A worker config that sets the pool's labels and taints. The group's tags only describe them. */
  readonly machineConfig: string;
  /** A token for a condition. The group stays empty while the condition is false. @default true */
  readonly launchesWhen?: string;
  /** Additional preconditions of the launch template. @default none */
  readonly preconditions?: readonly Condition[];
}

export interface AsgProps extends ClusterIdentity, Dependent {
  readonly pools: Readonly<Record<string, AsgPool>>;
  readonly network: NodeNetwork;
  readonly images: TalosImages;
  /** @default none */
  readonly instanceProfileName?: string;
  /** @default false */
  readonly publicAddresses?: boolean;
  /** Whether the metadata service exposes the instance's tags, which Omni reads from it. @default false */
  readonly metadataTags?: boolean;
}

export interface PoolResources {
  readonly launchTemplate: LaunchTemplate;
  readonly group: AutoscalingGroup;
}

function poolProblems(props: AsgProps, name: string, pool: AsgPool): Problem[] {
  const { amiId, extensions, rootVolumeSizeGiB = DEFAULT_ROOT_VOLUME_GIB } = pool;
  return under(
    ["pools", name],
    groupProblems(name, pool),
    groupZoneProblems(pool, Object.keys(props.network.privateSubnetIds)),
    problem([], groupTagCountRule(groupTags(props, name, pool))),
    problem(["amiId"], amiId && idRule("ami")(amiId)),
    eachItem(["extensions"], extensions, extensionRule),
    problem(
      ["rootVolumeSizeGiB"],
      rootVolumeRule(props.images.isOwn(amiId, extensions, pool.kernelArgs))(rootVolumeSizeGiB),
    ),
  );
}

/** A launch template and an Auto Scaling group per pool, tagged so that Cluster Autoscaler can scale from zero. */
export class Asg extends Construct {
  readonly pools: Readonly<Record<string, PoolResources>>;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: AsgProps,
  ) {
    super(scope, id);
    checkProps(
      this,
      props,
      [
        ...identityProblems(props),
        ...Object.entries(props.pools).flatMap(([name, pool]) => poolProblems(props, name, pool)),
      ],
      [...POOL_AT_SYNTH, "instanceTypes.#"].map((path) => `pools.*.${path}`),
    );
    this.pools = mapValues(props.pools, (pool, name) => {
      const poolScope = new Construct(this, name);
      const subnets = filterValues(
        props.network.privateSubnetIds,
        (_, zone) => pool.availabilityZones?.includes(zone) ?? true,
      );
      const facts = new InstanceTypeFacts(poolScope, "types", pool.instanceTypes);
      const launchTemplate = this.launchTemplate(poolScope, name, pool, facts, Object.keys(subnets));
      const tags = groupTags(props, name, pool);
      const gpus: Tags = pool.gpu
        ? {
            [GPU_COUNT_TAG]: hcl`min([for type in ${facts.describe(pool.instanceTypes)} : sum(type.gpus[*].count)]...)`,
          }
        : {};
      const required = { ...tags, ...gpus };
      const tuning = tuningTags(
        pool,
        asQuantities(allocatableOf(facts, pool.instanceTypes, "talos", podLimit(pool))),
        required,
      );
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
    const image = props.images.image(architectureOf(firstType), pool.amiId, pool.extensions, pool.kernelArgs);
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
      name: groupName(props.clusterName, name),
      updateDefaultVersion: true,
      imageId: image.id,
      instanceType: firstType,
      userData: config.encoded,
      ebsOptimized: "true",
      iamInstanceProfile: props.instanceProfileName ? { name: props.instanceProfileName } : undefined,
      networkInterfaces: [
        {
          deviceIndex: 0,
          associatePublicIpAddress: String(props.publicAddresses ?? false),
          deleteOnTermination: "true",
          securityGroups: [props.network.securityGroupIds.worker],
        },
      ],
      privateDnsNameOptions: props.network.namesNodesById ? { hostnameType: "resource-name" } : undefined,
      metadataOptions: metadataOptions(props.metadataTags),
      blockDeviceMappings: rootVolume(image.rootDeviceName, volumeSize, props.kmsKeyArn),
      tagSpecifications: [
        { resourceType: "instance", tags: { ...tags, KubernetesCluster: props.clusterName } },
        { resourceType: "volume", tags },
      ],
      tags,
      dependsOn: dependenciesOf(this, props.dependsOn),
      lifecycle: {
        precondition: [...poolConditions(facts, launch, pool, zones), config.fits, ...(pool.preconditions ?? [])],
      },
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
    const size = (nodes: number): number =>
      pool.launchesWhen ? Token.asNumber(hcl`${pool.launchesWhen} ? ${nodes} : 0`) : nodes;
    const waitsFor = [...(props.network.ready ? [props.network.ready] : []), ...autoScalingGrant(this, props)];
    warnOfPoolKey(scope, props, name, "They keep it until they are replaced, which clusters upgrade does.");
    return new AutoscalingGroup(scope, "Resource", {
      name: groupName(props.clusterName, name),
      minSize: size(pool.minSize),
      maxSize: size(pool.maxSize),
      // When the desired capacity is unset, the autoscaler controls the size and no apply changes it.
      desiredCapacity: pool.minSize === pool.maxSize ? size(pool.minSize) : undefined,
      vpcZoneIdentifier: subnetIds,
      // Zone rebalancing would terminate nodes without draining them.
      suspendedProcesses: ["AZRebalance"],
      ...launchSettings(pool, template),
      // Instances get their tags from the launch template, at launch.
      tag: sortedEntries(literal(tags)).map(([key, value]) => ({ key, value, propagateAtLaunch: false })),
      dependsOn: dependenciesOf(this, waitsFor.length > 0 ? waitsFor : undefined),
    });
  }
}

function poolConditions(
  facts: InstanceTypeFacts,
  launch: Launch,
  pool: AsgPool,
  zones: readonly string[],
): Condition[] {
  const alike = facts.oneSize(
    pool.instanceTypes,
    (sizes) =>
      `${launch.subject} mixes ${hcl`join(" and ", ${sizes})`}, but the autoscaler takes all of a pool's nodes to be alike.`,
    hcl`format("%d vCPU with %d MiB", type.default_vcpus, type.memory_size)`,
  );
  return [
    ...facts.fit(launch),
    facts.offeredIn(launch, zones),
    ...(pool.instanceTypes.length > 1 ? [alike] : []),
    ...(pool.spot ? [facts.soldAsSpot(launch)] : []),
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
