import { TerraformVariable } from "cdktf";
import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { declaredSiteOf, sizedNodesOf, type ProxmoxVariables } from "../config/platforms/proxmox/variables";
import { mapValues } from "../core/collections";
import { vmMacAddress } from "../core/proxmox/vms";
import { ProxmoxVms } from "../modules/proxmox/vms";
import type { TalosCluster } from "../modules/talos/cluster";
import { dataVolumePatch, diskOfSize } from "../modules/talos/patches";
import { hcl } from "../terraform/expressions";
import { ProxmoxProvider } from "../terraform/providers/proxmox";
import { TalosImageFactorySchematic } from "../terraform/providers/talos";
import { OnPremisesStack } from "./on-premises";

/** Talos VMs on Proxmox VE, from the image to the CNI. */
export class ProxmoxStack extends OnPremisesStack {
  readonly vms: ProxmoxVms;
  readonly cluster: TalosCluster;

  constructor(scope: Construct, environment: Environment<"proxmox">) {
    const v = environment.variables;
    const nodes = sizedNodesOf(v);
    const talosNodes = mapValues(nodes, ({ role, address, dataVolumeSizeGiB }) => ({
      role,
      address,
      macAddresses: [vmMacAddress(address)],
      diskPatches: dataVolumeSizeGiB > 0 ? [dataVolumePatch(diskOfSize(dataVolumeSizeGiB))] : [],
    }));
    super(scope, environment, "nocloud", talosNodes);
    this.addProvider(v);
    this.vms = new ProxmoxVms(this, "vms", {
      ...declaredSiteOf(v),
      nodes,
      clusterName: v.cluster_name,
      talosVersion: v.talos_version,
      extensions: v.talos_extensions,
      notes: this.notes,
      strict: this.hasDefaults(2),
      dependsOn: this.configs.node.children.filter((child) => child instanceof TalosImageFactorySchematic),
    });
    this.cluster = this.formCluster(this.vms.machines);
  }

  private addProvider(v: ProxmoxVariables): void {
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
      endpoint: v.proxmox_endpoint,
      api_token: hcl`${token.value}`,
      insecure: v.proxmox_insecure,
      // The VMs that own data disks name no id. The next free one might be a node's that is not made yet.
      random_vm_ids: true,
      random_vm_id_start: 900_000,
      random_vm_id_end: 999_999,
    });
  }
}
