import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import {
  fixedNodesOf,
  hasAutoscaler,
  hasLoadBalancerController,
  healthCheckOf,
  karpenterPoolsOf,
  poolsOf,
  type TalosAwsVariables,
} from "../config/platforms/talos-aws/variables";
import { protectionOf } from "../config/variables/common";
import { mapValues } from "../core/collections";
import { poolArchitecture, UNREGISTERED_TAINT } from "../core/karpenter";
import { namesWithRole } from "../core/nodes";
import { TALOS_API_PORT, WORKER_TALOS_API_PORT } from "../core/talos/ports";
import { AwsCloudController } from "../modules/addons/aws-cloud-controller";
import { AwsLoadBalancerController } from "../modules/addons/aws-load-balancer-controller";
import { ClusterAutoscaler } from "../modules/addons/cluster-autoscaler";
import type { KarpenterNodePool } from "../modules/addons/karpenter-pool";
import type { AddonSequence } from "../modules/addons/sequence";
import { TalosImages } from "../modules/aws/ami";
import { Asg } from "../modules/aws/asg";
import { Compute } from "../modules/aws/compute";
import { Ebs } from "../modules/aws/ebs";
import { Iam } from "../modules/aws/iam";
import { LoadBalancer } from "../modules/aws/loadbalancer";
import { Network } from "../modules/aws/network";
import { Sqs } from "../modules/aws/sqs";
import { TalosCluster } from "../modules/talos/cluster";
import { TalosConfigs } from "../modules/talos/machine-configs";
import { dataVolumePatch, diskOfSize } from "../modules/talos/patches";
import { addAwsProvider, awsPins, identityOf, vpcPropsOf } from "./aws-parts";
import { EnvironmentStack } from "./environment-stack";
import { addNodePools, installKarpenter } from "./karpenter-parts";
import { addPoolAddons } from "./pool-addons";
import { addTalosOutputs, startAddons, talosConfigProps, talosPins } from "./talos-parts";

/** Talos on EC2, from the VPC to the autoscaler. */
export class TalosAwsStack extends EnvironmentStack {
  readonly network: Network;
  readonly iam: Iam;
  readonly sqs: Sqs;
  readonly loadBalancer: LoadBalancer;
  readonly configs: TalosConfigs;
  readonly compute: Compute;
  readonly ebs: Ebs;
  readonly cluster: TalosCluster;
  readonly asg: Asg;
  /** What a further add-on joins, so that it is installed after these. */
  readonly addons: AddonSequence;
  /** By pool. Empty under Cluster Autoscaler. */
  readonly nodePools: Readonly<Record<string, KarpenterNodePool>>;

  constructor(scope: Construct, environment: Environment<"aws">) {
    const v = environment.variables;
    super(scope, environment, { ...awsPins(v), ...talosPins(v), nlb_internal: String(v.nlb_internal) });
    addAwsProvider(this, v);
    const identity = identityOf(v);
    const protection = protectionOf(v);
    const nodes = fixedNodesOf(v);
    const pools = poolsOf(v);
    const hasFixedWorkers = namesWithRole(nodes, "worker").length > 0;

    const network = (this.network = new Network(this, "network", {
      ...vpcPropsOf(v),
      clusterCidrs: [v.pod_cidr, v.service_cidr],
      adminCidrs: v.allowed_admin_cidrs,
      cni: v.cni,
      internalLoadBalancer: v.nlb_internal,
      workerTalosApi: hasFixedWorkers,
    }));
    this.iam = new Iam(this, "iam", {
      ...identity,
      region: v.region,
      cloudController: v.enable_ccm,
      loadBalancerController: hasLoadBalancerController(v),
      clusterAutoscaler: hasAutoscaler(v),
      ssm: v.enable_ssm,
    });
    this.sqs = new Sqs(this, "sqs", identity);
    this.loadBalancer = new LoadBalancer(this, "nlb", {
      ...identity,
      network,
      crossZone: v.enable_cross_zone_load_balancing,
      healthCheck: healthCheckOf(v),
      // A public load balancer is refused until the VPC has its internet gateway.
      dependsOn: network.vpc.internetAccess,
    });
    const { dnsName } = this.loadBalancer;

    this.configs = new TalosConfigs(this, "talos", {
      ...talosConfigProps(this, v),
      platform: "aws",
      endpointHost: v.cluster_endpoint_host ?? dnsName,
      certificateNames: [dnsName, ...(v.cluster_endpoint_host ? [v.cluster_endpoint_host] : [])],
      externalCloudProvider: v.enable_ccm,
      scheduleOnControlPlanes: !hasFixedWorkers && Object.keys(v.worker_pools).length === 0,
      nodes: mapValues(nodes, ({ role, dataVolumeSizeGiB }) => ({
        role,
        patches: dataVolumeSizeGiB > 0 ? [dataVolumePatch(diskOfSize(dataVolumeSizeGiB))] : [],
      })),
    });

    const images = new TalosImages(this, "image", {
      talosVersion: v.talos_version,
      region: v.region,
      amiId: v.talos_ami,
      extensions: v.talos_extensions,
      environmentName: environment.name,
    });
    const { instanceProfileNames } = this.iam;
    const machineConfigs = this.configs.nodeConfigs;
    this.compute = new Compute(this, "compute", {
      ...identity,
      nodes,
      network,
      images,
      instanceProfileNames,
      machineConfigs,
      protection,
    });
    const volumes = mapValues(this.compute.nodes, (node, name) => ({
      ...node,
      sizeGiB: nodes[name]?.dataVolumeSizeGiB ?? 0,
    }));
    this.ebs = new Ebs(this, "ebs", { ...identity, volumes, protection });

    this.cluster = new TalosCluster(this, "cluster", {
      configs: this.configs,
      machines: mapValues(this.compute.nodes, ({ privateIp, instanceId }) => ({ address: privateIp, id: instanceId })),
      loadBalancerHost: dnsName,
      dependsOn: this.loadBalancer.serve(this.compute.nodes),
    });
    this.asg = new Asg(this, "pool", {
      ...identity,
      network,
      images,
      instanceProfileName: instanceProfileNames.worker,
      pools: mapValues(pools, (pool, name) => ({ ...pool, machineConfig: this.configs.poolConfig(name, pool) })),
      // No worker is paid for until there is a cluster to join, and no template changes ahead of the version check.
      dependsOn: [this.cluster.ready],
    });

    this.addons = startAddons(this, v, this.configs, this.cluster);
    const karpenter = this.installAddons(v);
    this.nodePools = karpenter ? this.addNodePools(v, images, karpenter) : {};
    addPoolAddons(this, v, this.addons, "talos");
    this.addOutputs(v, hasFixedWorkers);
  }

  /** Gives what Karpenter's pools depend on, if there is a Karpenter. */
  private installAddons(v: TalosAwsVariables): ITerraformDependable | undefined {
    const { addons } = this;
    const nodeCount = namesWithRole(this.compute.nodes, "control-plane").length;
    const cluster = { clusterName: v.cluster_name, region: v.region, kubernetesVersion: v.kubernetes_version };
    const rights = [...this.iam.roles["control-plane"].attachments];
    if (v.enable_ccm) {
      addons.foundation(
        "aws-cloud-controller-manager",
        (props) => new AwsCloudController(this, "cloud_controller", { ...props, ...cluster }),
        rights,
      );
    }
    if (hasAutoscaler(v)) {
      const groups = Object.values(this.asg.pools).map(({ group }) => group);
      addons.add("cluster-autoscaler", (props) => new ClusterAutoscaler(this, "autoscaler", { ...props, ...cluster }), [
        ...rights,
        ...groups,
      ]);
    }
    const setting = {
      controllerRole: this.iam.roles["control-plane"],
      nodeRole: this.iam.roles.worker,
      controller: { nodeCount, clusterEndpoint: this.configs.endpoint },
    };
    const karpenter = v.autoscaler === "karpenter" ? installKarpenter(this, v, addons, setting) : undefined;
    if (hasLoadBalancerController(v)) {
      const more = { vpcId: this.network.vpcId, nodeCount };
      addons.add(
        "aws-load-balancer-controller",
        (props) => new AwsLoadBalancerController(this, "lb_controller", { ...props, ...cluster, ...more }),
        rights,
      );
    }
    return karpenter;
  }

  private addNodePools(
    v: TalosAwsVariables,
    images: TalosImages,
    karpenter: ITerraformDependable,
  ): Record<string, KarpenterNodePool> {
    return addNodePools(this, v, karpenterPoolsOf(v), {
      subnetIds: this.network.privateSubnetIds,
      securityGroupId: this.network.securityGroupIds.worker,
      instanceProfileName: this.iam.instanceProfileNames.worker,
      image: (pool, name) => ({
        ...images.image(poolArchitecture(pool), pool.amiId, pool.extensions),
        machineConfig: this.configs.poolConfig(name, { ...pool, taints: [...(pool.taints ?? []), UNREGISTERED_TAINT] }),
      }),
      dependsOn: [karpenter, ...this.addons.installed],
    });
  }

  private addOutputs(v: TalosAwsVariables, hasFixedWorkers: boolean): void {
    const { dnsName } = this.loadBalancer;
    const { nodes } = this.compute;
    const controlPlanes = namesWithRole(nodes, "control-plane");
    addTalosOutputs(this, this.configs, this.cluster);
    this.output("nlb_dns_name", "The DNS name of the API load balancer", dnsName);
    this.output("talos_api_endpoint", "The control planes' Talos API, as host:port", `${dnsName}:${TALOS_API_PORT}`);
    this.output(
      "talos_worker_api_endpoint",
      "The fixed workers' Talos API, as host:port; empty when there are none",
      hasFixedWorkers ? `${dnsName}:${WORKER_TALOS_API_PORT}` : "",
    );
    this.output("vpc_id", "The cluster's VPC", this.network.vpcId);
    this.output(
      "talos_ami_id",
      "The image that a new first control plane would boot",
      nodes[controlPlanes[0] ?? ""]?.amiId,
    );
    this.output("deployment_summary", "What the variables file asks for", {
      cluster_name: v.cluster_name,
      environment: v.environment,
      region: v.region,
      availability_zones: v.availability_zones,
      talos_version: `v${v.talos_version}`,
      kubernetes_version: v.kubernetes_version,
      control_plane_count: controlPlanes.length,
      worker_count: namesWithRole(nodes, "worker").length,
      worker_pools: mapValues(v.worker_pools, (pool) => {
        const { instance_types, instance_categories, min_size, max_size, limits, spot } = pool;
        return { instance_types, instance_categories, min_size, max_size, limits, spot };
      }),
    });
  }
}
