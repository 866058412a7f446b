export { runReportingErrors } from "./cli/report";

export { Addon } from "./compat/modules/addons/addon";
export { RemoteClusterAutoscaler } from "./compat/modules/addons/remote-controllers";
export { remoteAutoscalerStatements } from "./compat/modules/aws/policies/remote";

export type { Layer, Layered } from "./config/layers";
export type { Override, Selection } from "./config/overrides";
export type { RawVariables, Reading } from "./config/read";

export type { Claim } from "./core/claims";
export type { Cni, KubernetesAccess, Taint } from "./core/kubernetes";
export { countedNodes, type ByRole, type NodeRole, type Nodes } from "./core/nodes";
export type { OidcSettings } from "./core/oidc";
export type { Port } from "./core/ports";
export { InputError, type Path, type Problem } from "./core/problems";
export { printWarnings } from "./core/warnings";

export { defineEnvironment } from "./environments/define";
export { loadEnvironmentFiles, loadEnvironments } from "./environments/load";
export type {
  AwsVariables,
  CommonVariables,
  EksVariables,
  MetalVariables,
  ProxmoxVariables,
  Variables,
} from "./environments/variables";

export type { AutoNodes } from "./features/auto-nodes/build";
export type { AutoNodesSpec, ProviderSpec } from "./features/auto-nodes/resolve";
export type { BurstParts } from "./features/bursting/build";
export type { EnvironmentStack } from "./features/cluster/build";
export type { OnPremisesStack } from "./features/on-premises/build";
export type { OnPremisesSpec } from "./features/on-premises/resolve";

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
export { connectHelm } from "./modules/addons/helm-provider";
export { Karpenter, KarpenterCrds, type KarpenterProps } from "./modules/addons/karpenter/controller";
export { KarpenterNodePool, type KarpenterNodePoolProps, type TalosBoot } from "./modules/addons/karpenter/pool";
export { KubeletCsrApprover, type KubeletCsrApproverProps } from "./modules/addons/kubelet-csr-approver";
export { LocalPathProvisioner, type LocalPathProvisionerProps } from "./modules/addons/local-path";
export { MetricsServer, type MetricsServerProps } from "./modules/addons/metrics-server";
export { NodeDeletionPolicy } from "./modules/addons/node-deletion-policy";
export { NvidiaDevicePlugin, type NvidiaDevicePluginProps } from "./modules/addons/nvidia-device-plugin";
export { KubernetesObjects, type KubernetesObject, type KubernetesObjectsProps } from "./modules/addons/objects";
export { PodCheck } from "./modules/addons/pod-check";
export { ON_CONTROL_PLANES, type ControllerProps, type OwnIdentity, type Placement } from "./modules/addons/pods";
export { AddonSequence, type AddonSettings } from "./modules/addons/sequence";
export { SpotHandler } from "./modules/addons/spot-handler";

export { TalosImages, type Image, type TalosImagesProps } from "./modules/aws/ami";
export { Asg, type AsgPool, type AsgProps, type PoolResources } from "./modules/aws/asg";
export { BackupBucket, type BackupBucketProps } from "./modules/aws/backup-bucket";
export { BurstNetwork, type BurstNetworkProps } from "./modules/aws/burst-network";
export { Compute, type ComputeNode, type ComputeProps } from "./modules/aws/compute";
export { Connections, type ConnectionOptions, type Peer } from "./modules/aws/connections";
export { Ebs, type DataVolume, type EbsProps } from "./modules/aws/ebs";
export { ManagedAddon, type ManagedAddonProps } from "./modules/aws/eks/addons";
export { EksCluster, type EksClusterProps } from "./modules/aws/eks/cluster";
export type { DeployedCluster } from "./modules/aws/eks/deployed";
export { ManagedNodeGroup, type ManagedNodeGroupProps } from "./modules/aws/eks/node-group";
export { EksOidc, type EksOidcProps } from "./modules/aws/eks/oidc";
export { EksPodIdentity } from "./modules/aws/eks/pod-identity";
export { EksNodeRole, PodRole, type EksNodeRoleProps, type EksRoleProps } from "./modules/aws/eks/roles";
export type { EksAddonOverrides } from "./modules/aws/eks/rules";
export type { ExistingVpc, ExistingVpcSettings } from "./modules/aws/existing-vpc";
export { Iam, type IamProps } from "./modules/aws/iam";
export { ServiceAccountIssuer, type PublishKeysProps, type ServiceAccountIssuerProps } from "./modules/aws/issuer";
export { LoadBalancer, type ApiName, type LoadBalancerProps } from "./modules/aws/loadbalancer";
export {
  Network,
  type LoadBalancerNetwork,
  type NetworkProps,
  type NodeNetwork,
  type VpcProps,
} from "./modules/aws/network";
export type { PolicyScope, Statement } from "./modules/aws/policies/document";
export { ebsCsiStatements } from "./modules/aws/policies/ebs-csi";
export type { GrantTarget } from "./modules/aws/policies/grants";
export { karpenterStatements, type KarpenterScope } from "./modules/aws/policies/karpenter";
export { remoteCloudControllerStatements } from "./modules/aws/policies/remote";
export { Role, type RoleProps } from "./modules/aws/role";
export type { CapacityType, InstanceChoice } from "./modules/aws/rules/instance-choice";
export type { Architecture } from "./modules/aws/rules/instance-types";
export type { IngressRule, IngressRules, RuleGroup, WithIngressRules } from "./modules/aws/rules/ingress";
export { UNREGISTERED_TAINT, type KarpenterPool, type PoolLimits } from "./modules/aws/rules/karpenter";
export { nodePort, type HealthCheck } from "./modules/aws/rules/load-balancer";
export type { AwsNode } from "./modules/aws/rules/nodes";
export type { PolicyStatement, RolePermissions } from "./modules/aws/rules/statements";
export type { ClusterIdentity, Tags } from "./modules/aws/rules/tags";
export type { Traffic } from "./modules/aws/rules/traffic";
export type { GroupName, SecurityGroups } from "./modules/aws/security-groups";
export {
  ServiceAccountRole,
  type ServiceAccountRoleProps,
  type WorkloadIdentity,
} from "./modules/aws/service-account-role";
export { SharedVpc, type SharedVpcProps, type SharedVpcVariables } from "./modules/aws/shared-vpc";
export { InterruptionQueue, Sqs, type SqsProps } from "./modules/aws/sqs";
export { ControllerUser, type ControllerUserProps } from "./modules/aws/user";
export type { OwnVpc, VpcLayout } from "./modules/aws/vpc";
export type { VpcServices } from "./modules/aws/vpc-services";

export { BootFiles, type BootFilesProps } from "./modules/metal/boot-files";
export type { Inventory, Pxe, Server } from "./modules/metal/inventory";
export type { Site } from "./modules/metal/inventory-page";
export { Servers, type ServersProps } from "./modules/metal/servers";

export type { OmniApi } from "./modules/omni/api";
export { OmniClasses, type OmniClassesProps } from "./modules/omni/classes";
export { OmniCluster, type OmniClusterProps } from "./modules/omni/cluster";
export type { MachineLabels, MachineSet } from "./modules/omni/template";
export { TerminatedMachines, type TerminatedMachinesProps } from "./modules/omni/terminated";

export { withGpus } from "./modules/pools/gpu";
export type { Autoscaler, PoolNodes, WorkerPool } from "./modules/pools/pool";
export type { Thresholds } from "./modules/pools/thresholds";

export type { DataDisks } from "./modules/proxmox/data-disks";
export type { VmChecks } from "./modules/proxmox/follow";
export type { ProxmoxApi } from "./modules/proxmox/protection";
export { vmMacAddress, type ProxmoxNode, type ProxmoxSite } from "./modules/proxmox/rules";
export { ProxmoxVms, type ProxmoxVmsProps } from "./modules/proxmox/vms";

export { ApiSettingsWait, type ApiSettingsWaitProps } from "./modules/talos/api-wait";
export type { ClusterPatchSettings, NodeCustomization, NodeHardware, PoolSettings } from "./modules/talos/assembler";
export { TalosCluster, type Machine, type TalosClusterProps } from "./modules/talos/cluster";
export type { ConfigPatch } from "./modules/talos/config-patch";
export type { Disk, DiskSelector } from "./modules/talos/disks";
export type { TalosInstall } from "./modules/talos/install";
export { KUBESPAN_PATCH } from "./modules/talos/kubespan";
export type { BondMode, Lan, LanNode, ManagementLink } from "./modules/talos/lan";
export {
  TalosConfigs,
  type ConfiguredNode,
  type ConfiguredPool,
  type TalosConfigsProps,
} from "./modules/talos/machine-configs";
export { networkPatches, type NodeLinks } from "./modules/talos/network";
export { dataVolumePatch, diskOfSize, installDiskPatch } from "./modules/talos/patches";
export type { TalosImage, TalosPlatform } from "./modules/talos/schematic";
export type { TalosSecrets } from "./modules/talos/secrets";
export { SuppliedWorkerConfig, type SuppliedWorkerConfigProps } from "./modules/talos/supplied-config";
export { talconfigYaml, type Talconfig, type TalconfigMachine } from "./modules/talos/talconfig";
export { TokenIssuers, type TokenIssuersProps } from "./modules/talos/token-issuers";

export { AzureIdentity, type AzureIdentityProps } from "./modules/vcluster/azure-identity";
export type { Credentials, ProviderCredentials } from "./modules/vcluster/credentials";
export { NodeProvider, type NodeProviderProps } from "./modules/vcluster/node-provider";
export { VclusterPlatform, type VclusterPlatformProps } from "./modules/vcluster/platform";
export type { CloudName } from "./modules/vcluster/rules/clouds";
export type { TenantPool, TypeSelector } from "./modules/vcluster/rules/pools";
export type { NodeProviderSettings, NodeTemplates, NodeType, Properties } from "./modules/vcluster/rules/providers";
export type { TenantSettings } from "./modules/vcluster/rules/tenants";
export { Tenant, type TenantProps } from "./modules/vcluster/tenant";
export type { TenantHosting } from "./modules/vcluster/vcluster-yaml";

export { Applications, type ApplicationsProps } from "./modules/workloads/applications";
export { backupStatement, EtcdBackup, type EtcdBackupProps } from "./modules/workloads/etcd-backup";
export { LoadBalancerAddresses, type LoadBalancerAddressesProps } from "./modules/workloads/load-balancer-addresses";
export { OidcAccess, type OidcAccessProps } from "./modules/workloads/oidc-access";
export type { PodIdentityWebhookProps } from "./modules/workloads/pod-identity-webhook";
export type { BackupSettings } from "./modules/workloads/rules/etcd-backup";
export type { ServiceAccountSettings } from "./modules/workloads/rules/service-accounts";
export type {
  ApplicationSettings,
  ChartSettings,
  ManifestSettings,
  PodSecurityLevel,
} from "./modules/workloads/rules/settings";
export { ServiceAccounts, type ServiceAccountsProps } from "./modules/workloads/service-accounts";

export { createStack, type Environment, type PlatformName, type Stacks } from "./platforms";
export { EksStack } from "./platforms/eks/build";
export type { EksSpec } from "./platforms/eks/resolve";
export type { EksVariables as ParsedEksVariables } from "./platforms/eks/variables";
export { MetalStack } from "./platforms/metal/build";
export type { MetalSpec } from "./platforms/metal/resolve";
export type { MetalVariables as ParsedMetalVariables } from "./platforms/metal/variables";
export { ProxmoxStack } from "./platforms/proxmox/build";
export type { ProxmoxSpec, SizedNode } from "./platforms/proxmox/resolve";
export type { ProxmoxVariables as ParsedProxmoxVariables } from "./platforms/proxmox/variables";
export type { TalosAwsBase, TalosAwsEnvironment } from "./platforms/talos-aws/build/base";
export { ManualAwsStack } from "./platforms/talos-aws/build/manual";
export { OmniAwsStack } from "./platforms/talos-aws/build/omni";
export { TalosAwsStack } from "./platforms/talos-aws/build/terraform";
export type { Ec2Node, TalosAwsSpec } from "./platforms/talos-aws/resolve";
export type { TalosAwsVariables as ParsedAwsVariables } from "./platforms/talos-aws/variables";

export type {
  AddonSpec,
  AwsClusterSpec,
  AwsSpec,
  ClusterSpec,
  FixedNode,
  Hosting,
  ImageSpec,
  PoolSpec,
  ProtectionSpec,
  TalosClusterSpec,
  TalosSpec,
} from "./spec/cluster";
export type { ResolvedEnvironment } from "./spec/environment";
export type { BackupSpec, IssuerSpec, WorkloadsSpec } from "./spec/workloads";

export type { BackendSettings } from "./terraform/backend";
export type { Condition, Dependent } from "./terraform/meta-arguments";
export type { Protected, Protection } from "./terraform/protection";
export {
  AzureProviders,
  type AzureResourceGroup,
  type AzureRoleAssignment,
  type AzureRoleDefinition,
  type EntraApplication,
  type EntraApplicationPassword,
  type EntraServicePrincipal,
} from "./terraform/providers/azure";
export type { NullResource } from "./terraform/providers/null";
export {
  ProxmoxProvider,
  type Numeric,
  type ProxmoxDownloadFile,
  type ProxmoxProviderArguments,
  type ProxmoxVm,
  type VmArguments,
  type VmDisk,
  type VmNetworkDevice,
} from "./terraform/providers/proxmox";
export type { RandomPassword } from "./terraform/providers/random";
export type {
  TalosImageFactorySchematic,
  TalosMachineBootstrap,
  TalosMachineConfigurationApply,
  TalosMachineSecrets,
} from "./terraform/providers/talos";
export type { TerraformData } from "./terraform/providers/terraform-data";
export { ClusterStack, type ClusterStackProps } from "./terraform/stack";
export { StackFiles } from "./terraform/stack-files";
