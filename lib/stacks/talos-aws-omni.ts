import { TerraformVariable } from "cdktf";
import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { FIXED_WORKERS } from "../config/platforms/talos-aws/management-checks";
import {
  fixedNodesOf,
  hasFixedWorkers,
  poolsOf,
  type TalosAwsVariables,
} from "../config/platforms/talos-aws/variables";
import { protectionOf } from "../config/variables/common";
import { mapValues } from "../core/collections";
import { namesWithRole, type NodeRole } from "../core/nodes";
import type { MachineSet } from "../core/omni/template";
import type { ConfigPatch } from "../core/talos/patches";
import type { AddonSequence } from "../modules/addons/sequence";
import type { Asg } from "../modules/aws/asg";
import type { Compute } from "../modules/aws/compute";
import type { Ebs } from "../modules/aws/ebs";
import { OmniClasses, type OmniClassesProps } from "../modules/omni/classes";
import { OmniCluster, type OmniClusterProps } from "../modules/omni/cluster";
import { TerminatedMachines } from "../modules/omni/terminated";
import { poolPatches } from "../modules/talos/patches";
import { hcl } from "../terraform/expressions";
import { addPoolAddons } from "./pool-addons";
import { hasCiliumRequests, installAwsControllers } from "./talos-aws-addons";
import { TalosAwsBase } from "./talos-aws-base";
import { clusterPatches, dataVolumePatches, userPatches } from "./talos-aws-patches";
import { addAddressOutputs, secretPatchesOf, startAddonsAt } from "./talos-parts";

/** Omni copies an instance's tags to its machine's labels when it first joins. These are `Compute`'s and `Asg`'s. */
function classesOf(v: TalosAwsVariables): Pick<OmniClassesProps, "controlPlanes" | "workers"> {
  const KubernetesCluster = v.cluster_name;
  return {
    controlPlanes: { KubernetesCluster, NodeType: "control-plane" },
    workers: {
      ...(hasFixedWorkers(v) && { [FIXED_WORKERS]: { KubernetesCluster, NodeType: "worker", Pool: null } }),
      ...mapValues(poolsOf(v), (_, Pool) => ({ KubernetesCluster, NodeType: "worker", Pool })),
    },
  };
}

function machineSetsOf(v: TalosAwsVariables): Pick<OmniClusterProps, "controlPlane" | "workers"> {
  const nodes = fixedNodesOf(v);
  const set = (role: NodeRole, own: ConfigPatch[], extensions: readonly string[] = v.talos_extensions): MachineSet => ({
    patches: [clusterPatches(v, role), own, userPatches(v, role)],
    extensions,
  });
  const fixed = (role: NodeRole): MachineSet =>
    set(role, dataVolumePatches(Object.values(nodes).filter((node) => node.role === role)));
  const names = namesWithRole(nodes, "control-plane").map((name) => `${v.cluster_name}-${name}`);
  return {
    controlPlane: { ...fixed("control-plane"), names },
    workers: {
      ...(hasFixedWorkers(v) && { [FIXED_WORKERS]: fixed("worker") }),
      ...mapValues(poolsOf(v), (pool, name) => set("worker", poolPatches(name, pool), pool.extensions)),
    },
  };
}

/** Talos on EC2, formed into a cluster by Omni, which also holds its secrets and serves its APIs. */
export class OmniAwsStack extends TalosAwsBase {
  readonly classes: OmniClasses;
  readonly compute: Compute;
  readonly ebs: Ebs;
  readonly asg: Asg;
  readonly cluster: OmniCluster;
  /** What a further add-on joins, so that it is installed after these. */
  readonly addons: AddonSequence;

  constructor(scope: Construct, environment: Environment<"aws">) {
    super(scope, environment);
    const v = environment.variables;
    const classes = (this.classes = new OmniClasses(this, "omni_class", {
      endpoint: v.omni_endpoint ?? "",
      clusterName: v.cluster_name,
      owner: `${v.environment}.${v.region}`,
      ...classesOf(v),
    }));

    const joinConfig = this.joinConfig();
    const dependsOn = [classes.resource];
    const machineConfigs = mapValues(fixedNodesOf(v), () => joinConfig);
    ({ compute: this.compute, ebs: this.ebs } = this.addFixedNodes({ machineConfigs, dependsOn }));
    this.asg = this.addGroups(() => joinConfig, dependsOn);
    const pools = Object.values(this.asg.pools);
    for (const { metadataOptions } of [this.compute.instances, ...pools.map((pool) => pool.launchTemplate)]) {
      metadataOptions.instanceMetadataTags = "enabled";
    }

    const terminated = new TerminatedMachines(this, "omni_terminated", {
      ...classes.props,
      workers: { KubernetesCluster: v.cluster_name, NodeType: "worker" },
    });
    this.cluster = new OmniCluster(this, "omni_cluster", {
      classes,
      talosVersion: v.talos_version,
      kubernetesVersion: v.kubernetes_version,
      ...machineSetsOf(v),
      secretPatches: secretPatchesOf(this, v),
      terminatedMachines: terminated.ids,
      protection: protectionOf(v),
      dependsOn: [this.compute.instances, this.ebs.attachments, ...pools.map((pool) => pool.group)],
    });

    const { host, token, ready } = this.cluster.api;
    this.addons = startAddonsAt(this, v, { host, token }, ready, this.compute.nodes, hasCiliumRequests(v));
    installAwsControllers(this, v, this.addons, host);
    addPoolAddons(this, v, this.addons, "talos");
    addAddressOutputs(this, host, this.compute.nodes, (name) => this.compute.nodes[name]?.privateIp);
  }

  private joinConfig(): string {
    const variable = new TerraformVariable(this, "omni_join_config", {
      description: "What `omnictl jointoken machine-config` prints.",
      type: "string",
      sensitive: true,
    });
    variable.addValidation({
      condition: hcl`can(regex(${"(?m)^kind: *SideroLinkConfig\\s*$"}, ${variable.value}))`,
      errorMessage: "This must be the whole output of: omnictl jointoken machine-config",
    });
    return hcl`${variable.value}`;
  }
}
