import { DataAwsInstances } from "@cdktf/provider-aws/lib/data-aws-instances";
import type { Construct } from "constructs";
import { filterValues, mapValues } from "../../../core/collections";
import { KUBERNETES_API_PORT } from "../../../core/kubernetes";
import { byRole } from "../../../core/nodes";
import { addAddressOutputs, secretPatchesVariable } from "../../../features/talos/build";
import type { Asg } from "../../../modules/aws/asg";
import type { Compute } from "../../../modules/aws/compute";
import type { Ebs } from "../../../modules/aws/ebs";
import type { LoadBalancer } from "../../../modules/aws/loadbalancer";
import { groupName } from "../../../modules/aws/rules/groups";
import { nodePort } from "../../../modules/aws/rules/load-balancer";
import { poolLabels, registeredTaints } from "../../../modules/pools/pool";
import { assemblePatches, patchesOnly, type MachineSettings, type PatchLayers } from "../../../modules/talos/assembler";
import type { ConfigPatch } from "../../../modules/talos/config-patch";
import { SuppliedWorkerConfig } from "../../../modules/talos/supplied-config";
import { talconfigYaml } from "../../../modules/talos/talconfig";
import { hcl } from "../../../terraform/expressions";
import { condition } from "../../../terraform/meta-arguments";
import { talosAwsMachines } from "../machines";
import { TalosAwsBase, type PoolBoot, type TalosAwsEnvironment } from "./base";

/** Returns a pool's variable name. A shell cannot export hyphens, and no pool name has underscores to collide. */
const configVariable = (pool: string): string => `worker_config_${pool.replaceAll("-", "_")}`;

/** The stack for manually managed Talos on EC2. The fixed nodes wait in maintenance mode for the user's configs. */
export class ManualAwsStack extends TalosAwsBase {
  readonly loadBalancer: LoadBalancer;
  readonly compute: Compute;
  readonly ebs: Ebs;
  readonly asg: Asg;
  /** The worker configs that the user supplies, keyed by pool name. */
  readonly poolConfigs: Readonly<Record<string, SuppliedWorkerConfig>>;

  constructor(scope: Construct, environment: TalosAwsEnvironment) {
    super(scope, environment, "manual");
    const { spec } = this;
    const { loadBalancer, endpointHost, certificateNames } = this.addLoadBalancer();
    this.loadBalancer = loadBalancer;
    ({ compute: this.compute, ebs: this.ebs } = this.addFixedNodes({}));
    const { nodes } = this.compute;
    loadBalancer.serve(filterValues(nodes, ({ role }) => role === "control-plane"));
    loadBalancer.serveEach(nodes);

    this.poolConfigs = mapValues(spec.groups, (pool, name) => {
      const promised = { labels: poolLabels(name, pool), taints: registeredTaints(pool) };
      return new SuppliedWorkerConfig(this, `pool_${name}_config`, { variable: configVariable(name), ...promised });
    });
    this.asg = this.addGroups((name) => this.heldUntilConfigured(name, this.poolConfigs[name] as SuppliedWorkerConfig));
    // The variable is declared only to reject it, because Terraform silently ignores an undeclared `TF_VAR_` variable.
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
    const { talosVersion, extensions, kernelArgs } = spec.talos;
    const machines = talosAwsMachines(spec);
    const layersFor = (machine: MachineSettings): PatchLayers => assemblePatches(machines.cluster, machine);
    const shared = ({ role, mesh }: PatchLayers): ConfigPatch[] => patchesOnly(role, mesh);
    const own = ({ machine, user, last }: PatchLayers): ConfigPatch[] => [...patchesOnly(machine), ...user, ...last];
    const talconfig = talconfigYaml({
      clusterName: spec.identity.clusterName,
      platform: "aws",
      talosVersion,
      kubernetesVersion: spec.kubernetesVersion,
      endpoint,
      certificateNames,
      patches: byRole((role) => shared(layersFor({ role }))),
      nodes: mapValues(machines.nodes, (machine, name) => ({
        role: machine.role,
        address: nodes[name]?.privateIp ?? "",
        patches: own(layersFor(machine)),
        extensions,
        kernelArgs,
      })),
      pools: mapValues(machines.pools, (machine) => ({
        patches: own(layersFor(machine)),
        extensions: machine.pool?.extensions ?? extensions,
        kernelArgs: machine.pool?.kernelArgs ?? kernelArgs,
      })),
    });
    this.output("talconfig", "A talconfig.yaml for talhelper", talconfig);
  }

  /**
   * Keeps a pool empty until its config is supplied, because an instance without one would never join. A config names
   * the load balancer, so the first deploy has none. Forgetting the variable later must not empty the pool again.
   */
  private heldUntilConfigured(name: string, { text, isGiven }: SuppliedWorkerConfig): PoolBoot {
    const running = new DataAwsInstances(this, `pool_${name}_instances`, {
      instanceStateNames: ["pending", "running"],
      filter: [{ name: "tag:aws:autoscaling:groupName", values: [groupName(this.spec.identity.clusterName, name)] }],
    });
    const keepsItsNodes = condition(
      hcl`${isGiven} || length(${running}.ids) == 0`,
      `Pool ${name} has instances, which this plan would terminate because it was given no config. Set TF_VAR_${configVariable(name)}.`,
    );
    return { machineConfig: text, launchesWhen: isGiven, preconditions: [keepsItsNodes] };
  }
}
