import { Token } from "cdktf";
import { Construct } from "constructs";
import { filterValues } from "../../../core/collections";
import type { Taint } from "../../../core/kubernetes";
import { problem } from "../../../core/problems";
import { hcl } from "../../../terraform/expressions";
import { condition, type Condition, type Dependent } from "../../../terraform/meta-arguments";
import { checkProps } from "../../../terraform/props";
import { eksInstanceTypeRule, eksRootVolumeRule } from "../../aws/eks/rules";
import { warnOfPoolKey } from "../../aws/key-warnings";
import { METADATA_OPTIONS } from "../../aws/launch-checks";
import { groupZoneProblems } from "../../aws/rules/groups";
import { ROOT_DEVICE_NAME } from "../../aws/rules/images";
import { poolArchitectures } from "../../aws/rules/instance-choice";
import { ec2Architecture, talosInstanceTypeRule } from "../../aws/rules/instance-types";
import {
  durationSeconds,
  karpenterPoolProblems,
  karpenterTagProblems,
  karpenterTags,
  type KarpenterPool,
} from "../../aws/rules/karpenter";
import type { ClusterIdentity } from "../../aws/rules/tags";
import { fitsUserData } from "../../aws/rules/user-data";
import { DEFAULT_ROOT_VOLUME_GIB, rootVolumeRule } from "../../aws/rules/volumes";
import { podLimit, POOL_AT_SYNTH, poolLabels } from "../../pools/pool";
import { MAX_PODS, TALOS_RESERVED } from "../../talos/kubelet";
import { KubernetesObjects, type KubernetesObject } from "../objects";
import { DriftHold } from "./drift-hold";
import { ifFollowing, requirementsOf } from "./requirements";

/** A Talos AMI and the config to boot it with. Any field may be a token. */
export interface TalosBoot {
  readonly id: string;
  /** The architecture as EC2 spells it: `x86_64` or `arm64`. */
  readonly architecture: string;
  readonly rootDeviceName: string;
  readonly rootSizeGiB: number | string;
  /** A worker config that registers with `UNREGISTERED_TAINT`. */
  readonly machineConfig: string;
  /** For a pool of both architectures, the arm64 image. The fields above then describe the amd64 one. */
  readonly otherImage?: Omit<TalosBoot, "machineConfig" | "otherImage" | "essentialConfig">;
  /**
   * The config without the settings that running nodes may lack. A change of those alone replaces no node.
   * @default every change of `machineConfig` replaces the nodes
   */
  readonly essentialConfig?: string;
}

export interface KarpenterNodePoolProps extends KarpenterPool, ClusterIdentity, Dependent {
  readonly name: string;
  /** The IDs of the private subnets, by zone. */
  readonly subnetIds: Readonly<Record<string, string>>;
  readonly securityGroupId: string;
  readonly instanceProfileName: string;
  /** @default EKS's Amazon Linux 2023 */
  readonly talos?: TalosBoot;
  /**
   * Whether a pool of instance categories excludes accelerators that have no device plugin and, on Talos, the `micro`
   * size, which fits no pod beside the CNI. The value may be a token. Turning it on replaces such nodes.
   * @default false
   */
  readonly avoidUnfitTypes?: boolean | string;
  /**
   * Whether Karpenter is told `impliedMaxPods`. The value may be a token. Turning it on replaces the pool's nodes.
   * @default true
   */
  readonly followsImpliedMaxPods?: boolean | string;
}

const DEFAULT_DRAIN = "10m";

/** The time allowed for EC2 to terminate the instances after they are drained. */
const TERMINATION_SECONDS = 300;

function eksKubelet(props: KarpenterNodePoolProps): unknown {
  const maxPods = podLimit(props);
  return maxPods && ifFollowing<object | null>(props, { maxPods }, null);
}

/** Returns Talos's kubelet reservations. Without them, Karpenter would size nodes by what EKS reserves. */
function talosKubelet(props: KarpenterNodePoolProps): object {
  const { cpuMillicores, memoryMiB, storageMiB, partitionsMiB } = TALOS_RESERVED;
  return {
    maxPods: ifFollowing(props, podLimit(props) ?? MAX_PODS, MAX_PODS),
    systemReserved: { cpu: `${cpuMillicores}m`, memory: `${memoryMiB}Mi`, "ephemeral-storage": `${storageMiB}Mi` },
    kubeReserved: { cpu: "0", memory: "0", "ephemeral-storage": `${partitionsMiB}Mi` },
  };
}

function taintList(taints: readonly Taint[] = []): Taint[] | undefined {
  return taints.length > 0 ? taints.map(({ value, ...taint }) => ({ ...taint, ...(value && { value }) })) : undefined;
}

function nodeTemplate(props: KarpenterNodePoolProps): object {
  const { name } = props;
  return {
    metadata: { labels: poolLabels(name, props) },
    spec: {
      nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name },
      requirements: requirementsOf(props),
      taints: taintList(props.taints),
      startupTaints: taintList(props.startupTaints),
      expireAfter: props.expireAfter ?? "720h",
      terminationGracePeriod: props.terminationGracePeriod ?? DEFAULT_DRAIN,
    },
  };
}

function nodePool(props: KarpenterNodePoolProps, budgets?: string): KubernetesObject {
  const { name, limits: { cpu, memory, gpu } = {} } = props;
  return {
    apiVersion: "karpenter.sh/v1",
    kind: "NodePool",
    metadata: { name },
    spec: {
      template: nodeTemplate(props),
      limits: { cpu, memory, "nvidia.com/gpu": gpu, nodes: props.maxSize },
      disruption: {
        consolidationPolicy: props.consolidationPolicy ?? "WhenEmptyOrUnderutilized",
        consolidateAfter: props.consolidateAfter ?? "5m",
        budgets,
      },
    },
  };
}

const imagesOf = (talos: TalosBoot): NonNullable<TalosBoot["otherImage"]>[] =>
  talos.otherImage ? [talos, talos.otherImage] : [talos];

function nodeClass(props: KarpenterNodePoolProps): KubernetesObject {
  const { name, talos, availabilityZones, rootVolumeSizeGiB = DEFAULT_ROOT_VOLUME_GIB } = props;
  const subnets = filterValues(props.subnetIds, (_, zone) => availabilityZones?.includes(zone) ?? true);
  return {
    apiVersion: "karpenter.k8s.aws/v1",
    kind: "EC2NodeClass",
    metadata: { name },
    spec: {
      ...(talos
        ? {
            amiFamily: "Custom",
            amiSelectorTerms: imagesOf(talos).map(({ id }) => ({ id })),
            kubelet: talosKubelet(props),
          }
        : { amiSelectorTerms: [{ alias: `al2023@${props.amiVersion ?? "latest"}` }], kubelet: eksKubelet(props) }),
      instanceProfile: props.instanceProfileName,
      // Subnets are selected by ID, so that tags on a public subnet or in a shared VPC cannot mislead Karpenter.
      subnetSelectorTerms: Object.values(subnets).map((id) => ({ id })),
      securityGroupSelectorTerms: [{ id: props.securityGroupId }],
      associatePublicIPAddress: false,
      metadataOptions: METADATA_OPTIONS,
      blockDeviceMappings: [
        {
          deviceName: talos?.rootDeviceName ?? ROOT_DEVICE_NAME,
          rootVolume: true,
          ebs: {
            volumeType: "gp3",
            volumeSize: `${rootVolumeSizeGiB}Gi`,
            encrypted: true,
            kmsKeyID: props.kmsKeyArn,
            deleteOnTermination: true,
          },
        },
      ],
      tags: karpenterTags(props, name),
    },
  };
}

/** Returns preconditions for mistakes that Karpenter would accept, but that would keep it from launching nodes. */
function bootConditions(props: KarpenterNodePoolProps, talos: TalosBoot): Condition[] {
  const { name, rootVolumeSizeGiB: size = DEFAULT_ROOT_VOLUME_GIB } = props;
  const ifUnknown = (value: unknown, holds: string, fault: string): Condition[] =>
    Token.isUnresolved(value) ? [condition(holds, `Pool ${name}: ${fault}`)] : [];
  return [
    ...imagesOf(talos).flatMap((image, index) => {
      const wanted = ec2Architecture(poolArchitectures(props)[index] ?? "arm64");
      return [
        ...ifUnknown(
          image.architecture,
          hcl`${image.architecture} == ${wanted}`,
          `its instances are ${wanted} and its image is ${image.architecture}. Change the types or the image.`,
        ),
        ...ifUnknown(
          image.rootSizeGiB,
          hcl`${size} >= ${image.rootSizeGiB}`,
          `a root volume of ${size} GiB cannot hold its image of ${image.rootSizeGiB} GiB. Raise its size.`,
        ),
      ];
    }),
    ...(Token.isUnresolved(talos.machineConfig)
      ? [fitsUserData(`Pool ${name}`, hcl`base64encode(${talos.machineConfig})`)]
      : []),
  ];
}

/**
 * A NodePool and its EC2NodeClass in one Helm release. Destroying the release waits on the class's finalizer until the
 * pool's instances are gone, so `dependsOn` must cover everything that Karpenter needs to terminate them.
 */
export class KarpenterNodePool extends Construct {
  readonly objects: KubernetesObjects;

  constructor(scope: Construct, id: string, props: KarpenterNodePoolProps) {
    super(scope, id);
    const { name, talos, rootVolumeSizeGiB = DEFAULT_ROOT_VOLUME_GIB } = props;
    checkProps(
      this,
      props,
      [
        ...karpenterPoolProblems(name, props, talos ? talosInstanceTypeRule("worker") : eksInstanceTypeRule),
        ...karpenterTagProblems(props),
        ...groupZoneProblems(props, Object.keys(props.subnetIds)),
        ...problem(["rootVolumeSizeGiB"], (talos ? rootVolumeRule(true) : eksRootVolumeRule)(rootVolumeSizeGiB)),
        ...problem(
          ["talos", "otherImage"],
          talos && imagesOf(talos).length !== poolArchitectures(props).length && "give one image for each architecture",
        ),
        ...problem(["amiVersion"], talos && props.amiVersion && "applies to Amazon Linux, not to Talos; remove it"),
      ],
      [...POOL_AT_SYNTH, "name", "architectures", "instanceCategories", "instanceFamilies"],
    );
    warnOfPoolKey(this, props, name, "Karpenter replaces them all, within the pool's disruption budget.");
    const hold =
      talos?.essentialConfig &&
      new DriftHold(this, "changed", {
        deferred: talos.machineConfig,
        others: [talos.essentialConfig, nodeClass(props), nodeTemplate(props)],
      });
    this.objects = new KubernetesObjects(this, "Resource", {
      name: `karpenter-pool-${name}`,
      objects: { class: nodeClass(props), pool: nodePool(props, hold ? hold.budgets : undefined) },
      sensitiveFields: talos && { class: { spec: { userData: talos.machineConfig } } },
      timeoutSeconds: durationSeconds(props.terminationGracePeriod ?? DEFAULT_DRAIN) + TERMINATION_SECONDS,
      preconditions: talos && bootConditions(props, talos),
      dependsOn: props.dependsOn,
    });
  }
}
