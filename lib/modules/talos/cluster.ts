import { TerraformLocal, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { fromKeys, mapValues } from "../../core/collections";
import type { KubernetesAccess } from "../../core/kubernetes";
import { namesWithRole } from "../../core/nodes";
import { problem } from "../../core/problems";
import { patchedApiServerVersion } from "../../core/talos/component-images";
import { hcl } from "../../terraform/expressions";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { addressOf, Moves } from "../../terraform/moves";
import { checkProps } from "../../terraform/props";
import {
  DataTalosClientConfiguration,
  TalosClusterKubeconfig,
  TalosMachineBootstrap,
  TalosMachineConfigurationApply,
  type NodeCallArguments,
} from "../../terraform/providers/talos";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { INSTALL_TIMEOUT, TalosInstall } from "./install";
import { KubernetesApi } from "./kubernetes-api";
import type { TalosConfigs } from "./machine-configs";

export interface Machine {
  readonly address: string;
  /** Changes when the machine is replaced, so that the new one is configured afresh. */
  readonly id: string;
  /**
   * Where the machine waits in maintenance mode.
   * @default `address`
   */
  readonly maintenanceAddress?: string;
}

export interface TalosClusterProps extends Dependent {
  readonly configs: TalosConfigs;
  /** One for each of the configs' nodes, by name. */
  readonly machines: Readonly<Record<string, Machine>>;
  /**
   * The machines wait in maintenance mode, and each is sent its config before the bootstrap.
   * @default false: each has booted with its config as user data
   */
  readonly pushConfigs?: boolean;
  /**
   * A host that forwards both APIs to the control planes. Terraform dials only this, so the nodes may be private.
   * @default each node is dialled at its own address
   */
  readonly loadBalancerHost?: string;
  /**
   * A token for whether to skip the Kubernetes API's check, so that configs can be applied while it is down.
   * @default false
   */
  readonly skipKubernetesApi?: string;
}

/** Turns machines into a cluster: one bootstrap, the credentials, and later config changes. */
export class TalosCluster extends Construct {
  /** Present with `pushConfigs`. */
  readonly install?: TalosInstall;
  readonly bootstrap: TalosMachineBootstrap;
  /** By name, a block for each control plane, whose one key is that name. Each waits for the one before it. */
  readonly controlPlaneApplies: Readonly<Record<string, TalosMachineConfigurationApply>>;
  /** One block, keyed by worker name. It waits for the control planes, so depend on it to come after every config. */
  readonly configApplies: TalosMachineConfigurationApply;
  readonly machines: Readonly<Record<string, Machine>>;
  readonly kubeconfig: string;
  readonly talosconfig: string;
  /** For the Helm and Kubernetes providers. */
  readonly access: KubernetesAccess;
  /** Exists once the Kubernetes API answers with the expected version. */
  readonly ready: ITerraformDependable;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: TalosClusterProps,
  ) {
    super(scope, id);
    const { configs, machines, loadBalancerHost } = props;
    const {
      nodes,
      clusterName,
      kubernetesVersion,
      endpointHost,
      patches = [],
      controlPlanePatches = [],
    } = configs.props;
    checkProps(
      this,
      props,
      Object.keys(nodes).flatMap((name) =>
        problem(["machines"], !machines[name] && `has no entry for ${name}; add one`),
      ),
    );
    const controlPlanes = namesWithRole(nodes, "control-plane").flatMap((name) => machines[name]?.address ?? []);
    const [first = ""] = controlPlanes;
    this.machines = machines;

    const nodeConfigs = hcl`${new TerraformLocal(this, "configs", configs.nodeConfigs)}`;
    if (props.pushConfigs) {
      const waiting = mapValues(machines, ({ id, address, maintenanceAddress = address }) => ({
        id,
        address: maintenanceAddress,
      }));
      const install = { configs, nodeConfigs, machines: waiting, dependsOn: props.dependsOn };
      this.install = new TalosInstall(this, "install", install);
    }

    const timeouts = this.install && { create: INSTALL_TIMEOUT };
    this.bootstrap = new TalosMachineBootstrap(
      this,
      "bootstrap",
      { ...this.call(first), timeouts },
      {
        dependsOn: this.install ? [this.install.resource] : props.dependsOn && [...props.dependsOn],
        // etcd is bootstrapped once, whichever control plane comes first later.
        lifecycle: { ignoreChanges: "all" },
      },
    );
    const kubeconfig = new TalosClusterKubeconfig(this, "kubeconfig", this.call(first), {
      dependsOn: [this.bootstrap],
    });
    const client = hcl`${kubeconfig}.kubernetes_client_configuration`;
    this.kubeconfig = hcl`${kubeconfig}.kubeconfig_raw`;
    this.access = {
      // A name of the user's own cannot point at the load balancer until that exists.
      host:
        loadBalancerHost && loadBalancerHost !== endpointHost
          ? hcl`replace(${client}.host, ${endpointHost}, ${loadBalancerHost})`
          : hcl`${client}.host`,
      caCertificate: hcl`base64decode(${client}.ca_certificate)`,
      clientCertificate: hcl`base64decode(${client}.client_certificate)`,
      clientKey: hcl`base64decode(${client}.client_key)`,
    };
    this.ready = new KubernetesApi(this, "api", {
      access: this.access,
      kubernetesVersion,
      controlPlane: first,
      bootstrap: this.bootstrap,
      patchedVersion: patchedApiServerVersion([...patches, ...controlPlanePatches]),
      skip: props.skipKubernetesApi,
    }).ready;
    [this.controlPlaneApplies, this.configApplies] = this.applyConfigs(nodeConfigs);

    const addresses = new TerraformLocal(this, "addresses", {
      endpoints: loadBalancerHost ? [loadBalancerHost] : controlPlanes,
    });
    // It has no default nodes, so a command that lacks --nodes fails instead of reaching every control plane.
    const talosconfig = new DataTalosClientConfiguration(this, "talosconfig", {
      cluster_name: clusterName,
      client_configuration: configs.secrets.clientConfiguration,
      endpoints: hcl`${addresses}.endpoints`,
    });
    this.talosconfig = hcl`${talosconfig}.talos_config`;
  }

  private call(node: string): NodeCallArguments {
    const { configs, loadBalancerHost } = this.props;
    return { client_configuration: configs.secrets.clientConfiguration, node, endpoint: loadBalancerHost ?? node };
  }

  /** Terraform works on a block's instances at once, so each control plane has a block of its own. */
  private applyConfigs(nodeConfigs: string): [TalosCluster["controlPlaneApplies"], TalosMachineConfigurationApply] {
    const { install } = this;
    const { machines, configs } = this.props;
    const addresses = mapValues(machines, (machine) => machine.address);
    const generations = forEach(
      new TerraformData(
        this,
        "machine",
        { triggers_replace: EACH_VALUE, input: install && hcl`${addresses}[each.key]` },
        { dependsOn: install && [install.resource] },
      ),
      mapValues(machines, (machine) => machine.id),
    );
    // `output` is unknown until the machine has its first config, so the provider plans no dry run in maintenance mode.
    const node = install ? hcl`${generations}[each.key].output` : EACH_VALUE;
    let previous = this.ready;
    const next = (id: string, names: readonly string[]): TalosMachineConfigurationApply => {
      const apply = new TalosMachineConfigurationApply(
        this,
        id,
        {
          ...this.call(node),
          machine_configuration_input: hcl`${nodeConfigs}[each.key]`,
          apply_mode: "staged_if_needing_reboot",
          // When its dry run cannot reach a node, the provider falls back to a mode that may reboot, and keeps trying.
          // Giving up soon makes an unreachable node an error, instead of a node that reboots as it comes back.
          timeouts: { create: install && INSTALL_TIMEOUT, update: "20s" },
        },
        { dependsOn: [previous] },
      );
      apply.addOverride("lifecycle.replace_triggered_by", [`${addressOf(generations)}[each.key]`]);
      previous = apply;
      return forEach(
        apply,
        fromKeys(names, (name) => addresses[name]),
      );
    };
    const { nodes } = configs.props;
    const controlPlanes = fromKeys(namesWithRole(nodes, "control-plane"), (name) => next(`config_${name}`, [name]));
    const workers = next("config", namesWithRole(nodes, "worker"));
    // An older state has the control planes in the workers' block.
    const moves = Object.entries(controlPlanes).map(([key, block]) => ({
      key,
      from: addressOf(workers),
      to: addressOf(block),
    }));
    new Moves(this, "moves", moves);
    return [controlPlanes, workers];
  }
}
