import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, EACH_VALUE, forEach, type Condition } from "../../terraform/meta-arguments";
import { DataProxmoxVms } from "../../terraform/providers/proxmox";
import { TerraformData } from "../../terraform/providers/terraform-data";
import type { Guests } from "./guests";

export interface IdClaimsProps {
  /** Each node's VM id, by node name. */
  readonly ids: Readonly<Record<string, number>>;
  /** The name of the VM of the node `each.key`. */
  readonly vmName: string;
  readonly guests: Guests;
  /** Whether to reject a VM that has a node's id and name but was not made from this state. It may be an expression. */
  readonly strict: boolean | string;
  /** The resources that are created before the VMs. The ids are checked again once these exist. */
  readonly after: readonly ITerraformDependable[];
}

/** An administrator puts this tag on a VM to hand it to a state that did not make it. */
const ADOPT_TAG = "adopt";

/**
 * Stops nodes from using VM ids that are taken. Proxmox rejects such an id, but the provider retries, mistakes "already
 * exists" for its own success, and then overwrites that VM's settings.
 *
 * Each node has a claim, made before its VM, which records that the id was free. A VM with the node's name at a claimed
 * id is therefore the node's own, even if an interrupted run never wrote it to the state.
 */
export class IdClaims extends Construct {
  /** The claims, as one resource keyed by node name. The VMs must depend on it. */
  readonly resource: TerraformData;
  /** A precondition for the VMs, which stops a destroy if a node's id belongs to another guest. */
  readonly beforeDestroy: Condition;

  constructor(scope: Construct, id: string, { ids, vmName, guests, strict, after }: IdClaimsProps) {
    super(scope, id);
    // A timestamp is unknown while planning, so this list is read during any apply that makes a VM at a free id.
    const anyFree = hcl`anytrue([for id in ${Object.values(ids)} : ${guests.isFree(hcl`id`)}])`;
    const everyHost = hcl`${anyFree} ? substr(timestamp(), 0, 0) : ""`;
    const latest = new DataProxmoxVms(this, "latest", { node_name: everyHost }, { dependsOn: after });

    const isFree = guests.isFree(EACH_VALUE);
    const taken = `Node ${EACH_KEY}: its vm_id ${EACH_VALUE} belongs to ${guests.describe(EACH_VALUE)}`;
    const claims = new TerraformData(
      this,
      "Resource",
      {
        input: hcl`${isFree} || ${guests.hasTag(EACH_VALUE, ADOPT_TAG)} || !${strict}`,
        triggers_replace: EACH_VALUE,
      },
      {
        lifecycle: {
          ignoreChanges: ["input"],
          precondition: [
            condition(
              guests.isFreeOrNamed(EACH_VALUE, vmName),
              `${taken}. Give the node a free id. If the node had this id before, first take its lost VM out of the ` +
                `state with terraform state rm. If that is the node's own VM, name it ${vmName} again.`,
            ),
            condition(
              hcl`!(${isFree} && contains(${latest}.vms[*].vm_id, each.value))`,
              `Node ${EACH_KEY}: its vm_id ${EACH_VALUE} was taken after this plan was made. Give the node a free id.`,
            ),
          ],
          postcondition: [
            condition(
              hcl`self.input`,
              `${taken}, which has this node's name but was not made from this state. If another cluster has the same ` +
                "name, give this one its own name and ids. If the state is missing, restore it or check the backend. " +
                `To take that VM over, tag it "${ADOPT_TAG}" in Proxmox.`,
            ),
          ],
        },
      },
    );
    this.resource = forEach(claims, ids);

    // A destroy turns a false condition into a warning, and stops only for one that cannot be evaluated.
    const vmId = hcl`${claims}[each.key].triggers_replace`;
    const refusal = `Node ${EACH_KEY}: its vm_id belongs to another guest, so nothing is destroyed`;
    this.beforeDestroy = condition(
      hcl`tobool(${guests.isFreeOrNamed(vmId, vmName)} ? "true" : ${refusal})`,
      `${refusal}.`,
    );
  }
}
