import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { mapValues } from "../../../core/collections";
import { installAddons } from "../../../features/addons/build";
import { addNodePools } from "../../../features/pools/build";
import { addTalosOutputs, startAddons, talosConfigProps } from "../../../features/talos/build";
import { addConfigsTarget, skipKubernetesApi } from "../../../features/talos/guards";
import { configuredNodes } from "../../../features/talos/machines";
import { installWorkloads, readyForAddons, serviceAccountRole } from "../../../features/workloads/build";
import { helmAccess } from "../../../modules/addons/helm-provider";
import type { KarpenterNodePool } from "../../../modules/addons/karpenter/pool";
import type { AddonSequence } from "../../../modules/addons/sequence";
import type { Image } from "../../../modules/aws/ami";
import type { Asg } from "../../../modules/aws/asg";
import type { Compute } from "../../../modules/aws/compute";
import type { Ebs } from "../../../modules/aws/ebs";
import type { ServiceAccountIssuer } from "../../../modules/aws/issuer";
import type { LoadBalancer } from "../../../modules/aws/loadbalancer";
import { poolArchitectures } from "../../../modules/aws/rules/instance-choice";
import type { ServiceAccountRole } from "../../../modules/aws/service-account-role";
import { TalosCluster } from "../../../modules/talos/cluster";
import { TalosConfigs } from "../../../modules/talos/machine-configs";
import { WORKER_TALOS_API_PORT } from "../../../modules/talos/ports";
import { talosAwsMachines, underKarpenter } from "../machines";
import { installControllers } from "./addons";
import { TalosAwsBase, type TalosAwsEnvironment } from "./base";
import { addIssuer } from "./issuer";

/** The stack for Talos on EC2 managed by Terraform, including its VPC, nodes and add-ons. */
export class TalosAwsStack extends TalosAwsBase {
  readonly loadBalancer: LoadBalancer;
  readonly configs: TalosConfigs;
  /** The issuer of service account tokens, if anything needs it. */
  readonly issuer?: ServiceAccountIssuer;
  readonly compute: Compute;
  readonly ebs: Ebs;
  readonly cluster: TalosCluster;
  readonly asg: Asg;
  /** The sequence of add-ons. An add-on that is added to it is installed after the built-in ones. */
  readonly addons: AddonSequence;
  /** The Karpenter NodePools, keyed by pool name. The map is empty under Cluster Autoscaler. */
  readonly nodePools: Readonly<Record<string, KarpenterNodePool>>;

  constructor(scope: Construct, environment: TalosAwsEnvironment) {
    super(scope, environment, "terraform");
    const { spec } = this;
    const { loadBalancer, ...names } = this.addLoadBalancer();
    this.loadBalancer = loadBalancer;
    const machines = talosAwsMachines(spec);
    const { issuer, tokenIssuers } = addIssuer(this, spec);
    this.issuer = issuer;
    const configs = (this.configs = new TalosConfigs(this, "talos", {
      ...talosConfigProps(this, spec),
      ...names,
      platform: "aws",
      tokenIssuers,
      metadataHostnames: machines.cluster.externalCloudProvider && this.network.namesNodesById && this.hasDefaults(2),
      immutablePoolsFollowDns: this.hasDefaults(2),
      nodes: configuredNodes(machines.nodes),
    }));
    ({ compute: this.compute, ebs: this.ebs } = this.addFixedNodes({ machineConfigs: configs.nodeConfigs }));

    const skip = skipKubernetesApi(this);
    this.cluster = new TalosCluster(this, "cluster", {
      configs,
      machines: mapValues(this.compute.nodes, ({ privateIp, instanceId }) => ({ address: privateIp, id: instanceId })),
      loadBalancerHost: loadBalancer.dnsName,
      dependsOn: loadBalancer.serve(this.compute.nodes),
      skipKubernetesApi: skip,
    });
    addConfigsTarget(this, this.cluster);
    // The pools wait for the cluster, so no worker is billed early and no template changes before the version check.
    this.asg = this.addGroups((name, pool) => configs.poolConfig(name, pool), [this.cluster.ready]);

    const settled = readyForAddons(this, spec, this.cluster, issuer?.url);
    this.addons = startAddons(this, spec, helmAccess(this.cluster), settled);
    const { host, provided } = installControllers(this, spec, this.addons, configs.endpoint, issuer);
    this.nodePools = this.addNodePools([...provided, ...this.addons.installed]);
    installAddons(spec, host, "workloads");

    const { access, ready } = this.cluster;
    if (issuer) this.addons.waitFor([issuer.publishKeys({ access, skipKubernetesApi: skip, dependsOn: [ready] })]);
    installWorkloads(this, spec, {
      ...host,
      api: { ...access, host: configs.endpoint },
      identity: issuer,
      pools: [...(host.aws?.groups ?? []), ...Object.values(this.nodePools).map(({ objects }) => objects.release)],
    });

    addTalosOutputs(this, configs, this.cluster);
    this.output(
      "talos_worker_api_endpoint",
      "The fixed workers' Talos API, as host:port; empty when there are none",
      spec.fixedWorkerCount > 0 ? `${loadBalancer.dnsName}:${WORKER_TALOS_API_PORT}` : "",
    );
  }

  /** Returns the role of one of the `service_accounts`, such as `shop/api`, to grant it more. */
  serviceAccount(key: string): ServiceAccountRole {
    return serviceAccountRole(this, key);
  }

  private addNodePools(dependsOn: ITerraformDependable[]): Record<string, KarpenterNodePool> {
    return addNodePools(this, this.spec.identity, this.spec.nodePools, {
      subnetIds: this.network.privateSubnetIds,
      securityGroupId: this.network.securityGroupIds.worker,
      instanceProfileName: this.iam.instanceProfileNames.worker,
      avoidUnfitTypes: this.hasDefaults(2),
      followsImpliedMaxPods: this.hasDefaults(2),
      image: (pool, name) => {
        const [first, otherImage] = poolArchitectures(pool).map((architecture) =>
          this.images.image(architecture, pool.amiId, pool.extensions, pool.kernelArgs),
        );
        const machineConfig = this.configs.poolConfig(name, underKarpenter(pool));
        const essentialConfig = this.configs.essentialPoolConfig(name, underKarpenter(pool)) ?? machineConfig;
        return { ...(first as Image), otherImage, machineConfig, essentialConfig };
      },
      dependsOn,
    });
  }
}
