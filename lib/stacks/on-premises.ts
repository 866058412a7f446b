import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { endpointHostOf, lanOf, type OnPremisesVariables } from "../config/variables/on-premises";
import { networkOf } from "../core/cidr";
import { mapValues, sortedUnique } from "../core/collections";
import type { Nodes } from "../core/nodes";
import type { ConfigPatch } from "../core/talos/patches";
import type { TalosPlatform } from "../core/talos/schematic";
import { TalosCluster, type Machine } from "../modules/talos/cluster";
import { TalosConfigs } from "../modules/talos/machine-configs";
import { networkPatches, type NodeLinks } from "../modules/talos/network";
import { NodeFacts } from "../terraform/node-facts";
import { addBurst, burstPins, type BurstParts } from "./burst-parts";
import { EnvironmentStack } from "./environment-stack";
import { guardPools } from "./pool-guards";
import { addConfigsTarget, guardControlPlanes, skipKubernetesApi } from "./talos-guards";
import { addPodCheck, addTalosOutputs, startAddons, talosConfigProps, talosPins } from "./talos-parts";

export interface OnPremisesNode extends NodeLinks {
  readonly diskPatches: readonly ConfigPatch[];
  /** What else, besides role and address, changes only with a rebuild, by variable name. */
  readonly facts?: Readonly<Record<string, string>>;
}

/** What Proxmox and bare metal share: everything but the machines. A subclass makes those, then calls `formCluster`. */
export abstract class OnPremisesStack extends EnvironmentStack {
  readonly configs: TalosConfigs;
  /** The pools in AWS, if there are any. */
  burst?: BurstParts;
  /** `project` and `tags`, which become notes where there are no tags with values. */
  protected readonly notes: Readonly<Record<string, string>>;
  private readonly variables: OnPremisesVariables;

  protected constructor(
    scope: Construct,
    environment: Environment<"proxmox" | "metal">,
    platform: TalosPlatform,
    private readonly nodes: Nodes<OnPremisesNode>,
  ) {
    const v = environment.variables;
    const endpointHost = endpointHostOf(v);
    // With neither a VIP nor a name, the one control plane's address takes the VIP's place.
    const vip = v.vip ?? (v.cluster_endpoint_host ? "unset" : `unset, with the API at ${endpointHost}`);
    super(scope, environment, { ...talosPins(v), vip, ...burstPins(v) });
    this.variables = v;
    guardControlPlanes(this, v, nodes);
    guardPools(this, { ...v, autoscaler: "cluster-autoscaler" });
    this.notes = { Environment: v.environment, Project: v.project ?? v.environment, ...v.tags };
    // A VM sees no VLAN: its host adds the tag.
    const lan = { ...lanOf(v), vlanId: platform === "metal" ? v.vlan_id : undefined };
    this.configs = new TalosConfigs(this, "talos", {
      ...talosConfigProps(this, v),
      platform,
      endpointHost,
      certificateNames: [v.cluster_endpoint_host, v.vip].filter((name) => name !== undefined),
      scheduleOnControlPlanes: Object.values(nodes).every(({ role }) => role === "control-plane"),
      nodes: mapValues(nodes, (node, name) => ({
        role: node.role,
        patches: [...networkPatches(name, node, lan), ...node.diskPatches],
      })),
    });
  }

  /** Takes machines in maintenance mode to a cluster with its CNI and any pools, and adds the outputs. */
  protected formCluster(machines: Readonly<Record<string, Machine>>): TalosCluster {
    const { configs } = this;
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
      // Until a node has accepted its config, a mistake in its facts is free to correct.
      dependsOn: cluster.install && [cluster.install.resource],
    });
    addConfigsTarget(this, cluster, [facts]);
    const addons = startAddons(this, this.variables, configs, cluster);
    addPodCheck(this, addons, this.nodes);
    const addresses = Object.values(this.nodes).flatMap(({ address, management }) => [
      address,
      management?.address ?? address,
    ]);
    this.burst = addBurst(this, this.variables, { configs, addons, cidrs: sortedUnique(addresses.map(networkOf)) });
    addTalosOutputs(this, configs, cluster);
    return cluster;
  }
}
