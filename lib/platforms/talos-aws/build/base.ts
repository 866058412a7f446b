import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { mapValues } from "../../../core/collections";
import { namesWithRole } from "../../../core/nodes";
import { InputError } from "../../../core/problems";
import { addonPolicies, addonPorts } from "../../../features/addons/build";
import { addAwsProvider, awsPins } from "../../../features/aws/build";
import { addEventQueues } from "../../../features/aws/event-queues";
import { EnvironmentStack } from "../../../features/cluster/build";
import { guardPools, poolGuard } from "../../../features/pools/guards";
import { talosPins } from "../../../features/talos/build";
import { guardControlPlanes } from "../../../features/talos/guards";
import { TalosImages } from "../../../modules/aws/ami";
import { Asg, type AsgPool } from "../../../modules/aws/asg";
import { Compute, type ComputeProps } from "../../../modules/aws/compute";
import type { Connections } from "../../../modules/aws/connections";
import { Ebs } from "../../../modules/aws/ebs";
import { Iam } from "../../../modules/aws/iam";
import { LoadBalancer } from "../../../modules/aws/loadbalancer";
import { Network } from "../../../modules/aws/network";
import type { ClusterIdentity } from "../../../modules/aws/rules/tags";
import type { WorkerPool } from "../../../modules/pools/pool";
import { TALOS_API_PORT } from "../../../modules/talos/ports";
import { withCurrentSpec, type ResolvedEnvironment } from "../../../spec/environment";
import { talosAwsClaims } from "../checks";
import { resolveTalosAws, type TalosAwsSpec } from "../resolve";
import type { TalosAwsVariables } from "../variables";

export type TalosAwsEnvironment = ResolvedEnvironment<string, TalosAwsVariables, TalosAwsSpec>;

/** The machine config that a pool's workers boot with, and any conditions for launching them. */
export type PoolBoot = string | Pick<AsgPool, "machineConfig" | "launchesWhen" | "preconditions">;

/** The base stack of Talos on EC2. Each value of `talos_management` has a subclass that configures the machines. */
export abstract class TalosAwsBase extends EnvironmentStack {
  readonly network: Network;
  readonly iam: Iam;
  readonly images: TalosImages;
  abstract readonly compute: Compute;
  abstract readonly ebs: Ebs;
  abstract readonly asg: Asg;
  protected readonly spec: TalosAwsSpec;

  /** `managedBy` is the value of `talos_management` that the subclass builds. */
  protected constructor(scope: Construct, given: TalosAwsEnvironment, managedBy?: TalosAwsSpec["management"]) {
    const environment = withCurrentSpec(given, resolveTalosAws);
    const { spec } = environment;
    const { identity, aws, talos, management, omniEndpoint, loadBalancer } = spec;
    if (managedBy && managedBy !== management) {
      const fault = `talos_management = "${management}": ${new.target.name} builds "${managedBy}"; use createStack, which picks the class`;
      throw new InputError([`${environment.file ?? environment.name}: ${fault}`]);
    }
    super(
      scope,
      environment,
      {
        ...awsPins(aws),
        ...talosPins(talos),
        talos_management: management,
        nlb_internal: String(loadBalancer.internal),
        ...(omniEndpoint && { omni_endpoint: omniEndpoint }),
      },
      talosAwsClaims(spec),
    );
    this.spec = spec;
    addAwsProvider(this, aws);
    guardControlPlanes(this, spec);
    guardPools(this, spec);
    this.network = new Network(this, "network", {
      ...identity,
      ...aws,
      clusterCidrs: [talos.podCidr, talos.serviceCidr],
      cni: talos.cni,
      kubespan: talos.kubespan,
      ports: addonPorts(spec),
      scheduleOnControlPlanes: talos.scheduleOnControlPlanes,
      loadBalancer: management !== "omni",
      internalLoadBalancer: loadBalancer.internal,
      workerTalosApi: spec.fixedWorkerCount > 0,
      portPerNode: management === "manual",
    });
    const { region, ssm } = aws;
    const { ecr } = spec.workloads;
    const policies = { cloudController: false, loadBalancerController: false, policies: addonPolicies(spec) };
    this.iam = new Iam(this, "iam", { ...identity, region, ssm, ecr, ...policies });
    this.eventQueues = addEventQueues(this, spec);
    this.images = new TalosImages(this, "image", {
      ...talos,
      region,
      environmentName: environment.name,
      needsEcrProvider: ecr,
    });
  }

  /** Opens ports between the nodes that run workloads and other security groups. */
  get connections(): Connections {
    return this.network.connections;
  }

  /** Adds the API load balancer, and returns it with the API's host name and the names that certificates need. */
  protected addLoadBalancer(): { loadBalancer: LoadBalancer; endpointHost: string; certificateNames: string[] } {
    const { spec, network } = this;
    const loadBalancer = new LoadBalancer(this, "nlb", {
      ...spec.identity,
      ...spec.loadBalancer,
      protection: spec.protection,
      network,
      // AWS refuses to create a public load balancer until the VPC has its internet gateway.
      dependsOn: network.vpc.internetAccess,
    });
    const { dnsName } = loadBalancer;
    this.output("nlb_dns_name", "The DNS name of the API load balancer", dnsName);
    this.output("talos_api_endpoint", "The control planes' Talos API, as host:port", `${dnsName}:${TALOS_API_PORT}`);
    const own = spec.talos.clusterEndpointHost;
    return { loadBalancer, endpointHost: own ?? dnsName, certificateNames: own ? [dnsName, own] : [dnsName] };
  }

  protected addFixedNodes(boot: Pick<ComputeProps, "machineConfigs" | "dependsOn">): { compute: Compute; ebs: Ebs } {
    const { identity, protection, nodes } = this.spec;
    const { instanceProfileNames } = this.iam;
    const compute = new Compute(this, "compute", {
      ...this.launchProps,
      ...boot,
      protection,
      nodes,
      instanceProfileNames,
    });
    const volumes = mapValues(compute.nodes, (node, name) => ({
      ...node,
      sizeGiB: nodes[name]?.dataVolumeSizeGiB ?? 0,
    }));
    this.addSummaryOutputs(compute);
    return { compute, ebs: new Ebs(this, "ebs", { ...identity, protection, volumes }) };
  }

  protected addGroups(
    bootFor: (name: string, pool: WorkerPool) => PoolBoot,
    dependsOn: ITerraformDependable[] = [],
  ): Asg {
    const pools = mapValues(this.spec.groups, (pool, name) => {
      const boot = bootFor(name, pool);
      return { ...pool, ...(typeof boot === "string" ? { machineConfig: boot } : boot) };
    });
    return new Asg(this, "pool", {
      ...this.launchProps,
      instanceProfileName: this.iam.instanceProfileNames.worker,
      pools,
      dependsOn: [...dependsOn, ...poolGuard(this, "groups_guard")],
    });
  }

  private get launchProps(): Pick<ComputeProps, keyof ClusterIdentity | "network" | "images" | "metadataTags"> {
    const { spec, network, images } = this;
    return { ...spec.identity, network, images, metadataTags: spec.management === "omni" };
  }

  private addSummaryOutputs({ nodes }: Compute): void {
    const { identity, aws, talos, kubernetesVersion, fixedWorkerCount, pools } = this.spec;
    const [first = ""] = namesWithRole(nodes, "control-plane");
    this.output("vpc_id", "The cluster's VPC", this.network.vpcId);
    this.output("talos_ami_id", "The image that a new first control plane would boot", nodes[first]?.amiId);
    this.output("deployment_summary", "What the variables file asks for", {
      cluster_name: identity.clusterName,
      environment: identity.environment,
      region: aws.region,
      availability_zones: aws.availabilityZones,
      talos_version: `v${talos.talosVersion}`,
      kubernetes_version: kubernetesVersion,
      control_plane_count: talos.controlPlaneCount,
      worker_count: fixedWorkerCount,
      worker_pools: mapValues(pools, (pool) => ({
        instance_types: pool.instanceTypes,
        instance_categories: pool.instanceCategories,
        instance_families: pool.instanceFamilies,
        min_size: pool.minSize,
        max_size: pool.maxSize,
        limits: pool.limits,
        spot: pool.spot,
        capacity_types: pool.capacityTypes,
      })),
    });
  }
}
