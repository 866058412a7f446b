import { Construct } from "constructs";
import { hostOf } from "../../core/cidr";
import { mapValues, sortedEntries } from "../../core/collections";
import { hcl, literal } from "../../terraform/expressions";
import { Guard, NameGuard } from "../../terraform/guard";
import { forEach } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { dataVolumeName, type Protected } from "../../terraform/protection";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { describeDisk } from "../talos/disks";
import { bootAddressOf, inventoryProblems, type Inventory } from "./inventory";

export interface ServersProps extends Inventory, Protected {}

/**
 * Terraform's record of physical servers. Replacing a record means that the server is back in maintenance mode and
 * needs its config again. Destroying a record does nothing to the server.
 */
export class Servers extends Construct {
  /** The servers' records, as one resource keyed by node name. */
  readonly resource: TerraformData;
  /** The machines to pass to `TalosCluster`, keyed by node name. */
  readonly machines: Readonly<
    Record<string, { readonly address: string; readonly maintenanceAddress: string; readonly id: string }>
  >;

  constructor(scope: Construct, id: string, props: ServersProps) {
    super(scope, id);
    checkProps(this, props, () => inventoryProblems(props), [
      "nodes.*.role",
      "nodes.*.address",
      "nodes.*.maintenanceAddress",
    ]);
    const { nodes, protection } = props;
    const disks = Object.fromEntries(
      sortedEntries(nodes).flatMap(([name, { dataDisk }]) =>
        dataDisk ? [[dataVolumeName(name), literal(describeDisk(dataDisk))] as const] : [],
      ),
    );
    const dependsOn = [
      new NameGuard(this, "guard", { kind: "node", names: Object.keys(nodes), protection }).resource,
      new NameGuard(this, "data_guard", { kind: "volume", names: Object.keys(disks), protection }).resource,
    ];
    this.resource = forEach(
      new TerraformData(this, "Resource", {}, { dependsOn }),
      mapValues(nodes, ({ role }) => role),
    );
    this.machines = mapValues(nodes, (server, name) => ({
      address: hostOf(server.address),
      maintenanceAddress: hostOf(bootAddressOf(server)),
      id: hcl`${this.resource}[${name}].id`,
    }));
    new Guard(this, "guard", { kind: "node", ids: mapValues(this.machines, (machine) => machine.id), protection });
    new Guard(this, "data_guard", { kind: "volume", ids: disks, protection });
  }
}
