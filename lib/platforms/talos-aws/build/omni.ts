import { TerraformVariable } from "cdktf";
import type { Construct } from "constructs";
import { mapValues } from "../../../core/collections";
import { namesWithRole, type NodeRole } from "../../../core/nodes";
import { installAddons } from "../../../features/addons/build";
import { addAddressOutputs, addSecretPatches, startAddons } from "../../../features/talos/build";
import { installWorkloads } from "../../../features/workloads/build";
import type { AddonSequence } from "../../../modules/addons/sequence";
import type { Asg } from "../../../modules/aws/asg";
import type { Compute } from "../../../modules/aws/compute";
import type { Ebs } from "../../../modules/aws/ebs";
import { OmniClasses, type OmniClassesProps } from "../../../modules/omni/classes";
import { OmniCluster, type OmniClusterProps } from "../../../modules/omni/cluster";
import type { MachineSet } from "../../../modules/omni/template";
import { TerminatedMachines } from "../../../modules/omni/terminated";
import { assemblePatches, patchesOnly, type MachineSettings } from "../../../modules/talos/assembler";
import { anyDiskOfSize } from "../../../modules/talos/patches";
import { hcl } from "../../../terraform/expressions";
import { FIXED_WORKERS } from "../checks";
import { talosAwsMachines } from "../machines";
import type { TalosAwsSpec } from "../resolve";
import { installControllers } from "./addons";
import { TalosAwsBase, type TalosAwsEnvironment } from "./base";

/** Selects machines by the tags of `Compute` and `Asg`, which Omni copies to labels when a machine first joins. */
function machineClasses(spec: TalosAwsSpec): Pick<OmniClassesProps, "controlPlanes" | "workers"> {
  const { identity, fixedWorkerCount, groups } = spec;
  const KubernetesCluster = identity.clusterName;
  return {
    controlPlanes: { KubernetesCluster, NodeType: "control-plane" },
    workers: {
      ...(fixedWorkerCount > 0 && { [FIXED_WORKERS]: { KubernetesCluster, NodeType: "worker", Pool: null } }),
      ...mapValues(groups, (_, Pool) => ({ KubernetesCluster, NodeType: "worker", Pool })),
    },
  };
}

function machineSets(spec: TalosAwsSpec): Pick<OmniClusterProps, "controlPlane" | "workers"> {
  const machines = talosAwsMachines(spec);
  const set = (settings: MachineSettings): MachineSet => {
    const { role, mesh, machine, user, last } = assemblePatches(machines.cluster, settings);
    return {
      patches: [patchesOnly(role, mesh), patchesOnly(machine), user, last],
      extensions: settings.pool?.extensions ?? spec.talos.extensions,
    };
  };
  const fixed = (role: NodeRole): MachineSet => {
    const sizes = Object.values(spec.nodes).flatMap((node) => (node.role === role ? node.dataVolumeSizeGiB : []));
    const [first = ""] = namesWithRole(spec.nodes, role);
    return set({ ...machines.nodes[first], role, dataDisk: anyDiskOfSize(sizes) });
  };
  const names = namesWithRole(spec.nodes, "control-plane").map((name) => `${spec.identity.clusterName}-${name}`);
  return {
    controlPlane: { ...fixed("control-plane"), names },
    workers: {
      ...(spec.fixedWorkerCount > 0 && { [FIXED_WORKERS]: fixed("worker") }),
      ...mapValues(machines.pools, set),
    },
  };
}

/** The stack for Talos on EC2 managed by Omni, which forms the cluster, holds its secrets and serves its APIs. */
export class OmniAwsStack extends TalosAwsBase {
  readonly classes: OmniClasses;
  readonly compute: Compute;
  readonly ebs: Ebs;
  readonly asg: Asg;
  readonly cluster: OmniCluster;
  /** The sequence of add-ons. An add-on that is added to it is installed after the built-in ones. */
  readonly addons: AddonSequence;

  constructor(scope: Construct, environment: TalosAwsEnvironment) {
    super(scope, environment, "omni");
    const { spec } = this;
    const { identity, talos } = spec;
    const classes = (this.classes = new OmniClasses(this, "omni_class", {
      endpoint: spec.omniEndpoint ?? "",
      clusterName: identity.clusterName,
      owner: `${identity.environment}.${spec.aws.region}`,
      ...machineClasses(spec),
    }));

    const joinConfig = this.joinConfig();
    const dependsOn = [classes.resource];
    const machineConfigs = mapValues(spec.nodes, () => joinConfig);
    ({ compute: this.compute, ebs: this.ebs } = this.addFixedNodes({ machineConfigs, dependsOn }));
    this.asg = this.addGroups(() => joinConfig, dependsOn);
    const pools = Object.values(this.asg.pools);

    const terminated = new TerminatedMachines(this, "omni_terminated", {
      ...classes.props,
      workers: { KubernetesCluster: identity.clusterName, NodeType: "worker" },
    });
    this.cluster = new OmniCluster(this, "omni_cluster", {
      classes,
      talosVersion: talos.talosVersion,
      kubernetesVersion: spec.kubernetesVersion,
      ...machineSets(spec),
      secretPatches: addSecretPatches(this, talos),
      terminatedMachines: terminated.ids,
      protection: spec.protection,
      dependsOn: [this.compute.instances, this.ebs.attachments, ...pools.map((pool) => pool.group)],
    });

    const { host, token, ready } = this.cluster.api;
    this.addons = startAddons(this, spec, { host, token }, ready);
    const { host: addonHost } = installControllers(this, spec, this.addons, host);
    installAddons(spec, addonHost, "workloads");
    installWorkloads(this, spec, { ...addonHost, pools: addonHost.aws?.groups });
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
