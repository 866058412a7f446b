import { TerraformVariable } from "cdktf";
import type { Construct } from "constructs";
import { OnPremisesStack } from "../../features/on-premises/build";
import { ProxmoxVms } from "../../modules/proxmox/vms";
import type { TalosCluster } from "../../modules/talos/cluster";
import { withCurrentSpec, type ResolvedEnvironment } from "../../spec/environment";
import { hcl } from "../../terraform/expressions";
import { ProxmoxProvider } from "../../terraform/providers/proxmox";
import { proxmoxClaims } from "./checks";
import { proxmoxNodes } from "./machines";
import { resolveProxmox, type ProxmoxSpec } from "./resolve";
import type { ProxmoxVariables } from "./variables";

/** The stack of a Talos cluster on Proxmox VE, including its image, VMs and CNI. */
export class ProxmoxStack extends OnPremisesStack {
  readonly vms: ProxmoxVms;
  readonly cluster: TalosCluster;

  constructor(scope: Construct, given: ResolvedEnvironment<string, ProxmoxVariables, ProxmoxSpec>) {
    const environment = withCurrentSpec(given, resolveProxmox);
    const { proxmox, identity, talos } = environment.spec;
    super(scope, environment, "nocloud", proxmoxNodes(environment.spec), proxmoxClaims(environment.spec));
    this.addProvider(proxmox);
    this.vms = new ProxmoxVms(this, "vms", {
      ...proxmox,
      clusterName: identity.clusterName,
      talosVersion: talos.talosVersion,
      extensions: talos.extensions,
      kernelArgs: talos.kernelArgs,
      notes: this.notes,
      strict: this.hasDefaults(2),
      dependsOn: [...this.configs.schematics],
    });
    this.cluster = this.formCluster(this.vms.machines);
  }

  private addProvider({ endpoint, insecure }: ProxmoxSpec["proxmox"]): void {
    const token = new TerraformVariable(this, "proxmox_api_token", {
      description: "A Proxmox API token, as user@realm!name=secret. Set it in TF_VAR_proxmox_api_token.",
      type: "string",
      sensitive: true,
    });
    token.addValidation({
      condition: hcl`can(regex(${"^\\S+@\\S+!\\S+=[a-zA-Z0-9-]+$"}, ${token.value}))`,
      errorMessage: "Write the token as user@realm!name=secret, in single quotes so that the shell keeps the ! sign.",
    });
    new ProxmoxProvider(this, "proxmox", {
      endpoint,
      api_token: hcl`${token.value}`,
      insecure,
      // The VMs that own data disks get random ids, because the next free id may belong to a node not yet created.
      random_vm_ids: true,
      random_vm_id_start: 900_000,
      random_vm_id_end: 999_999,
    });
  }
}
