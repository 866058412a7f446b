import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import {
  fixedNodesOf,
  hasAutoscaler,
  hasFixedWorkers,
  hasLoadBalancerController,
  healthCheckOf,
  poolsOf,
  type TalosAwsVariables,
} from "../config/platforms/talos-aws/variables";
import { protectionOf } from "../config/variables/common";
import type { ControllerName } from "../core/aws/metrics-ports";
import { mapValues } from "../core/collections";
import { namesWithRole } from "../core/nodes";
import type { WorkerPool } from "../core/pools";
import { TALOS_API_PORT } from "../core/talos/ports";
import { TalosImages } from "../modules/aws/ami";
import { Asg } from "../modules/aws/asg";
import { Compute, type ComputeProps } from "../modules/aws/compute";
import { Ebs } from "../modules/aws/ebs";
import { Iam } from "../modules/aws/iam";
import { LoadBalancer } from "../modules/aws/loadbalancer";
import { Network } from "../modules/aws/network";
import { Sqs } from "../modules/aws/sqs";
import { addAwsProvider, awsPins, identityOf, vpcPropsOf } from "./aws-parts";
import { EnvironmentStack } from "./environment-stack";
import { guardPools } from "./pool-guards";
import { guardControlPlanes } from "./talos-guards";
import { talosPins } from "./talos-parts";

function controllersOf(v: TalosAwsVariables): ControllerName[] {
  const running: Record<ControllerName, boolean> = {
    "cloud-controller": v.enable_ccm,
    "cluster-autoscaler": hasAutoscaler(v),
    karpenter: v.autoscaler === "karpenter",
    "load-balancer-controller": hasLoadBalancerController(v),
  };
  return (Object.keys(running) as ControllerName[]).filter((name) => running[name]);
}

/** The infrastructure of Talos on EC2. A subclass for each value of `talos_management` gives the machines their configs. */
export abstract class TalosAwsBase extends EnvironmentStack {
  readonly network: Network;
  readonly iam: Iam;
  readonly sqs: Sqs;
  readonly images: TalosImages;
  abstract readonly compute: Compute;
  abstract readonly ebs: Ebs;
  abstract readonly asg: Asg;
  private readonly variables: TalosAwsVariables;

  protected constructor(scope: Construct, environment: Environment<"aws">) {
    const v = environment.variables;
    super(scope, environment, {
      ...awsPins(v),
      ...talosPins(v),
      talos_management: v.talos_management,
      nlb_internal: String(v.nlb_internal),
      ...(v.omni_endpoint && { omni_endpoint: v.omni_endpoint }),
    });
    this.variables = v;
    addAwsProvider(this, v);
    guardControlPlanes(this, v, fixedNodesOf(v));
    guardPools(this, v);
    this.network = new Network(this, "network", {
      ...vpcPropsOf(v),
      clusterCidrs: [v.pod_cidr, v.service_cidr],
      adminCidrs: v.allowed_admin_cidrs,
      cni: v.cni,
      kubespan: v.enable_kubespan,
      controllers: controllersOf(v),
      loadBalancer: v.talos_management !== "omni",
      internalLoadBalancer: v.nlb_internal,
      workerTalosApi: hasFixedWorkers(v),
      portPerNode: v.talos_management === "manual",
    });
    this.iam = new Iam(this, "iam", {
      ...identityOf(v),
      region: v.region,
      cloudController: v.enable_ccm,
      loadBalancerController: hasLoadBalancerController(v),
      clusterAutoscaler: hasAutoscaler(v),
      ssm: v.enable_ssm,
    });
    this.sqs = new Sqs(this, "sqs", { ...identityOf(v), protection: protectionOf(v) });
    this.images = new TalosImages(this, "image", {
      talosVersion: v.talos_version,
      region: v.region,
      amiId: v.talos_ami,
      extensions: v.talos_extensions,
      environmentName: environment.name,
    });
  }

  /** Gives the load balancer, the host that everyone dials, and the names that certificates need. */
  protected addLoadBalancer(): { loadBalancer: LoadBalancer; endpointHost: string; certificateNames: string[] } {
    const { variables: v, network } = this;
    const loadBalancer = new LoadBalancer(this, "nlb", {
      ...identityOf(v),
      network,
      crossZone: v.enable_cross_zone_load_balancing,
      healthCheck: healthCheckOf(v),
      // A public load balancer is refused until the VPC has its internet gateway.
      dependsOn: network.vpc.internetAccess,
    });
    const { dnsName } = loadBalancer;
    this.output("nlb_dns_name", "The DNS name of the API load balancer", dnsName);
    this.output("talos_api_endpoint", "The control planes' Talos API, as host:port", `${dnsName}:${TALOS_API_PORT}`);
    const own = v.cluster_endpoint_host;
    return { loadBalancer, endpointHost: own ?? dnsName, certificateNames: own ? [dnsName, own] : [dnsName] };
  }

  protected addFixedNodes(boot: Pick<ComputeProps, "machineConfigs" | "dependsOn">): { compute: Compute; ebs: Ebs } {
    const { variables: v, network, images } = this;
    const shared = { ...identityOf(v), protection: protectionOf(v) };
    const nodes = fixedNodesOf(v);
    const { instanceProfileNames } = this.iam;
    const compute = new Compute(this, "compute", { ...shared, ...boot, nodes, network, images, instanceProfileNames });
    const volumes = mapValues(compute.nodes, (node, name) => ({
      ...node,
      sizeGiB: nodes[name]?.dataVolumeSizeGiB ?? 0,
    }));
    this.describe(compute);
    return { compute, ebs: new Ebs(this, "ebs", { ...shared, volumes }) };
  }

  protected addGroups(configOf: (name: string, pool: WorkerPool) => string, dependsOn?: ITerraformDependable[]): Asg {
    const { variables: v, network, images } = this;
    return new Asg(this, "pool", {
      ...identityOf(v),
      network,
      images,
      instanceProfileName: this.iam.instanceProfileNames.worker,
      pools: mapValues(poolsOf(v), (pool, name) => ({ ...pool, machineConfig: configOf(name, pool) })),
      dependsOn,
    });
  }

  private describe({ nodes }: Compute): void {
    const v = this.variables;
    const controlPlanes = namesWithRole(nodes, "control-plane");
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
