import type { Construct } from "constructs";
import { networkOf } from "../../core/cidr";
import type { Claim } from "../../core/claims";
import { mapValues, sortedUnique } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import { helmAccess } from "../../modules/addons/helm-provider";
import type { AddonSequence } from "../../modules/addons/sequence";
import { TalosCluster, type Machine } from "../../modules/talos/cluster";
import { TalosConfigs } from "../../modules/talos/machine-configs";
import type { TalosPlatform } from "../../modules/talos/schematic";
import type { ResolvedEnvironment } from "../../spec/environment";
import { NodeFacts } from "../../terraform/node-facts";
import { addEventQueues } from "../aws/event-queues";
import { addBurstPools, burstPins, type BurstParts } from "../bursting/build";
import { EnvironmentStack } from "../cluster/build";
import { guardPools } from "../pools/guards";
import { addPodCheck, addTalosOutputs, startAddons, talosConfigProps, talosPins } from "../talos/build";
import { addConfigsTarget, guardControlPlanes, skipKubernetesApi } from "../talos/guards";
import { configuredNodes } from "../talos/machines";
import { installWorkloads, readyForAddons } from "../workloads/build";
import { onPremisesMachines, type OnPremisesNode } from "./machines";
import type { OnPremisesSpec } from "./resolve";

export type { OnPremisesNode } from "./machines";

/** The base stack of Proxmox and bare metal. A subclass creates the machines, and then calls `formCluster`. */
export abstract class OnPremisesStack extends EnvironmentStack {
  readonly configs: TalosConfigs;
  /** The pools in AWS, if there are any. */
  burst?: BurstParts;
  /** The sequence of add-ons, which `formCluster` starts. One that is added to it is installed after the built-in ones. */
  addons!: AddonSequence;
  /** The environment, `project` and `tags`, which are written as notes because these platforms lack key-value tags. */
  protected readonly notes: Readonly<Record<string, string>>;
  private readonly spec: OnPremisesSpec;

  protected constructor(
    scope: Construct,
    environment: ResolvedEnvironment<string, unknown, OnPremisesSpec>,
    platform: TalosPlatform,
    private readonly nodes: Nodes<OnPremisesNode>,
    claims?: readonly Claim[],
  ) {
    const { spec } = environment;
    const { identity, talos, lan, endpointHost } = spec;
    // With neither a VIP nor a DNS name, the address of the single control plane is pinned instead.
    const vip = lan.vip ?? (talos.clusterEndpointHost ? "unset" : `unset, with the API at ${endpointHost}`);
    super(scope, environment, { ...talosPins(talos), vip, ...burstPins(spec) }, claims);
    this.spec = spec;
    guardControlPlanes(this, spec);
    guardPools(this, spec);
    this.notes = {
      Environment: identity.environment,
      Project: identity.project ?? identity.environment,
      ...identity.tags,
    };
    const machines = onPremisesMachines(spec, platform, nodes);
    this.configs = new TalosConfigs(this, "talos", {
      ...talosConfigProps(this, spec),
      ...machines.cluster,
      platform,
      endpointHost,
      nodes: mapValues(configuredNodes(machines.nodes), (node, name) => ({
        ...node,
        patches: nodes[name]?.diskPatches,
      })),
    });
  }

  /** Turns machines in maintenance mode into a cluster with its CNI and any pools, and adds the outputs. */
  protected formCluster(machines: Readonly<Record<string, Machine>>): TalosCluster {
    const { configs, spec } = this;
    const cluster = new TalosCluster(this, "cluster", {
      configs,
      machines,
      pushConfigs: true,
      skipKubernetesApi: skipKubernetesApi(this),
    });
    const facts = new NodeFacts(this, "facts", {
      nodes: mapValues(this.nodes, ({ role, address, facts }, name) => ({
        id: machines[name]?.id ?? "",
        facts: { role, address, ...facts },
      })),
      // A node's settings are recorded only after it accepts its config, so an earlier mistake needs no rebuild.
      dependsOn: cluster.install && [cluster.install.resource],
    });
    addConfigsTarget(this, cluster, [facts]);
    const addons = (this.addons = startAddons(this, spec, helmAccess(cluster), readyForAddons(this, spec, cluster)));
    addPodCheck(this, spec, addons);
    const addresses = Object.values(this.nodes).flatMap(({ address, management }) => [
      address,
      management?.address ?? address,
    ]);
    const { host, parts } = addBurstPools(this, spec, {
      configs,
      addons,
      cidrs: sortedUnique(addresses.map(networkOf)),
    });
    this.burst = parts;
    this.eventQueues = addEventQueues(this, spec);
    installWorkloads(this, spec, {
      ...host,
      api: { ...cluster.access, host: configs.endpoint },
      pools: host.aws?.groups,
    });
    addTalosOutputs(this, configs, cluster);
    return cluster;
  }
}
