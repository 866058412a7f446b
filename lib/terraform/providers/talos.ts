import type { Construct } from "constructs";
import { talosProviderVersion } from "../../core/versions";
import { dataSource, requireProvider, resource } from "./block";

/** Adds the talos provider. Its nested values are attributes, not blocks, and secrets pass as whole references. */

export function requireTalosProvider(scope: Construct, talosVersion: string): void {
  requireProvider(scope, "siderolabs/talos", talosProviderVersion(talosVersion));
}

export interface MachineSecretsArguments {
  readonly talos_version: string;
}

export class TalosMachineSecrets extends resource<MachineSecretsArguments>("talos_machine_secrets") {}

export interface MachineConfigurationArguments {
  readonly cluster_name: string;
  readonly cluster_endpoint: string;
  readonly machine_type: string;
  readonly machine_secrets: string;
  readonly talos_version: string;
  readonly kubernetes_version: string;
  readonly config_patches: string | readonly string[];
}

export class DataTalosMachineConfiguration extends dataSource<MachineConfigurationArguments>(
  "talos_machine_configuration",
) {}

export interface ClientConfigurationArguments {
  readonly cluster_name: string;
  readonly client_configuration: string;
  readonly endpoints: string;
  readonly nodes?: string;
}

export class DataTalosClientConfiguration extends dataSource<ClientConfigurationArguments>(
  "talos_client_configuration",
) {}

/** A call to one node. The provider connects to `endpoint`, which passes the call on to `node`. */
export interface NodeCallArguments {
  readonly client_configuration: string;
  readonly node: string;
  readonly endpoint: string;
  readonly timeouts?: { readonly create?: string; readonly update?: string };
}

export interface ConfigurationApplyArguments extends NodeCallArguments {
  readonly machine_configuration_input: string;
  readonly apply_mode: "auto" | "reboot" | "no_reboot" | "staged" | "staged_if_needing_reboot";
}

export class TalosMachineConfigurationApply extends resource<ConfigurationApplyArguments>(
  "talos_machine_configuration_apply",
) {}

export class TalosMachineBootstrap extends resource<NodeCallArguments>("talos_machine_bootstrap") {}

export class TalosClusterKubeconfig extends resource<NodeCallArguments>("talos_cluster_kubeconfig") {}

export interface SchematicArguments {
  readonly schematic: string;
}

export class TalosImageFactorySchematic extends resource<SchematicArguments>("talos_image_factory_schematic") {}
