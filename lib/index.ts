export { printWarnings, runReportingErrors } from "./cli/report";

export { Addon } from "./compat/modules/addons/addon";
export { remoteAutoscalerStatements } from "./compat/modules/aws/policies/remote";
export { RemoteClusterAutoscaler } from "./compat/modules/addons/remote-controllers";

export type { Cni, KubernetesAccess, Taint } from "./core/kubernetes";
export { countedNodes, type NodeRole, type Nodes } from "./core/nodes";
export type { OidcSettings } from "./core/oidc";
export type { Port } from "./core/ports";
export { InputError } from "./core/problems";

export { loadEnvironmentFiles, loadEnvironments } from "./environments/load";
export { defineEnvironment } from "./environments/validate";

export type { BurstParts } from "./features/bursting/build";

export {
  AwsCloudController,
  RemoteCloudController,
  type AwsCloudControllerProps,
  type RemoteCloudControllerProps,
  type RemoteControllerProps,
} from "./modules/addons/aws-cloud-controller";
export { AwsKeySecret, type AwsKeySecretProps } from "./modules/addons/aws-key";
export {
  AwsLoadBalancerController,
  type AwsLoadBalancerControllerProps,
} from "./modules/addons/aws-load-balancer-controller";
export {
  HelmChart,
  type AddonOverrides,
  type AddonProps,
  type Chart,
  type HelmChartProps,
} from "./modules/addons/chart";
export { Cilium, type CiliumProps } from "./modules/addons/cilium";
export { ClusterAutoscaler, type ClusterAutoscalerProps } from "./modules/addons/cluster-autoscaler";
export { EbsCsiDriver, type EbsCsiDriverProps } from "./modules/addons/ebs-csi";
export { Headroom, type HeadroomPool, type HeadroomProps } from "./modules/addons/headroom";
export { Karpenter, KarpenterCrds, type KarpenterProps } from "./modules/addons/karpenter/controller";
export { KarpenterNodePool, type KarpenterNodePoolProps, type TalosBoot } from "./modules/addons/karpenter/pool";
export { KubeletCsrApprover, type KubeletCsrApproverProps } from "./modules/addons/kubelet-csr-approver";
export { LocalPathProvisioner, type LocalPathProvisionerProps } from "./modules/addons/local-path";
export { MetricsServer, type MetricsServerProps } from "./modules/addons/metrics-server";
export { NodeDeletionPolicy } from "./modules/addons/node-deletion-policy";
export { NvidiaDevicePlugin, type NvidiaDevicePluginProps } from "./modules/addons/nvidia-device-plugin";
export { KubernetesObjects, type KubernetesObject, type KubernetesObjectsProps } from "./modules/addons/objects";
export { PodCheck } from "./modules/addons/pod-check";
export { ON_CONTROL_PLANES, type OwnIdentity, type Placement } from "./modules/addons/pods";
export { SpotHandler } from "./modules/addons/spot-handler";

export { TalosImages, type TalosImagesProps } from "./modules/aws/ami";
export { Asg, type AsgPool, type AsgProps } from "./modules/aws/asg";
export { BackupBucket, type BackupBucketProps } from "./modules/aws/backup-bucket";
export { BurstNetwork, type BurstNetworkProps } from "./modules/aws/burst-network";
export { Compute, type ComputeNode, type ComputeProps } from "./modules/aws/compute";
export { Ebs, type DataVolume, type EbsProps } from "./modules/aws/ebs";
export { ManagedAddon, type ManagedAddonProps } from "./modules/aws/eks/addons";
export { EksCluster, type EksClusterProps } from "./modules/aws/eks/cluster";
export { ManagedNodeGroup, type ManagedNodeGroupProps } from "./modules/aws/eks/node-group";
export { EksOidc, type EksOidcProps } from "./modules/aws/eks/oidc";
export { EksPodIdentity } from "./modules/aws/eks/pod-identity";
export { EksNodeRole, PodRole } from "./modules/aws/eks/roles";
export type { EksAddonOverrides } from "./modules/aws/eks/rules";
export type { ExistingVpcSettings } from "./modules/aws/existing-vpc";
export { Iam, type IamProps } from "./modules/aws/iam";
export { ServiceAccountIssuer, type ServiceAccountIssuerProps } from "./modules/aws/issuer";
export { LoadBalancer, type LoadBalancerProps } from "./modules/aws/loadbalancer";
export { Network, type LoadBalancerNetwork, type NetworkProps, type NodeNetwork } from "./modules/aws/network";
export { ebsCsiStatements } from "./modules/aws/policies/ebs-csi";
export { karpenterStatements } from "./modules/aws/policies/karpenter";
export { remoteCloudControllerStatements } from "./modules/aws/policies/remote";
export type { HealthCheck } from "./modules/aws/rules/load-balancer";
export { UNREGISTERED_TAINT, type KarpenterPool, type PoolLimits } from "./modules/aws/rules/karpenter";
export { nodePort } from "./modules/aws/rules/load-balancer";
export type { AwsNode } from "./modules/aws/rules/nodes";
export type { PolicyStatement, RolePermissions } from "./modules/aws/rules/statements";
export type { ClusterIdentity } from "./modules/aws/rules/tags";
export {
  ServiceAccountRole,
  type ServiceAccountRoleProps,
  type WorkloadIdentity,
} from "./modules/aws/service-account-role";
export { InterruptionQueue, Sqs, type SqsProps } from "./modules/aws/sqs";
export { ControllerUser, type ControllerUserProps } from "./modules/aws/user";

export { BootFiles, type BootFilesProps } from "./modules/metal/boot-files";
export type { Inventory, Pxe, Server } from "./modules/metal/inventory";
export { Servers, type ServersProps } from "./modules/metal/servers";

export { OmniClasses, type OmniClassesProps } from "./modules/omni/classes";
export { OmniCluster, type OmniClusterProps } from "./modules/omni/cluster";
export type { MachineLabels, MachineSet } from "./modules/omni/template";
export { TerminatedMachines, type TerminatedMachinesProps } from "./modules/omni/terminated";

export { withGpus } from "./modules/pools/gpu";
export type { WorkerPool } from "./modules/pools/pool";
export type { Thresholds } from "./modules/pools/thresholds";

export { vmMacAddress, type ProxmoxNode } from "./modules/proxmox/rules";
export { ProxmoxVms, type ProxmoxVmsProps } from "./modules/proxmox/vms";

export { ApiSettingsWait, type ApiSettingsWaitProps } from "./modules/talos/api-wait";
export { TalosCluster, type Machine, type TalosClusterProps } from "./modules/talos/cluster";
export type { ConfigPatch } from "./modules/talos/config-patch";
export type { Disk, DiskSelector } from "./modules/talos/disks";
export { KUBESPAN_PATCH } from "./modules/talos/kubespan";
export type { BondMode, Lan } from "./modules/talos/lan";
export { TalosConfigs, type TalosConfigsProps } from "./modules/talos/machine-configs";
export { networkPatches, type NodeLinks } from "./modules/talos/network";
export { dataVolumePatch, diskOfSize, installDiskPatch } from "./modules/talos/patches";
export { SuppliedWorkerConfig, type SuppliedWorkerConfigProps } from "./modules/talos/supplied-config";
export { talconfigYaml, type Talconfig } from "./modules/talos/talconfig";
export { TokenIssuers, type TokenIssuersProps } from "./modules/talos/token-issuers";

export { AzureIdentity, type AzureIdentityProps } from "./modules/vcluster/azure-identity";
export type { Credentials } from "./modules/vcluster/credentials";
export { NodeProvider, type NodeProviderProps } from "./modules/vcluster/node-provider";
export { VclusterPlatform, type VclusterPlatformProps } from "./modules/vcluster/platform";
export type { TenantPool, TypeSelector } from "./modules/vcluster/rules/pools";
export type { NodeProviderSettings, NodeTemplates, NodeType } from "./modules/vcluster/rules/providers";
export type { TenantSettings } from "./modules/vcluster/rules/tenants";
export { Tenant, type TenantProps } from "./modules/vcluster/tenant";

export { Applications, type ApplicationsProps } from "./modules/workloads/applications";
export { backupStatement, EtcdBackup, type EtcdBackupProps } from "./modules/workloads/etcd-backup";
export { LoadBalancerAddresses, type LoadBalancerAddressesProps } from "./modules/workloads/load-balancer-addresses";
export { OidcAccess, type OidcAccessProps } from "./modules/workloads/oidc-access";
export type { ServiceAccountSettings } from "./modules/workloads/rules/service-accounts";
export type { ChartSettings, ManifestSettings } from "./modules/workloads/rules/settings";
export { ServiceAccounts, type ServiceAccountsProps } from "./modules/workloads/service-accounts";

export { createStack, type Environment } from "./platforms";
export { EksStack } from "./platforms/eks/build";
export { MetalStack } from "./platforms/metal/build";
export { ProxmoxStack } from "./platforms/proxmox/build";
export { ManualAwsStack } from "./platforms/talos-aws/build/manual";
export { OmniAwsStack } from "./platforms/talos-aws/build/omni";
export { TalosAwsStack } from "./platforms/talos-aws/build/terraform";

export type { ClusterSpec } from "./spec/cluster";

export type { BackendSettings } from "./terraform/backend";
export type { Protection } from "./terraform/protection";
export { AzureProviders } from "./terraform/providers/azure";
export { ProxmoxProvider } from "./terraform/providers/proxmox";
export { ClusterStack, type ClusterStackProps } from "./terraform/stack";
export { StackFiles } from "./terraform/stack-files";
