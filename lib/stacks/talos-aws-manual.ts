import { DataAwsInstances } from "@cdktf/provider-aws/lib/data-aws-instances";
import { Token } from "cdktf";
import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { fixedNodesOf, poolsOf } from "../config/platforms/talos-aws/variables";
import { filterValues, mapValues } from "../core/collections";
import { KUBERNETES_API_PORT } from "../core/kubernetes";
import { byRole } from "../core/nodes";
import { poolLabels, registeredTaints } from "../core/pools";
import { nodePort } from "../core/talos/node-ports";
import type { Asg, PoolResources } from "../modules/aws/asg";
import type { Compute } from "../modules/aws/compute";
import type { Ebs } from "../modules/aws/ebs";
import type { LoadBalancer } from "../modules/aws/loadbalancer";
import { poolPatches } from "../modules/talos/patches";
import { SuppliedWorkerConfig } from "../modules/talos/supplied-config";
import { talconfigYaml } from "../modules/talos/talconfig";
import { hcl } from "../terraform/expressions";
import { condition } from "../terraform/meta-arguments";
import { TalosAwsBase } from "./talos-aws-base";
import { clusterPatches, dataVolumePatches, userPatches } from "./talos-aws-patches";
import { addAddressOutputs, secretPatchesVariable } from "./talos-parts";

/** A shell cannot export a name with a hyphen. No pool's name has an underscore, so these stay distinct. */
const configVariable = (pool: string): string => `worker_config_${pool.replaceAll("-", "_")}`;

/** Only the infrastructure of Talos on EC2. The fixed nodes wait in maintenance mode for configs made elsewhere. */
export class ManualAwsStack extends TalosAwsBase {
  readonly loadBalancer: LoadBalancer;
  readonly compute: Compute;
  readonly ebs: Ebs;
  readonly asg: Asg;
  /** By pool. */
  readonly poolConfigs: Readonly<Record<string, SuppliedWorkerConfig>>;

  constructor(scope: Construct, environment: Environment<"aws">) {
    super(scope, environment);
    const v = environment.variables;
    const { loadBalancer, endpointHost, certificateNames } = this.addLoadBalancer();
    this.loadBalancer = loadBalancer;
    ({ compute: this.compute, ebs: this.ebs } = this.addFixedNodes({}));
    const { nodes } = this.compute;
    loadBalancer.serve(filterValues(nodes, ({ role }) => role === "control-plane"));
    loadBalancer.serveEach(nodes);

    const pools = poolsOf(v);
    this.poolConfigs = mapValues(pools, (pool, name) => {
      const promised = { labels: poolLabels(name, pool), taints: registeredTaints(pool) };
      return new SuppliedWorkerConfig(this, `pool_${name}_config`, { variable: configVariable(name), ...promised });
    });
    this.asg = this.addGroups((name) => this.poolConfigs[name]?.text ?? "");
    for (const [name, resources] of Object.entries(this.asg.pools)) this.holdUntilConfigured(name, resources);
    // Terraform would pass over an undeclared TF_VAR_ without a word.
    const secretPatches = secretPatchesVariable(this);
    secretPatches.addValidation({
      condition: hcl`length(${secretPatches.value}) == 0`,
      errorMessage: "Terraform configures no node of this cluster. Add these patches to talconfig.yaml instead.",
    });

    const endpoint = `https://${endpointHost}:${KUBERNETES_API_PORT}`;
    addAddressOutputs(this, endpoint, nodes, (name) => nodes[name]?.privateIp);
    this.output(
      "talos_node_endpoints",
      "Each fixed node's own Talos API, as host:port, by node name",
      mapValues(nodes, (_, name) => `${loadBalancer.dnsName}:${nodePort(name)}`),
    );
    const talconfig = talconfigYaml({
      clusterName: v.cluster_name,
      platform: "aws",
      talosVersion: v.talos_version,
      kubernetesVersion: v.kubernetes_version,
      endpoint,
      certificateNames,
      patches: byRole((role) => clusterPatches(v, role)),
      nodes: mapValues(fixedNodesOf(v), (node, name) => ({
        role: node.role,
        address: nodes[name]?.privateIp ?? "",
        patches: [...dataVolumePatches([node]), ...userPatches(v, node.role)],
        extensions: v.talos_extensions,
      })),
      pools: mapValues(pools, (pool, name) => ({
        patches: [...poolPatches(name, pool), ...userPatches(v, "worker")],
        extensions: pool.extensions ?? v.talos_extensions,
      })),
    });
    this.output("talconfig", "A talconfig.yaml for talhelper", talconfig);
  }

  /**
   * A config names the load balancer, so the first deploy has none, and an instance without one would never join. The
   * group stays empty until then. Forgetting the variable later must not empty it again.
   */
  private holdUntilConfigured(name: string, { group, launchTemplate }: PoolResources): void {
    const isGiven = this.poolConfigs[name]?.isGiven;
    const gated = (size = 0): number => Token.asNumber(hcl`${isGiven} ? ${size} : 0`);
    group.minSize = gated(group.minSizeInput);
    group.maxSize = gated(group.maxSizeInput);
    if (group.desiredCapacityInput !== undefined) group.desiredCapacity = gated(group.desiredCapacityInput);

    const running = new DataAwsInstances(this, `pool_${name}_instances`, {
      instanceStateNames: ["pending", "running"],
      filter: [{ name: "tag:aws:autoscaling:groupName", values: [group.nameInput ?? ""] }],
    });
    const keepsItsNodes = condition(
      hcl`${isGiven} || length(${running}.ids) == 0`,
      `Pool ${name} has instances, which this plan would terminate because it was given no config. Set TF_VAR_${configVariable(name)}.`,
    );
    const { precondition = [], ...lifecycle } = launchTemplate.lifecycle ?? {};
    launchTemplate.lifecycle = { ...lifecycle, precondition: [...precondition, keepsItsNodes] };
  }
}
