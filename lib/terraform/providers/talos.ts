import type { Construct } from "constructs";
import { talosProviderVersion } from "../../core/versions";
import { BoundDataSource, BoundResource, requireProvider, type Meta } from "./block";

/** Nested values are object attributes in this provider, never blocks. Secrets and credentials pass as whole references. */

export function requireTalosProvider(scope: Construct, talosVersion: string): void {
  requireProvider(scope, "siderolabs/talos", talosProviderVersion(talosVersion));
}

export interface MachineSecretsArguments {
  readonly talos_version: string;
}

export class TalosMachineSecrets extends BoundResource<MachineSecretsArguments> {
  constructor(scope: Construct, id: string, args: MachineSecretsArguments, meta?: Meta) {
    super(scope, id, "talos_machine_secrets", args, meta);
  }
}

export interface MachineConfigurationArguments {
  readonly cluster_name: string;
  readonly cluster_endpoint: string;
  readonly machine_type: string;
  readonly machine_secrets: string;
  readonly talos_version: string;
  readonly kubernetes_version: string;
  readonly config_patches: string | readonly string[];
}

export class DataTalosMachineConfiguration extends BoundDataSource<MachineConfigurationArguments> {
  constructor(scope: Construct, id: string, args: MachineConfigurationArguments, meta?: Meta) {
    super(scope, id, "talos_machine_configuration", args, meta);
  }
}

export interface ClientConfigurationArguments {
  readonly cluster_name: string;
  readonly client_configuration: string;
  readonly endpoints: string;
  readonly nodes?: string;
}

export class DataTalosClientConfiguration extends BoundDataSource<ClientConfigurationArguments> {
  constructor(scope: Construct, id: string, args: ClientConfigurationArguments, meta?: Meta) {
    super(scope, id, "talos_client_configuration", args, meta);
  }
}

/** A call to one node. `endpoint` is dialled, and passes the call on to `node`. */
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

export class TalosMachineConfigurationApply extends BoundResource<ConfigurationApplyArguments> {
  constructor(scope: Construct, id: string, args: ConfigurationApplyArguments, meta?: Meta) {
    super(scope, id, "talos_machine_configuration_apply", args, meta);
  }
}

export class TalosMachineBootstrap extends BoundResource<NodeCallArguments> {
  constructor(scope: Construct, id: string, args: NodeCallArguments, meta?: Meta) {
    super(scope, id, "talos_machine_bootstrap", args, meta);
  }
}

export class TalosClusterKubeconfig extends BoundResource<NodeCallArguments> {
  constructor(scope: Construct, id: string, args: NodeCallArguments, meta?: Meta) {
    super(scope, id, "talos_cluster_kubeconfig", args, meta);
  }
}

export interface SchematicArguments {
  readonly schematic: string;
}

export class TalosImageFactorySchematic extends BoundResource<SchematicArguments> {
  constructor(scope: Construct, id: string, args: SchematicArguments, meta?: Meta) {
    super(scope, id, "talos_image_factory_schematic", args, meta);
  }
}
