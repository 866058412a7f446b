import type { Construct } from "constructs";
import { OnPremisesStack } from "../../features/on-premises/build";
import { BootFiles } from "../../modules/metal/boot-files";
import { Servers } from "../../modules/metal/servers";
import type { TalosCluster } from "../../modules/talos/cluster";
import { withCurrentSpec, type ResolvedEnvironment } from "../../spec/environment";
import { metalClaims } from "./checks";
import { metalNodes } from "./machines";
import { resolveMetal, type MetalSpec } from "./resolve";
import type { MetalVariables } from "./variables";

/** The stack of a Talos cluster on bare-metal servers, including the files that boot them. */
export class MetalStack extends OnPremisesStack {
  readonly servers: Servers;
  readonly cluster: TalosCluster;

  constructor(scope: Construct, given: ResolvedEnvironment<string, MetalVariables, MetalSpec>) {
    const environment = withCurrentSpec(given, resolveMetal);
    const { inventory, identity, talos, protection } = environment.spec;
    super(scope, environment, "metal", metalNodes(environment.spec), metalClaims(environment.spec));
    this.servers = new Servers(this, "servers", { ...inventory, protection });
    new BootFiles(this, "boot", {
      ...inventory,
      clusterName: identity.clusterName,
      talosVersion: talos.talosVersion,
      extensions: talos.extensions,
      kernelArgs: talos.kernelArgs,
      notes: this.notes,
    });
    this.cluster = this.formCluster(this.servers.machines);
  }
}
