import { TerraformLocal, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { filterValues, fromKeys, mapValues } from "../../core/collections";
import type { KubernetesAccess } from "../../core/kubernetes";
import { namesWithRole } from "../../core/nodes";
import { problem } from "../../core/problems";
import { exported, exportedSecret, otherStackProblems } from "../../terraform/across-stacks";
import { addressOf, Moves } from "../../terraform/blocks";
import { hcl } from "../../terraform/expressions";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import {
  DataTalosClientConfiguration,
  TalosClusterKubeconfig,
  TalosMachineBootstrap,
  TalosMachineConfigurationApply,
  type NodeCallArguments,
} from "../../terraform/providers/talos";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { userPatches } from "./assembler";
import { patchedApiServerVersion } from "./component-images";
import { INSTALL_TIMEOUT, TalosInstall } from "./install";
import { IssuerRollout } from "./issuer-rollout";
import { KubernetesApi } from "./kubernetes-api";
import type { TalosConfigs } from "./machine-configs";
import { issuerSuffix } from "./token-issuers";

export interface Machine {
  readonly address: string;
  /** An id that changes when the machine is replaced, so that the new machine is configured from scratch. */
  readonly id: string;
  /**
   * The address at which the machine waits in maintenance mode.
   * @default `address`
   */
  readonly maintenanceAddress?: string;
}

export interface TalosClusterProps extends Dependent {
  readonly configs: TalosConfigs;
  /** The machine of each node in `configs`, keyed by node name. */
  readonly machines: Readonly<Record<string, Machine>>;
  /**
   * Whether the machines wait in maintenance mode, so that each must be sent its config before the bootstrap.
   * @default false: each machine has booted with its config as user data
   */
  readonly pushConfigs?: boolean;
  /**
   * A host that forwards the Talos and Kubernetes APIs to the control planes. Terraform connects only to this host, so
   * the nodes may be private.
   * @default each node is reached at its own address
   */
  readonly loadBalancerHost?: string;
  /**
   * A token for whether to skip the Kubernetes API's check, so that configs can be applied while it is down.
   * @default false
   */
  readonly skipKubernetesApi?: string;
}

/** Apart, a deploy of the configs alone would give the pools a Kubernetes version that the cluster does not run. */
const TOGETHER = "a config must be checked against the running cluster before anything uses it";

/** Turns machines into a cluster: it bootstraps etcd once, fetches the credentials, and applies config changes. */
export class TalosCluster extends Construct {
  /** The delivery of each machine's first config. It exists only with `pushConfigs`. */
  readonly install?: TalosInstall;
  readonly bootstrap: TalosMachineBootstrap;
  /** One resource for each control plane, with the node's name as its only key. Each waits for the previous one. */
  readonly controlPlaneApplies: Readonly<Record<string, TalosMachineConfigurationApply>>;
  /** The workers' configs, keyed by name. They follow the control planes', so depend on this to follow every config. */
  readonly configApplies: TalosMachineConfigurationApply;
  readonly machines: Readonly<Record<string, Machine>>;
  readonly kubeconfig: string;
  readonly talosconfig: string;
  /** The address and credentials for the Helm and Kubernetes providers. */
  readonly access: KubernetesAccess;
  /** A resource that is created once the Kubernetes API responds with the expected version. */
  readonly ready: ITerraformDependable;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: TalosClusterProps,
  ) {
    super(scope, id);
    const { configs, machines, loadBalancerHost } = props;
    const { nodes, clusterName, kubernetesVersion, endpointHost } = configs.props;
    checkProps(this, props, [
      ...otherStackProblems(this, ["configs"], configs, TOGETHER),
      ...Object.keys(nodes).flatMap((name) =>
        problem(["machines"], !machines[name] && `has no entry for ${name}; add one`),
      ),
    ]);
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
        dependsOn: this.install ? [this.install.resource] : props.dependsOn,
        // etcd is bootstrapped only once, even if another control plane later becomes the first in the list.
        lifecycle: { ignoreChanges: "all" },
      },
    );
    const kubeconfig = new TalosClusterKubeconfig(this, "kubeconfig", this.call(first), {
      dependsOn: [this.bootstrap],
    });
    const client = hcl`${kubeconfig}.kubernetes_client_configuration`;
    this.kubeconfig = exportedSecret(this, "kubeconfig", hcl`${kubeconfig}.kubeconfig_raw`);
    // Terraform connects to the load balancer directly, as the user's DNS name cannot point at it before it exists.
    const host =
      loadBalancerHost && loadBalancerHost !== endpointHost
        ? hcl`replace(${client}.host, ${endpointHost}, ${loadBalancerHost})`
        : hcl`${client}.host`;
    this.access = {
      host: exported(this, "host", host),
      caCertificate: exported(this, "ca", hcl`base64decode(${client}.ca_certificate)`),
      clientCertificate: exported(this, "certificate", hcl`base64decode(${client}.client_certificate)`),
      clientKey: exportedSecret(this, "key", hcl`base64decode(${client}.client_key)`),
    };
    this.ready = new KubernetesApi(this, "api", {
      access: this.access,
      kubernetesVersion,
      controlPlane: first,
      bootstrap: this.bootstrap,
      patchedVersion: patchedApiServerVersion([
        ...userPatches(configs.props, "control-plane"),
        ...Object.values(configs.props.nodes).flatMap(({ role, overrides = [] }) =>
          role === "worker" ? [] : overrides,
        ),
      ]),
      skip: props.skipKubernetesApi,
    }).ready;
    [this.controlPlaneApplies, this.configApplies] = this.applyConfigs(nodeConfigs);

    const addresses = new TerraformLocal(this, "addresses", {
      endpoints: loadBalancerHost ? [loadBalancerHost] : controlPlanes,
    });
    // The talosconfig has no default nodes, so a command without --nodes fails instead of reaching every control plane.
    const talosconfig = new DataTalosClientConfiguration(this, "talosconfig", {
      cluster_name: clusterName,
      client_configuration: configs.secrets.clientConfiguration,
      endpoints: hcl`${addresses}.endpoints`,
    });
    this.talosconfig = exportedSecret(this, "talosconfig", hcl`${talosconfig}.talos_config`);
  }

  private call(node: string): NodeCallArguments {
    const { configs, loadBalancerHost } = this.props;
    return { client_configuration: configs.secrets.clientConfiguration, node, endpoint: loadBalancerHost ?? node };
  }

  /** Returns the resource that the first control plane's config waits for. */
  private rollOutIssuer(addresses: Readonly<Record<string, string>>): ITerraformDependable {
    const { configs } = this.props;
    const { nodes, tokenIssuers: issuers } = configs.props;
    if (!issuers?.mayOverlap) return this.ready;
    const controlPlanes = filterValues(addresses, (_, name) => nodes[name]?.role === "control-plane");
    const call = (node: string): NodeCallArguments => this.call(node);
    return new IssuerRollout(this, "issuer_rollout", { configs, issuers, controlPlanes, call, after: this.ready }).done;
  }

  /** Applies the configs. Terraform changes a block's instances in parallel, so each control plane gets a block. */
  private applyConfigs(nodeConfigs: string): [TalosCluster["controlPlaneApplies"], TalosMachineConfigurationApply] {
    const { install } = this;
    const { machines, configs } = this.props;
    const addresses = mapValues(machines, (machine) => machine.address);
    const { nodes, tokenIssuers } = configs.props;
    // A new issuer's URL is unknown while planning. Provider 0.11 then plans an update with the old config, and fails
    // on its own plan. A replacement only sends the config again.
    const suffix = tokenIssuers ? issuerSuffix(tokenIssuers.all) : "";
    const generations = forEach(
      new TerraformData(
        this,
        "machine",
        { triggers_replace: EACH_VALUE, input: install && hcl`${addresses}[each.key]` },
        { dependsOn: install && [install.resource] },
      ),
      mapValues(machines, ({ id }, name) => (nodes[name]?.role === "control-plane" ? id + suffix : id)),
    );
    // `output` is unknown until the machine has its first config, so the provider plans no dry run in maintenance mode.
    const node = install ? hcl`${generations}[each.key].output` : EACH_VALUE;
    let previous = this.rollOutIssuer(addresses);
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
