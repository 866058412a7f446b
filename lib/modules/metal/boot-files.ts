import { Construct } from "constructs";
import { inventoryProblems } from "../../core/metal/inventory";
import { clusterNameRule } from "../../core/names";
import { problem } from "../../core/problems";
import { extensionRule, schematicYaml } from "../../core/talos/schematic";
import { talosVersionRule } from "../../core/versions";
import { checkProps } from "../../terraform/props";
import { StackFiles } from "../../terraform/stack-files";
import { inventoryPage, type Site } from "./inventory-page";
import { dnsmasqConfig, IPXE_SCRIPT, ipxeScript } from "./network-boot";

/** Plain values only: the files are written before Terraform runs. */
export type BootFilesProps = Site;

/** What it takes to boot the servers into maintenance mode, as files beside the stack. */
export class BootFiles extends Construct {
  constructor(scope: Construct, id: string, props: BootFilesProps) {
    super(scope, id);
    const { clusterName, pxe, extensions = [] } = props;
    checkProps(this, props, [
      ...problem(["clusterName"], clusterNameRule(clusterName)),
      ...problem(["talosVersion"], talosVersionRule(props.talosVersion)),
      ...extensions.flatMap((name, index) => problem(["extensions", index], extensionRule(name))),
      ...problem(["nodes"], Object.keys(props.nodes).length === 0 && "is empty; list the servers"),
      ...inventoryProblems(props),
    ]);
    const files = StackFiles.of(this);
    files.add("inventory.md", inventoryPage(props));
    files.add(IPXE_SCRIPT, ipxeScript(props, pxe?.mirrorUrl));
    if (extensions.length > 0) files.add("schematic.yaml", schematicYaml({ extensions }));
    if (pxe) files.add("dnsmasq.conf", dnsmasqConfig(clusterName, props, pxe));
  }
}
