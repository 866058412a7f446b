import type { Nodes } from "../core/nodes";
import type { AddonOverrides } from "../modules/addons/chart";
import type { ExistingVpcSettings } from "../modules/aws/existing-vpc";
import type { WithIngressRules } from "../modules/aws/rules/ingress";
import type { Architecture } from "../modules/aws/rules/instance-types";
import type { KarpenterPool } from "../modules/aws/rules/karpenter";
import type { ClusterIdentity } from "../modules/aws/rules/tags";
import type { VpcServices } from "../modules/aws/vpc-services";
import type { Autoscaler, WorkerPool } from "../modules/pools/pool";
import type { ClusterPatchSettings, NodeCustomization } from "../modules/talos/assembler";
import type { ConfigPatch } from "../modules/talos/config-patch";
import type { BackendSettings } from "../terraform/backend";
import type { Protection } from "../terraform/protection";
import type { WorkloadsSpec } from "./workloads";

/**
 * Everything about one cluster, as plain data with the defaults and the inherited values applied. A platform resolves it
 * once from the variables, and may extend it. Checks, stacks and commands read it in place of the variables.
 */
export interface ClusterSpec {
  readonly identity: ClusterIdentity;
  readonly kubernetesVersion: string;
  readonly backend: BackendSettings;
  readonly protection: ProtectionSpec;
  readonly hosting: Hosting;
  /** The fixed nodes. EKS has none. */
  readonly nodes: Nodes<FixedNode>;
  /** The number of nodes that the controllers can run on: the control planes, or EKS's system nodes. */
  readonly controllerNodeCount: number;
  readonly autoscaler: Autoscaler;
  readonly pools: Readonly<Record<string, PoolSpec>>;
  /** The entries of `pools` if Cluster Autoscaler scales them. The map is empty under Karpenter. */
  readonly groups: Readonly<Record<string, PoolSpec & WorkerPool>>;
  /** The entries of `pools` if Karpenter scales them. The map is empty under Cluster Autoscaler. */
  readonly nodePools: Readonly<Record<string, PoolSpec>>;
  /** The Talos image of each fixed node and pool in AWS. */
  readonly images: readonly ImageSpec[];
  /** Every add-on that the platform offers, by its chart's name. */
  readonly addons: Readonly<Record<string, AddonSpec>>;
  readonly workloads: WorkloadsSpec;
  readonly aws?: AwsSpec;
  readonly talos?: TalosSpec;
}

/** The facts about a platform that the add-ons and pools depend on. */
export interface Hosting {
  /** The operating system of the nodes: Talos, or EKS's Amazon Linux. */
  readonly system: "talos" | "eks";
  /** Whether the control plane is in AWS. If it is not, only the pools are. */
  readonly inAws: boolean;
}

export interface ProtectionSpec extends Required<Omit<Protection, "termination">>, Pick<Protection, "termination"> {
  /** The pools that may be destroyed. */
  readonly removePools: readonly string[];
}

export interface FixedNode extends NodeCustomization {
  /** The user's patches for this node alone. */
  readonly patches?: readonly ConfigPatch[];
  readonly hasDataVolume: boolean;
  /** The EC2 instance type. Nodes outside EC2 have none. */
  readonly instanceType?: string;
  /** On premises, the node's address with its prefix length, and that of any management link. */
  readonly address?: string;
  readonly management?: { readonly address: string };
}

/** The settings of a pool for both autoscalers. In a valid spec, only those of the chosen autoscaler are set. */
export interface PoolSpec extends KarpenterPool {
  readonly minSize?: number;
  /** On Talos, the user's patches for this pool alone. */
  readonly patches?: readonly ConfigPatch[];
  readonly rootVolumeSizeGiB: number;
}

export interface ImageSpec {
  /** The name of the node or pool that boots the image. */
  readonly name: string;
  readonly isPool: boolean;
  /** The first instance type of the node or pool, or else its instance categories, for use in messages. */
  readonly hardware: string;
  /** The CPU architecture. It is undefined when the instance type is invalid. */
  readonly architecture?: Architecture;
  /** The id of the AMI. Without one, the stack finds the image by its version, architecture and extensions. */
  readonly amiId?: string;
  readonly extensions: readonly string[];
  readonly kernelArgs: readonly string[];
  readonly rootVolumeSizeGiB: number;
}

export interface AddonSpec extends AddonOverrides {
  /** Whether the cluster has the add-on. With `enabled: false` it still does, but the user installs it. */
  readonly isOn: boolean;
  readonly whyOff?: string;
  /** Whether the file has settings for the add-on that only matter if the stack installs it. */
  readonly isCustomized: boolean;
  /** The value of the variable that turns the add-on on and off, if there is one. */
  readonly requested?: boolean;
}

/** The settings of the AWS account, region and VPC. */
export interface AwsSpec extends VpcServices, WithIngressRules {
  readonly region: string;
  readonly profile?: string;
  readonly accountId?: string;
  /** The role that the provider, the backend and the commands assume. */
  readonly assumeRoleArn?: string;
  readonly availabilityZones: readonly string[];
  /** The range of the VPC to create. Exactly one of `vpcCidr` and `existingVpc` is set. */
  readonly vpcCidr?: string;
  readonly existingVpc?: ExistingVpcSettings & { readonly publicSubnetIds: readonly string[] };
  readonly singleNatGateway: boolean;
  readonly adminCidrs: readonly string[];
  readonly ssm: boolean;
  readonly eventQueues?: {
    /** The value of `enable_event_queues`. The default depends on the platform. */
    readonly requested?: boolean;
    readonly name?: string;
  };
}

export interface TalosSpec extends Required<
  Pick<
    ClusterPatchSettings,
    | "cni"
    | "podCidr"
    | "serviceCidr"
    | "scheduleOnControlPlanes"
    | "kubespan"
    | "patches"
    | "controlPlanePatches"
    | "workerPatches"
  >
> {
  readonly talosVersion: string;
  readonly extensions: readonly string[];
  readonly kernelArgs: readonly string[];
  /** The AMI for the nodes and pools in AWS that do not set their own. */
  readonly amiId?: string;
  /** The user's own DNS name for the Kubernetes API. */
  readonly clusterEndpointHost?: string;
  readonly controlPlaneCount: number;
  readonly removeSecretPatches: boolean;
}

export type TalosClusterSpec = ClusterSpec & { readonly talos: TalosSpec };
export type AwsClusterSpec = ClusterSpec & { readonly aws: AwsSpec };
