import { Instance } from "@cdktf/provider-aws/lib/instance";
import { TerraformLocal, Token, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { mapValues, sortedUnique } from "../../core/collections";
import { nodeNameProblems, SMALLEST_NODE, type ByRole, type NodeRole, type Nodes } from "../../core/nodes";
import { problem, under } from "../../core/problems";
import { dependenciesOf, exported } from "../../terraform/across-stacks";
import { hcl, literal, unlessGone } from "../../terraform/expressions";
import { Guard, NameGuard } from "../../terraform/guard";
import { EACH_KEY, forEach, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import type { Protected } from "../../terraform/protection";
import type { TalosImages } from "./ami";
import { ec2Tags, identityProblems } from "./identity";
import { warnOfOtherKeys } from "./key-warnings";
import { InstanceTypeFacts, metadataOptions, userData, type Launch } from "./launch-checks";
import type { NodeNetwork } from "./network";
import { rememberPlacement } from "./placement";
import { checkQuorum } from "./quorum";
import { architectureOf } from "./rules/instance-types";
import { awsNodeProblems, instanceTypeOf, type AwsNode } from "./rules/nodes";
import type { ClusterIdentity } from "./rules/tags";
import { DEFAULT_ROOT_VOLUME_GIB } from "./rules/volumes";
import { VolumeSizes } from "./volume-sizes";

export interface ComputeProps extends ClusterIdentity, Dependent, Protected {
  /** The nodes, by name. For example, `countedNodes(3, 5)` returns cp-01 to cp-03 and wn-01 to wn-05. */
  readonly nodes: Nodes<AwsNode>;
  readonly network: NodeNetwork;
  readonly images: TalosImages;
  /** @default none */
  readonly instanceProfileNames?: ByRole<string>;
  /**
   * Each node's machine config, by name. Talos reads it at first boot only, so later changes are ignored here.
   * @default none: nodes wait in maintenance mode
   */
  readonly machineConfigs?: Readonly<Record<string, string>>;
  /** Whether the metadata service exposes the instance's tags, which Omni reads from it. @default false */
  readonly metadataTags?: boolean;
}

/** A deployed node. Every field except `role` is a token. */
export interface ComputeNode {
  readonly role: NodeRole;
  readonly instanceId: string;
  readonly privateIp: string;
  readonly availabilityZone: string;
  readonly amiId: string;
}

/** The values of the `Schedule` tag, for external instance schedulers. This project does not act on the tag. */
const SCHEDULES: ByRole<string> = { "control-plane": "always-on", worker: "weekday-business-hours" };

/** The cluster's fixed nodes, which are EC2 instances in private subnets. */
export class Compute extends Construct {
  /** The instances, as one `for_each` resource keyed by node name. */
  readonly instances: Instance;
  readonly nodes: Readonly<Record<string, ComputeNode>>;

  constructor(scope: Construct, id: string, props: ComputeProps) {
    super(scope, id);
    const { clusterName, nodes, network, images, machineConfigs, protection } = props;
    const zones = sortedUnique(Object.keys(network.privateSubnetIds));
    checkProps(
      this,
      props,
      () => [
        ...identityProblems(props),
        ...problem(["network"], zones.length === 0 && "has no private subnet; give it one"),
        ...under(["nodes"], nodeNameProblems(nodes)),
        ...Object.entries(nodes).flatMap(([name, node]) => [
          ...under(["nodes", name], awsNodeProblems(node, zones, images.isOwn())),
          ...problem(
            ["machineConfigs"],
            machineConfigs && !(name in machineConfigs) && `has no entry for ${name}; add one`,
          ),
        ]),
      ],
      ["nodes.*.role", "protection"],
    );

    const placement = rememberPlacement(this, nodes, zones);
    const sizes = mapValues(nodes, (node) => node.rootVolumeSizeGiB ?? DEFAULT_ROOT_VOLUME_GIB);
    const checks = [
      new NameGuard(this, "guard", { kind: "node", names: Object.keys(nodes), protection }).resource,
      new VolumeSizes(this, "size_check", { clusterName, kind: "root", sizes, protection }).resource,
      checkQuorum(this, clusterName, nodes, protection) ?? [],
    ].flat();
    const imageOf = (node: AwsNode): ReturnType<TalosImages["image"]> =>
      images.image(architectureOf(instanceTypeOf(node)), node.amiId);
    this.instances = forEach(
      this.instanceBlock(props, hcl`${placement}[each.key].input.zone`, checks),
      mapValues(nodes, (node, name) => ({
        role: node.role,
        instance_type: instanceTypeOf(node),
        root_volume_size: sizes[name],
        schedule: literal(node.scheduleTag ?? props.tags?.Schedule ?? SCHEDULES[node.role]),
        ami: imageOf(node).id,
        ami_architecture: imageOf(node).architecture,
        ami_size: imageOf(node).rootSizeGiB,
      })),
    );
    const ids = mapValues(nodes, (_, name) => hcl`${this.instances}[${name}].id`);
    this.nodes = mapValues(nodes, (node, name) => ({
      role: node.role,
      instanceId: exported(this, `${name}_id`, unlessGone(hcl`${this.instances}[${name}].id`)),
      privateIp: exported(this, `${name}_address`, unlessGone(hcl`${this.instances}[${name}].private_ip`)),
      availabilityZone: exported(this, `${name}_zone`, hcl`${placement}[${name}].input.zone`),
      amiId: imageOf(node).id,
    }));
    new Guard(this, "guard", { kind: "node", ids, protection });
    if (!props.kmsKeyArn) return;
    warnOfOtherKeys(
      this,
      props.kmsKeyArn,
      hcl`{for name, node in ${this.instances} : name => node.root_block_device[0].kms_key_id}`,
      (names) =>
        `These nodes get kms_key_arn only when they are rebuilt, and keep their key until then: ${names}. Rebuild one at a time, with clusters node replace.`,
    );
  }

  private instanceBlock(props: ComputeProps, zone: string, checks: ITerraformDependable[]): Instance {
    const { network, instanceProfileNames, machineConfigs, kmsKeyArn, protection: { termination } = {} } = props;
    const facts = new InstanceTypeFacts(this, "types", Object.values(props.nodes).map(instanceTypeOf));
    const role = hcl`each.value.role`;
    const least = (field: "cores" | "memoryMiB"): string =>
      hcl`${mapValues(SMALLEST_NODE, (node) => node[field])}[${role}]`;
    const launch: Launch = {
      subject: `Node ${EACH_KEY}`,
      instanceTypes: [hcl`each.value.instance_type`],
      architecture: hcl`each.value.ami_architecture`,
      cores: least("cores"),
      memoryMiB: least("memoryMiB"),
      rootVolumeGiB: hcl`each.value.root_volume_size`,
      imageSizeGiB: hcl`each.value.ami_size`,
    };
    const configs = machineConfigs && new TerraformLocal(this, "machine_configs", literal(machineConfigs));
    const config = configs && userData(launch.subject, hcl`${configs}[each.key]`);
    return new Instance(this, "node", {
      ami: hcl`each.value.ami`,
      instanceType: hcl`each.value.instance_type`,
      subnetId: hcl`${network.privateSubnetIds}[${zone}]`,
      vpcSecurityGroupIds: [hcl`${network.securityGroupIds}[${role}]`],
      associatePublicIpAddress: false,
      privateDnsNameOptions: network.namesNodesById ? { hostnameType: "resource-name" } : undefined,
      iamInstanceProfile: instanceProfileNames && hcl`${instanceProfileNames}[${role}]`,
      userDataBase64: config?.encoded,
      ebsOptimized: true,
      sourceDestCheck: false,
      metadataOptions: metadataOptions(props.metadataTags),
      rootBlockDevice: {
        volumeType: "gp3",
        volumeSize: Token.asNumber(launch.rootVolumeGiB),
        encrypted: true,
        kmsKeyId: kmsKeyArn,
        deleteOnTermination: true,
        tags: ec2Tags(props, `${EACH_KEY}-root`, { NodeType: role }),
      },
      tags: ec2Tags(props, EACH_KEY, {
        NodeType: role,
        KubernetesCluster: props.clusterName,
        Schedule: hcl`each.value.schedule`,
      }),
      disableApiTermination: termination,
      // With this, the provider lifts the flag when the guards let it destroy a node.
      forceDestroy: termination,
      dependsOn: dependenciesOf(this, [
        ...checks,
        ...(network.ready ? [network.ready] : []),
        ...(props.dependsOn ?? []),
      ]),
      lifecycle: {
        ignoreChanges: [
          // A new image or key would replace the node, and new user data would restart it to no effect.
          ...["ami", "user_data", "user_data_base64", ...(kmsKeyArn ? ["root_block_device[0].kms_key_id"] : [])],
          // A flag that is no longer stated stays set, so the provider must still be able to lift it.
          ...(termination === undefined ? ["force_destroy"] : []),
        ],
        precondition: [...facts.fit(launch), facts.offeredIn(launch, [zone]), ...(config ? [config.fits] : [])],
      },
    });
  }
}
