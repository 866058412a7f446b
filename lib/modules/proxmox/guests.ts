import { TerraformLocal, type LocalExecProvisioner } from "cdktf";
import { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import { DataProxmoxContainers, DataProxmoxVms } from "../../terraform/providers/proxmox";

/** The VMs, templates and containers that the API token can see on any host at plan time. They share one id range. */
export class Guests extends Construct {
  private readonly byId: TerraformLocal;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    const vms = new DataProxmoxVms(this, "vms");
    const containers = new DataProxmoxContainers(this, "containers");
    const list = (guests: string, kind: string): string =>
      hcl`[for guest in ${guests} : merge(guest, {kind = ${kind}})]`;
    const all = hcl`concat(${list(hcl`${vms}.vms`, hcl`guest.template ? "template" : "VM"`)}, ${list(hcl`${containers}.containers`, "container")})`;
    // A guest that migrates while the hosts are read can be listed twice.
    this.byId = new TerraformLocal(this, "by_id", hcl`{for guest in ${all} : guest.vm_id => guest...}`);
  }

  isFree(vmId: string): string {
    return hcl`!can(${this.at(vmId)})`;
  }

  /** Returns an expression for whether the id is free or belongs to a VM of this name. */
  isFreeOrNamed(vmId: string, name: string): string {
    return hcl`try(${this.at(vmId)}.kind == "VM" && ${this.at(vmId)}.name == ${name}, true)`;
  }

  hasTag(vmId: string, tag: string): string {
    return hcl`try(contains(${this.at(vmId)}.tags, ${tag}), false)`;
  }

  /** Returns an expression for whether a VM with this name and tag is running. */
  runs(name: string, tag: string): string {
    return hcl`anytrue([for found in values(${this.byId}) : found[0].name == ${name} && found[0].status == "running" && contains(found[0].tags, ${tag})])`;
  }

  /** Returns an expression that describes the guest with this id, as in `the VM "payroll" on pve`. */
  describe(vmId: string): string {
    const guest = this.at(vmId);
    return hcl`try(format(${"the %s %q on %s"}, ${guest}.kind, ${guest}.name, ${guest}.node_name), "")`;
  }

  private at(vmId: string): string {
    return hcl`${this.byId}[${vmId}][0]`;
  }
}

/**
 * Stops Terraform from deleting a VM that no longer has the name it was given. The provider knows a VM by its id alone,
 * and so mistakes the next holder of an id for a VM that was deleted by hand. This is a provisioner because Terraform
 * evaluates no condition for an instance that has left the configuration. The command works in both sh and cmd.
 */
export function deleteOnlyIfNamed(name: string): LocalExecProvisioner {
  const refusal =
    `echo VM ${hcl`self.id`} is not named ${name}, so it was not deleted. If it is not part of this cluster, ` +
    "take this resource out of the state with terraform state rm. Otherwise give it that name again. && exit 1";
  return { type: "local-exec", when: "destroy", command: hcl`self.name == ${name} ? "exit 0" : ${refusal}` };
}
