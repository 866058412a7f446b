import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { StorageClassV1 } from "@cdktf/provider-kubernetes/lib/storage-class-v1";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { systemPoolOf, type EksVariables } from "../config/platforms/eks/variables";
import { protectionOf } from "../config/variables/common";
import { groupPools, karpenterPools } from "../config/variables/pools";
import { EBS_CSI_POLICIES, isPrivateRange, SYSTEM_POOL, type EksAddonName } from "../core/aws/eks";
import { partitionOf } from "../core/aws/regions";
import { mapValues } from "../core/collections";
import { POOL_LABEL } from "../core/pools";
import { PROVIDER_VERSIONS } from "../core/versions";
import type { OwnIdentity } from "../modules/addons/addon";
import { AwsLoadBalancerController } from "../modules/addons/aws-load-balancer-controller";
import { ClusterAutoscaler } from "../modules/addons/cluster-autoscaler";
import type { KarpenterNodePool } from "../modules/addons/karpenter-pool";
import { AddonSequence } from "../modules/addons/sequence";
import { ManagedAddon, type ManagedAddonProps } from "../modules/aws/eks/addons";
import { EksCluster } from "../modules/aws/eks/cluster";
import { ManagedNodeGroup } from "../modules/aws/eks/node-group";
import { EksNodeRole, PodRole } from "../modules/aws/eks/roles";
import { vpcFor } from "../modules/aws/network";
import { clusterAutoscalerStatements } from "../modules/aws/policies/cluster-autoscaler";
import { loadBalancerControllerStatements } from "../modules/aws/policies/load-balancer-controller";
import type { VpcLayout } from "../modules/aws/vpc";
import { PlanWarning } from "../terraform/check";
import { hcl, literal } from "../terraform/expressions";
import { Guard, NameGuard } from "../terraform/guard";
import { condition } from "../terraform/meta-arguments";
import { TerraformData } from "../terraform/providers/terraform-data";
import { AutoNodes } from "./auto-nodes-parts";
import { addAwsProvider, awsPins, identityOf, vpcPropsOf } from "./aws-parts";
import { EnvironmentStack } from "./environment-stack";
import { addNodePools, installKarpenter } from "./karpenter-parts";
import { addPoolAddons } from "./pool-addons";
import { guardNodeGroups, guardPools } from "./pool-guards";

/** Selects the nodes of `system_nodes`, which no pool's scaling takes away. */
export const ON_SYSTEM_NODES = { [POOL_LABEL]: SYSTEM_POOL };

/** A controller's role, and what gives it to the controller's pods. */
interface Controller {
  readonly role: PodRole;
  readonly identity: OwnIdentity;
  readonly association: ITerraformDependable;
}

/** The arguments of the AWS CLI that reach this cluster's account and region. */
function cliTarget({ region, aws_profile }: EksVariables): string[] {
  return ["--region", region, ...(aws_profile ? ["--profile", aws_profile] : [])];
}

const shellWord = (word: string): string => (/^[\w.@+=,/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** EKS, from the VPC to the autoscaler. */
export class EksStack extends EnvironmentStack {
  readonly vpc: VpcLayout;
  readonly cluster: EksCluster;
  readonly systemNodes: ManagedNodeGroup;
  /** By pool. Empty under Karpenter. */
  readonly nodeGroups: Readonly<Record<string, ManagedNodeGroup>>;
  /** By pool. Empty under Cluster Autoscaler. */
  readonly nodePools: Readonly<Record<string, KarpenterNodePool>>;
  readonly storageClass: StorageClassV1;
  /** Exists once an administrator can run pods that have a network, DNS, volumes and AWS rights. */
  readonly ready: ITerraformDependable;
  /** What a further add-on joins, so that it is installed after these. */
  readonly addons: AddonSequence;
  /** The platform, providers and tenants of `auto_nodes`. */
  readonly autoNodes?: AutoNodes;
  private readonly variables: EksVariables;

  constructor(scope: Construct, environment: Environment<"eks">) {
    const v = environment.variables;
    super(scope, environment, { ...awsPins(v), service_cidr: v.service_cidr });
    this.variables = v;
    addAwsProvider(this, v);
    const protection = protectionOf(v);
    this.vpc = vpcFor(new Construct(this, "network"), { ...vpcPropsOf(v), clusterCidrs: [v.service_cidr] });
    const cluster = (this.cluster = new EksCluster(this, "cluster", {
      ...identityOf(v),
      region: v.region,
      kubernetesVersion: v.kubernetes_version,
      vpc: this.vpc,
      adminCidrs: v.allowed_admin_cidrs,
      adminRoleArns: v.admin_role_arns,
      serviceCidr: v.service_cidr,
      logRetentionDays: v.log_retention_days,
      protection,
    }));
    this.connectProviders();
    if (!v.existing_vpc && v.allowed_admin_cidrs.every(isPrivateRange)) this.warnOfPrivateEndpoint();

    // A node is not ready without these, and the add-ons after them are not ready without a node.
    const daemons = (["vpc-cni", "eks-pod-identity-agent", "kube-proxy"] as const).map((name) => this.eksAddon(name));
    const nodeRole = new EksNodeRole(this, "node_role", { cluster, name: "eks-node-role", ssm: v.enable_ssm });
    const nodes = { cluster, role: nodeRole, dependsOn: daemons };
    this.systemNodes = new ManagedNodeGroup(this, "system", {
      ...systemPoolOf(v, v.root_volume_size),
      ...nodes,
      name: SYSTEM_POOL,
    });
    this.nodeGroups = mapValues(
      groupPools(v, v.root_volume_size),
      (pool, name) => new ManagedNodeGroup(this, `pool_${name}`, { ...pool, ...nodes, name }),
    );

    const dependsOn = [this.systemNodes.resource];
    const dns = this.eksAddon("coredns", { values: { nodeSelector: ON_SYSTEM_NODES }, dependsOn });
    this.storageClass = this.addStorage(dependsOn);
    this.ready = new TerraformData(this, "ready", {}, { dependsOn: [...cluster.access, dns, this.storageClass] });

    this.addons = new AddonSequence(v.addons, [this.ready]);
    const karpenter = v.autoscaler === "karpenter" ? this.addKarpenter() : undefined;
    if (!karpenter) this.addClusterAutoscaler();
    // Last, because its webhook refuses every new Service while it is starting.
    if (v.enable_lb_controller) this.addLoadBalancerController();
    this.nodePools = karpenter?.addPools() ?? {};
    addPoolAddons(this, v, this.addons, "eks", { nodeSelector: ON_SYSTEM_NODES });
    this.autoNodes =
      v.auto_nodes &&
      new AutoNodes(this, v, v.auto_nodes, {
        publicSubnetIds: this.vpc.publicSubnetIds,
        nodeSelector: ON_SYSTEM_NODES,
        storageClass: this.storageClass.metadata.nameInput,
        dependsOn: [...this.addons.installed, ...this.vpc.internetAccess],
      });
    this.addGuards();
    this.addOutputs((karpenter?.nodeRole ?? nodeRole).resource.arn, karpenter?.role.resource.arn ?? "");
  }

  /** A token lasts 15 minutes, less than a first deploy, so the providers fetch their own. */
  private connectProviders(): void {
    const v = this.variables;
    const api = { host: this.cluster.resource.endpoint, clusterCaCertificate: this.cluster.caCertificate };
    const exec = {
      apiVersion: "client.authentication.k8s.io/v1beta1",
      command: "aws",
      args: literal(["eks", "get-token", "--cluster-name", v.cluster_name, "--output", "json", ...cliTarget(v)]),
    };
    this.constrain(new HelmProvider(this, "helm", { kubernetes: { ...api, exec } }), PROVIDER_VERSIONS.helm);
    this.constrain(new KubernetesProvider(this, "kubernetes", { ...api, exec: [exec] }), PROVIDER_VERSIONS.kubernetes);
  }

  private addGuards(): void {
    const { variables: v, autoNodes } = this;
    guardPools(this, v);
    guardNodeGroups(
      this,
      v,
      mapValues(this.nodeGroups, ({ resource }) => resource.arn),
    );
    // The platform is guarded here because its own guards would leave the stack together with `auto_nodes`.
    const platform: Record<string, string> = autoNodes ? { "vcluster-platform": autoNodes.platform.release.name } : {};
    const guarded = { kind: "node", protection: protectionOf(v) } as const;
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
    const overrides = this.variables.eks_addons[name];
    return new ManagedAddon(this, name, { cluster: this.cluster, name, overrides, ...more }).resource;
  }

  private addStorage(dependsOn: ITerraformDependable[]): StorageClassV1 {
    const role = new PodRole(this, "ebs_csi_role", { cluster: this.cluster, name: "ebs-csi-role" });
    const { tagged, all } = EBS_CSI_POLICIES;
    const stated = this.variables.ebs_csi_volumes;
    // An older cluster may use volumes that the driver did not create, and could no longer attach them.
    role.grantManaged(stated ? EBS_CSI_POLICIES[stated] : hcl`${this.hasDefaults(2)} ? ${tagged} : ${all}`, all);
    const driver = this.eksAddon("aws-ebs-csi-driver", {
      identity: { serviceAccount: "ebs-csi-controller-sa", role },
      // The tag is how `clusters sweep` finds a volume that outlived the cluster.
      values: {
        controller: { nodeSelector: ON_SYSTEM_NODES, extraVolumeTags: { Cluster: this.variables.cluster_name } },
      },
      dependsOn,
    });
    return new StorageClassV1(this, "gp3", {
      metadata: { name: "gp3", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      storageProvisioner: "ebs.csi.aws.com",
      parameters: { type: "gp3", encrypted: "true" },
      volumeBindingMode: "WaitForFirstConsumer",
      allowVolumeExpansion: true,
      dependsOn: [driver, ...this.cluster.access],
    });
  }

  private controller(id: string, serviceAccount: string): Controller {
    const role = new PodRole(this, `${id}_role`, { cluster: this.cluster, name: `${serviceAccount}-role` });
    const identity = { serviceAccount, nodeSelector: ON_SYSTEM_NODES };
    return { role, identity, association: role.associate(serviceAccount) };
  }

  private addKarpenter(): { role: PodRole; nodeRole: EksNodeRole; addPools(): Record<string, KarpenterNodePool> } {
    const { variables: v, cluster } = this;
    const { role, identity, association } = this.controller("karpenter", "karpenter");
    const nodeRole = new EksNodeRole(this, "karpenter_node_role", {
      cluster,
      name: "karpenter-node-role",
      ssm: v.enable_ssm,
    });
    const instanceProfileName = nodeRole.instanceProfile().name;
    const provided = installKarpenter(this, v, this.addons, {
      controllerRole: role,
      nodeRole,
      controller: {
        identity,
        eks: true,
        clusterEndpoint: cluster.resource.endpoint,
        nodeCount: v.system_nodes.min_size,
      },
      needs: [association, nodeRole.admit()],
    });
    const addPools = (): Record<string, KarpenterNodePool> =>
      addNodePools(this, v, karpenterPools(v, v.root_volume_size), {
        subnetIds: this.vpc.privateSubnetIds,
        securityGroupId: cluster.securityGroupId,
        instanceProfileName,
        avoidUnfitTypes: this.hasDefaults(2),
        dependsOn: [provided, ...this.addons.installed],
      });
    return { role, nodeRole, addPools };
  }

  private addClusterAutoscaler(): void {
    const { cluster_name: clusterName, region, kubernetes_version: kubernetesVersion } = this.variables;
    const { role, identity, association } = this.controller("autoscaler", "cluster-autoscaler");
    const readGroups = {
      Sid: "ReadNodeGroups",
      Action: ["eks:DescribeNodegroup"],
      Resource: `arn:${partitionOf(region)}:eks:${region}:*:nodegroup/${clusterName}/*`,
    };
    const rights = role.grant("cluster-autoscaler", [
      ...clusterAutoscalerStatements({ clusterName, region }),
      readGroups,
    ]);
    const settings = {
      clusterName,
      region,
      kubernetesVersion,
      identity,
      pools: groupPools(this.variables, this.variables.root_volume_size),
    };
    this.addons.add(
      "cluster-autoscaler",
      (props) => new ClusterAutoscaler(this, "autoscaler", { ...props, ...settings }),
      [rights, association, ...Object.values(this.nodeGroups).map((group) => group.autoscalerTags)],
    );
  }

  private addLoadBalancerController(): void {
    const { cluster_name: clusterName, region, system_nodes } = this.variables;
    const { role, identity, association } = this.controller("lb_controller", "aws-load-balancer-controller");
    const rights = role.grant("load-balancer-controller", loadBalancerControllerStatements({ clusterName, region }));
    const settings = { clusterName, region, identity, vpcId: this.vpc.vpcId, nodeCount: system_nodes.min_size };
    this.addons.add(
      "aws-load-balancer-controller",
      (props) => new AwsLoadBalancerController(this, "lb_controller", { ...props, ...settings, targetType: "ip" }),
      [rights, association],
    );
  }

  private addOutputs(nodeRoleArn: string, karpenterRoleArn: string): void {
    const v = this.variables;
    const { resource } = this.cluster;
    const command = ["aws", "eks", "update-kubeconfig", "--name", v.cluster_name, ...cliTarget(v)];
    this.output("cluster_name", "The cluster's name in EKS", resource.name);
    this.output("cluster_endpoint", "The URL of the Kubernetes API", resource.endpoint);
    this.output("aws_region", "The cluster's region", v.region);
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
