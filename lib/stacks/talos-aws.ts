import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import {
  fixedNodesOf,
  hasFixedWorkers,
  hasNoWorkers,
  karpenterPoolsOf,
  type TalosAwsVariables,
} from "../config/platforms/talos-aws/variables";
import { mapValues } from "../core/collections";
import { poolArchitecture, UNREGISTERED_TAINT } from "../core/karpenter";
import type { ConfigPatch } from "../core/talos/patches";
import { WORKER_TALOS_API_PORT } from "../core/talos/ports";
import { installerImage, schematicId } from "../core/talos/schematic";
import type { KarpenterNodePool } from "../modules/addons/karpenter-pool";
import type { AddonSequence } from "../modules/addons/sequence";
import type { Asg } from "../modules/aws/asg";
import type { Compute } from "../modules/aws/compute";
import type { Ebs } from "../modules/aws/ebs";
import type { LoadBalancer } from "../modules/aws/loadbalancer";
import { TalosCluster } from "../modules/talos/cluster";
import { TalosConfigs } from "../modules/talos/machine-configs";
import { installerPatch } from "../modules/talos/patches";
import { addNodePools } from "./karpenter-parts";
import { addPoolAddons } from "./pool-addons";
import { hasCiliumRequests, installAwsControllers } from "./talos-aws-addons";
import { TalosAwsBase } from "./talos-aws-base";
import { dataVolumePatches } from "./talos-aws-patches";
import { addConfigsTarget, skipKubernetesApi } from "./talos-guards";
import { addTalosOutputs, startAddons, talosConfigProps } from "./talos-parts";

/** Talos on EC2 under Terraform's own management, from the VPC to the autoscaler. */
export class TalosAwsStack extends TalosAwsBase {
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
    super(scope, environment);
    const v = environment.variables;
    const { loadBalancer, ...names } = this.addLoadBalancer();
    this.loadBalancer = loadBalancer;
    const configs = (this.configs = new TalosConfigs(this, "talos", {
      ...talosConfigProps(this, v),
      ...names,
      platform: "aws",
      externalCloudProvider: v.enable_ccm,
      metadataHostnames: v.enable_ccm && this.network.namesNodesById && this.hasDefaults(2),
      scheduleOnControlPlanes: hasNoWorkers(v),
      nodes: mapValues(fixedNodesOf(v), (node) => ({ role: node.role, patches: dataVolumePatches([node]) })),
    }));
    ({ compute: this.compute, ebs: this.ebs } = this.addFixedNodes({ machineConfigs: configs.nodeConfigs }));

    this.cluster = new TalosCluster(this, "cluster", {
      configs,
      machines: mapValues(this.compute.nodes, ({ privateIp, instanceId }) => ({ address: privateIp, id: instanceId })),
      loadBalancerHost: loadBalancer.dnsName,
      dependsOn: loadBalancer.serve(this.compute.nodes),
      skipKubernetesApi: skipKubernetesApi(this),
    });
    addConfigsTarget(this, this.cluster);
    // No worker is paid for until there is a cluster to join, and no template changes ahead of the version check.
    this.asg = this.addGroups((name, pool) => configs.poolConfig(name, pool), [this.cluster.ready]);

    this.addons = startAddons(this, v, configs, this.cluster, hasCiliumRequests(v));
    const karpenter = installAwsControllers(this, v, this.addons, configs.endpoint);
    this.nodePools = karpenter ? this.addNodePools(v, karpenter) : {};
    addPoolAddons(this, v, this.addons, "talos");

    addTalosOutputs(this, configs, this.cluster);
    this.output(
      "talos_worker_api_endpoint",
      "The fixed workers' Talos API, as host:port; empty when there are none",
      hasFixedWorkers(v) ? `${loadBalancer.dnsName}:${WORKER_TALOS_API_PORT}` : "",
    );
  }

  private addNodePools(v: TalosAwsVariables, karpenter: ITerraformDependable): Record<string, KarpenterNodePool> {
    // Any change to its user data replaces a pool's nodes. Karpenter never upgrades one in place, so the installer
    // stays that of the listed extensions, also where Sidero's AMI has one more.
    const installer = (extensions: readonly string[] = v.talos_extensions): ConfigPatch =>
      installerPatch(installerImage("aws", schematicId({ extensions }), v.talos_version));
    return addNodePools(this, v, karpenterPoolsOf(v), {
      subnetIds: this.network.privateSubnetIds,
      securityGroupId: this.network.securityGroupIds.worker,
      instanceProfileName: this.iam.instanceProfileNames.worker,
      avoidUnfitTypes: this.hasDefaults(2),
      image: (pool, name) => ({
        ...this.images.image(poolArchitecture(pool), pool.amiId, pool.extensions),
        machineConfig: this.configs.poolConfig(
          name,
          { ...pool, taints: [...(pool.taints ?? []), UNREGISTERED_TAINT] },
          [installer(pool.extensions)],
        ),
      }),
      dependsOn: [karpenter, ...this.addons.installed],
    });
  }
}
