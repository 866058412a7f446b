import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { StorageClassV1 } from "@cdktf/provider-kubernetes/lib/storage-class-v1";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { shellWord } from "../../core/shell";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { installAddons } from "../../features/addons/build";
import { AutoNodes } from "../../features/auto-nodes/build";
import { addAwsProvider, awsPins } from "../../features/aws/build";
import { addEventQueues } from "../../features/aws/event-queues";
import { EnvironmentStack } from "../../features/cluster/build";
import { addNodePools } from "../../features/pools/build";
import { guardNodeGroups, guardPools, poolGuard } from "../../features/pools/guards";
import { installWorkloads, serviceAccountRole } from "../../features/workloads/build";
import { connectHelm, eksAccess } from "../../modules/addons/helm-provider";
import type { KarpenterNodePool } from "../../modules/addons/karpenter/pool";
import { PodIdentityPermissions, type Permissions } from "../../modules/addons/permissions";
import { AddonSequence } from "../../modules/addons/sequence";
import type { Connections } from "../../modules/aws/connections";
import { ManagedAddon, type ManagedAddonProps } from "../../modules/aws/eks/addons";
import { EksCluster } from "../../modules/aws/eks/cluster";
import { ManagedNodeGroup } from "../../modules/aws/eks/node-group";
import { EksOidc } from "../../modules/aws/eks/oidc";
import { EksPodIdentity } from "../../modules/aws/eks/pod-identity";
import { reservedInterfaces } from "../../modules/aws/eks/pod-limits";
import { EksNodeRole, PodRole } from "../../modules/aws/eks/roles";
import {
  cliTarget,
  EBS_CSI_POLICIES,
  isPrivateRange,
  SYSTEM_POOL,
  type EksAddonName,
} from "../../modules/aws/eks/rules";
import { vpcFor } from "../../modules/aws/network";
import { volumeKeyStatements } from "../../modules/aws/policies/key";
import type { ServiceAccountRole } from "../../modules/aws/service-account-role";
import type { VpcLayout } from "../../modules/aws/vpc";
import { POOL_LABEL } from "../../modules/pools/pool";
import { withCurrentSpec, type ResolvedEnvironment } from "../../spec/environment";
import { PlanWarning } from "../../terraform/blocks";
import { hcl, literal } from "../../terraform/expressions";
import { Guard, NameGuard } from "../../terraform/guard";
import { condition } from "../../terraform/meta-arguments";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { eksClaims } from "./checks";
import { resolveEks, type EksSpec } from "./resolve";
import type { EksVariables } from "./variables";

/** The node selector for `system_nodes`, which stay however the pools scale. */
export const ON_SYSTEM_NODES = { [POOL_LABEL]: SYSTEM_POOL };

/** The stack of an EKS cluster, including its VPC, nodes and add-ons. */
export class EksStack extends EnvironmentStack {
  readonly vpc: VpcLayout;
  readonly cluster: EksCluster;
  readonly systemNodes: ManagedNodeGroup;
  /** The managed node groups, keyed by pool name. The map is empty under Karpenter. */
  readonly nodeGroups: Readonly<Record<string, ManagedNodeGroup>>;
  /** The Karpenter NodePools, keyed by pool name. The map is empty under Cluster Autoscaler. */
  readonly nodePools: Readonly<Record<string, KarpenterNodePool>>;
  readonly storageClass: StorageClassV1;
  /** A resource that exists once an administrator can run pods with a network, DNS, volumes and AWS permissions. */
  readonly ready: ITerraformDependable;
  /** The sequence of add-ons. An add-on that is added to it is installed after the built-in ones. */
  readonly addons: AddonSequence;
  /** The platform, providers and tenants of `auto_nodes`. */
  readonly autoNodes?: AutoNodes;
  private readonly spec: EksSpec;

  constructor(scope: Construct, given: ResolvedEnvironment<string, EksVariables, EksSpec>) {
    const environment = withCurrentSpec(given, resolveEks);
    const { spec } = environment;
    const { identity, aws, serviceCidr } = spec;
    super(scope, environment, { ...awsPins(aws), service_cidr: serviceCidr }, eksClaims(spec));
    this.spec = spec;
    addAwsProvider(this, aws);
    this.vpc = vpcFor(new Construct(this, "network"), { ...identity, ...aws, clusterCidrs: [serviceCidr] });
    const cluster = (this.cluster = new EksCluster(this, "cluster", {
      ...identity,
      region: aws.region,
      profile: aws.profile,
      assumeRoleArn: aws.assumeRoleArn,
      securityGroupRules: aws.securityGroupRules,
      kubernetesVersion: spec.kubernetesVersion,
      vpc: this.vpc,
      adminCidrs: aws.adminCidrs,
      adminRoleArns: spec.adminRoleArns,
      serviceCidr,
      logRetentionDays: spec.logRetentionDays,
      protection: spec.protection,
    }));
    this.connectProviders();
    this.eventQueues = addEventQueues(this, spec);
    if (!aws.existingVpc && aws.adminCidrs.every(isPrivateRange)) this.warnOfPrivateEndpoint();

    // These add-ons come first, because a node is not ready without them. The later add-ons need a ready node.
    const daemons = (["vpc-cni", "eks-pod-identity-agent", "kube-proxy"] as const).map((name) => this.eksAddon(name));
    const nodeRole = new EksNodeRole(this, "node_role", { cluster, name: "eks-node-role", ssm: aws.ssm });
    const nodes = { cluster, role: nodeRole, dependsOn: daemons };
    this.systemNodes = new ManagedNodeGroup(this, "system", { ...spec.systemNodes, ...nodes, name: SYSTEM_POOL });
    guardPools(this, spec);
    const inPool = { ...nodes, dependsOn: [...daemons, ...poolGuard(this, "groups_guard")] };
    this.nodeGroups = mapValues(
      spec.groups,
      (pool, name) => new ManagedNodeGroup(this, `pool_${name}`, { ...pool, ...inPool, name }),
    );

    const dependsOn = [this.systemNodes.resource];
    const dns = this.eksAddon("coredns", { values: { nodeSelector: ON_SYSTEM_NODES }, dependsOn });
    this.storageClass = this.addStorage(dependsOn);
    this.ready = new TerraformData(this, "ready", {}, { dependsOn: [...cluster.access, dns, this.storageClass] });

    this.addons = new AddonSequence(spec.addons, [this.ready]);
    const permissions = new PodIdentityPermissions(this, cluster, ON_SYSTEM_NODES);
    const karpenterRole =
      spec.autoscaler === "karpenter"
        ? new EksNodeRole(this, "karpenter_node_role", { cluster, name: "karpenter-node-role", ssm: aws.ssm })
        : undefined;
    const { nodePools, installed } = this.addAddons(permissions, karpenterRole);
    this.nodePools = nodePools;
    this.autoNodes =
      spec.autoNodes &&
      new AutoNodes(this, spec, spec.autoNodes, {
        publicSubnetIds: this.vpc.publicSubnetIds,
        nodeSelector: ON_SYSTEM_NODES,
        storageClass: this.storageClass.metadata.nameInput,
        dependsOn: [...installed, ...this.vpc.internetAccess],
      });
    this.addGuards();
    this.addOutputs((karpenterRole ?? nodeRole).resource.arn, permissions.roles.karpenter?.resource.arn ?? "");
  }

  /** Opens ports between the nodes and other security groups. */
  get connections(): Connections {
    return this.cluster.connections;
  }

  /** Returns the role of one of the `service_accounts`, such as `shop/api`, to grant it more. */
  serviceAccount(key: string): ServiceAccountRole {
    return serviceAccountRole(this, key);
  }

  /** Installs the add-ons, and returns the last of them. Given a role for Karpenter's nodes, it also adds their pools. */
  private addAddons(
    permissions: Permissions,
    nodeRole?: EksNodeRole,
  ): Pick<EksStack, "nodePools"> & Pick<AddonSequence, "installed"> {
    const { spec, cluster, vpc, addons: sequence } = this;
    const aws = {
      permissions,
      vpcId: vpc.vpcId,
      groups: Object.values(this.nodeGroups).map((group) => group.autoscalerTags),
      karpenter: nodeRole && {
        clusterEndpoint: cluster.resource.endpoint,
        nodeRole,
        access: nodeRole.admit(),
        reservedInterfaces: reservedInterfaces(spec.eksAddons["vpc-cni"]?.values),
      },
    };
    const host = { scope: this, sequence, placement: { nodeSelector: ON_SYSTEM_NODES }, aws };
    const provided = installAddons(spec, host, "network", "nodes", "controllers");
    const nodePools =
      nodeRole &&
      addNodePools(this, spec.identity, spec.nodePools, {
        subnetIds: vpc.privateSubnetIds,
        securityGroupId: cluster.securityGroupId,
        instanceProfileName: nodeRole.instanceProfile().name,
        avoidUnfitTypes: this.hasDefaults(2),
        followsImpliedMaxPods: this.hasDefaults(2),
        dependsOn: [...provided, ...sequence.installed],
      });
    installAddons(spec, host, "workloads");
    const { oidc } = spec.workloads;
    // EKS makes one change to a cluster at a time, so this follows the node groups and the add-ons.
    const groups = Object.values(this.nodeGroups).map(({ resource }) => resource);
    if (oidc) new EksOidc(this, "oidc_provider", { ...oidc, cluster, dependsOn: [this.ready, ...groups] });
    const installed = installWorkloads(this, spec, {
      ...host,
      api: { host: cluster.resource.endpoint, caCertificate: cluster.caCertificate },
      identity: new EksPodIdentity(cluster),
      pools: [...groups, ...Object.values(nodePools ?? {}).map(({ objects }) => objects.release)],
    });
    return { nodePools: nodePools ?? {}, installed };
  }

  private connectProviders(): void {
    const { exec, ...api } = eksAccess(this.cluster);
    connectHelm(this, this.cluster);
    this.constrain(new KubernetesProvider(this, "kubernetes", { ...api, exec: [exec] }), PROVIDER_VERSIONS.kubernetes);
  }

  private addGuards(): void {
    const { spec, autoNodes } = this;
    guardNodeGroups(
      this,
      spec,
      mapValues(this.nodeGroups, ({ resource }) => resource.arn),
    );
    // vCluster Platform is guarded here, because a guard in `AutoNodes` would be removed together with `auto_nodes`.
    const platform: Record<string, string> = autoNodes ? { "vcluster-platform": autoNodes.platform.release.name } : {};
    const guarded = { kind: "node", protection: spec.protection } as const;
    new NameGuard(this, "platform_guard", { ...guarded, names: Object.keys(platform), releasedBy: "while_protected" });
    new Guard(this, "system_guard", { ...guarded, ids: { [SYSTEM_POOL]: this.systemNodes.resource.arn, ...platform } });
  }

  private warnOfPrivateEndpoint(): void {
    const message =
      "allowed_admin_cidrs has no public range, so the cluster will have only a private endpoint, in a VPC that nothing is connected to yet. " +
      "Add the public address that you deploy from, or apply with -target=aws_eks_node_group.system, connect the VPC to your network, and then deploy.";
    new PlanWarning(this, "endpoint_is_reachable", condition(this.cluster.deployed.exists, message));
  }

  private eksAddon(name: EksAddonName, more: Partial<ManagedAddonProps> = {}): ITerraformDependable {
    const overrides = this.spec.eksAddons[name];
    return new ManagedAddon(this, name, { cluster: this.cluster, name, overrides, ...more }).resource;
  }

  private addStorage(dependsOn: ITerraformDependable[]): StorageClassV1 {
    const role = new PodRole(this, "ebs_csi_role", { cluster: this.cluster, name: "ebs-csi-role" });
    const { tagged, all } = EBS_CSI_POLICIES;
    const stated = this.spec.ebsCsiVolumes;
    // An older cluster keeps the broad policy, because it may attach volumes that the driver did not create.
    role.grantManaged(stated ? EBS_CSI_POLICIES[stated] : hcl`${this.hasDefaults(2)} ? ${tagged} : ${all}`, all);
    const { identity, aws } = this.spec;
    if (identity.kmsKeyArn) role.grant("ebs-csi-key", volumeKeyStatements({ ...identity, region: aws.region }));
    const driver = this.eksAddon("aws-ebs-csi-driver", {
      identity: { serviceAccount: "ebs-csi-controller-sa", role },
      // The tag is how `clusters sweep` finds a volume that outlived the cluster.
      values: {
        controller: { nodeSelector: ON_SYSTEM_NODES, extraVolumeTags: { Cluster: identity.clusterName } },
      },
      dependsOn,
    });
    return new StorageClassV1(this, "gp3", {
      metadata: { name: "gp3", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      storageProvisioner: "ebs.csi.aws.com",
      parameters: { type: "gp3", encrypted: "true", ...(identity.kmsKeyArn && { kmsKeyId: identity.kmsKeyArn }) },
      volumeBindingMode: "WaitForFirstConsumer",
      allowVolumeExpansion: true,
      dependsOn: [driver, ...this.cluster.access],
    });
  }

  private addOutputs(nodeRoleArn: string, karpenterRoleArn: string): void {
    const { identity, aws } = this.spec;
    const { resource } = this.cluster;
    // The first option is for looking the cluster up, and the second for the tokens.
    const asRole = aws.assumeRoleArn ? ["--assume-role-arn", aws.assumeRoleArn, "--role-arn", aws.assumeRoleArn] : [];
    const command = ["aws", "eks", "update-kubeconfig", "--name", identity.clusterName, ...cliTarget(aws), ...asRole];
    this.output("cluster_name", "The cluster's name in EKS", resource.name);
    this.output("cluster_endpoint", "The URL of the Kubernetes API", resource.endpoint);
    this.output("aws_region", "The cluster's region", aws.region);
    this.output("vpc_id", "The cluster's VPC", this.vpc.vpcId);
    this.output(
      "oidc_provider_url",
      "The issuer of service account tokens",
      hcl`${resource}.identity[0].oidc[0].issuer`,
    );
    this.output("node_instance_role_arn", "The role of the pools' instances", nodeRoleArn);
    this.output("karpenter_controller_role_arn", "Karpenter's role; empty under Cluster Autoscaler", karpenterRoleArn);
    this.output("kubeconfig_command", "Adds the cluster to your kubeconfig", literal(command.map(shellWord).join(" ")));
  }
}
