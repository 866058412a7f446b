import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { clusterNameRule } from "../../core/names";
import { eachItem, problem } from "../../core/problems";
import { replaceTokens, UNKNOWN } from "../../core/tokens";
import { talosVersionRule } from "../../core/versions";
import { checkProps } from "../../terraform/props";
import { StackFiles } from "../../terraform/stack-files";
import { extensionRule, isPlain, kernelArgRule, schematicYaml } from "../talos/schematic";
import { inventoryProblems } from "./inventory";
import { inventoryPage, type Site } from "./inventory-page";
import { dnsmasqConfig, IPXE_SCRIPT, ipxeScript } from "./network-boot";

/** The props take no tokens, because the files are written before Terraform runs. */
export type BootFilesProps = Site;

/** Writes the files that boot the servers into maintenance mode into the stack's folder. */
export class BootFiles extends Construct {
  constructor(scope: Construct, id: string, props: BootFilesProps) {
    super(scope, id);
    const { clusterName, pxe, extensions = [] } = props;
    checkProps(
      this,
      props,
      () => [
        ...problem(["clusterName"], clusterNameRule(clusterName)),
        ...problem(["talosVersion"], talosVersionRule(props.talosVersion)),
        ...eachItem(["extensions"], extensions, extensionRule),
        ...eachItem(["kernelArgs"], props.kernelArgs, kernelArgRule),
        ...problem(["nodes"], Object.keys(props.nodes).length === 0 && "is empty; list the servers"),
        ...inventoryProblems(props),
      ],
      Object.keys(props).filter((name) => name !== "notes"),
    );
    const notes = props.notes && mapValues(props.notes, (note) => replaceTokens(note, UNKNOWN));
    const files = StackFiles.of(this);
    files.add("inventory.md", inventoryPage({ ...props, notes }));
    files.add(IPXE_SCRIPT, ipxeScript(props, pxe?.mirrorUrl));
    if (!isPlain(props)) files.add("schematic.yaml", schematicYaml(props));
    if (pxe) files.add("dnsmasq.conf", dnsmasqConfig(clusterName, props, pxe));
  }
}
