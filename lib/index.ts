export { printWarnings, runReportingErrors } from "./cli/report";

export { defineEnvironment, type Environment } from "./config/environment";
export { loadEnvironmentFiles, loadEnvironments } from "./config/load";

export type { AddonOverrides } from "./core/addons";
export type { EksAddonOverrides } from "./core/aws/eks";
export type { HealthCheck } from "./core/aws/health-checks";
export type { ControllerName } from "./core/aws/metrics-ports";
export type { AwsNode } from "./core/aws/nodes";
export type { ClusterIdentity } from "./core/aws/tags";
export type { BackendSettings } from "./core/backend";
export { withGpus } from "./core/gpu";
export type { Thresholds } from "./core/headroom";
export { UNREGISTERED_TAINT, type KarpenterPool, type PoolLimits } from "./core/karpenter";
export type { Cni, KubernetesAccess, Taint } from "./core/kubernetes";
export type { BondMode, Lan } from "./core/lan";
export type { Disk, DiskSelector } from "./core/metal/disks";
export type { Inventory, Pxe, Server } from "./core/metal/inventory";
export { countedNodes, type NodeRole, type Nodes } from "./core/nodes";
export type { MachineLabels, MachineSet } from "./core/omni/template";
export type { WorkerPool } from "./core/pools";
export { InputError } from "./core/problems";
export type { Protection } from "./core/protection";
export { vmMacAddress, type ProxmoxNode } from "./core/proxmox/vms";
export { KUBESPAN_PATCH } from "./core/talos/kubespan";
export { nodePort } from "./core/talos/node-ports";
export type { ConfigPatch } from "./core/talos/patches";
export type { TenantPool, TypeSelector } from "./core/vcluster/pools";
export type { NodeProviderSettings, NodeTemplates, NodeType } from "./core/vcluster/providers";
export type { TenantSettings } from "./core/vcluster/tenants";

export { Addon, ON_CONTROL_PLANES, type AddonProps, type OwnIdentity, type Placement } from "./modules/addons/addon";
export { AwsCloudController, type AwsCloudControllerProps } from "./modules/addons/aws-cloud-controller";
export { AwsKeySecret, type AwsKeySecretProps } from "./modules/addons/aws-key";
export {
  AwsLoadBalancerController,
  type AwsLoadBalancerControllerProps,
} from "./modules/addons/aws-load-balancer-controller";
export { Cilium, type CiliumProps } from "./modules/addons/cilium";
export { ClusterAutoscaler, type ClusterAutoscalerProps } from "./modules/addons/cluster-autoscaler";
export { Headroom, type HeadroomPool, type HeadroomProps } from "./modules/addons/headroom";
export { Karpenter, KarpenterCrds, type KarpenterProps } from "./modules/addons/karpenter";
export { KarpenterNodePool, type KarpenterNodePoolProps, type TalosBoot } from "./modules/addons/karpenter-pool";
export { NodeDeletionPolicy } from "./modules/addons/node-deletion-policy";
export { NvidiaDevicePlugin, type NvidiaDevicePluginProps } from "./modules/addons/nvidia-device-plugin";
export { KubernetesObjects, type KubernetesObject, type KubernetesObjectsProps } from "./modules/addons/objects";
export {
  RemoteCloudController,
  RemoteClusterAutoscaler,
  type RemoteCloudControllerProps,
  type RemoteControllerProps,
} from "./modules/addons/remote-controllers";
export { PodCheck } from "./modules/addons/pod-check";
export { SpotHandler } from "./modules/addons/spot-handler";

export { TalosImages, type TalosImagesProps } from "./modules/aws/ami";
export { Asg, type AsgPool, type AsgProps } from "./modules/aws/asg";
export { BurstNetwork, type BurstNetworkProps } from "./modules/aws/burst-network";
export { Compute, type ComputeNode, type ComputeProps } from "./modules/aws/compute";
export { Ebs, type DataVolume, type EbsProps } from "./modules/aws/ebs";
export { ManagedAddon, type ManagedAddonProps } from "./modules/aws/eks/addons";
export { EksCluster, type EksClusterProps } from "./modules/aws/eks/cluster";
export { ManagedNodeGroup, type ManagedNodeGroupProps } from "./modules/aws/eks/node-group";
export { EksNodeRole, PodRole } from "./modules/aws/eks/roles";
export type { ExistingVpcSettings } from "./modules/aws/existing-vpc";
export { Iam, type IamProps } from "./modules/aws/iam";
export { LoadBalancer, type LoadBalancerProps } from "./modules/aws/loadbalancer";
export { Network, type LoadBalancerNetwork, type NetworkProps, type NodeNetwork } from "./modules/aws/network";
export { karpenterStatements } from "./modules/aws/policies/karpenter";
export { remoteAutoscalerStatements, remoteCloudControllerStatements } from "./modules/aws/policies/remote";
export { InterruptionQueue, Sqs, type SqsProps } from "./modules/aws/sqs";
export { ControllerUser, type ControllerUserProps } from "./modules/aws/user";

export { BootFiles, type BootFilesProps } from "./modules/metal/boot-files";
export { Servers, type ServersProps } from "./modules/metal/servers";

export { OmniClasses, type OmniClassesProps } from "./modules/omni/classes";
export { OmniCluster, type OmniClusterProps } from "./modules/omni/cluster";
export { TerminatedMachines, type TerminatedMachinesProps } from "./modules/omni/terminated";

export { ProxmoxVms, type ProxmoxVmsProps } from "./modules/proxmox/vms";

export { TalosCluster, type Machine, type TalosClusterProps } from "./modules/talos/cluster";
export { installDiskPatch } from "./modules/talos/install";
export { TalosConfigs, type TalosConfigsProps } from "./modules/talos/machine-configs";
export { networkPatches, type NodeLinks } from "./modules/talos/network";
export { dataVolumePatch, diskOfSize } from "./modules/talos/patches";
export { SuppliedWorkerConfig, type SuppliedWorkerConfigProps } from "./modules/talos/supplied-config";
export { talconfigYaml, type Talconfig } from "./modules/talos/talconfig";

export { AzureIdentity, type AzureIdentityProps } from "./modules/vcluster/azure-identity";
export type { Credentials } from "./modules/vcluster/credentials";
export { NodeProvider, type NodeProviderProps } from "./modules/vcluster/node-provider";
export { VclusterPlatform, type VclusterPlatformProps } from "./modules/vcluster/platform";
export { Tenant, type TenantProps } from "./modules/vcluster/tenant";

export { createStack } from "./stacks";
export type { BurstParts } from "./stacks/burst-parts";
export { EksStack } from "./stacks/eks";
export { MetalStack } from "./stacks/metal";
export { ProxmoxStack } from "./stacks/proxmox";
export { TalosAwsStack } from "./stacks/talos-aws";
export { ManualAwsStack } from "./stacks/talos-aws-manual";
export { OmniAwsStack } from "./stacks/talos-aws-omni";

export { AzureProviders } from "./terraform/providers/azure";
export { ProxmoxProvider } from "./terraform/providers/proxmox";
export { ClusterStack, type ClusterStackProps } from "./terraform/stack";
export { StackFiles } from "./terraform/stack-files";
