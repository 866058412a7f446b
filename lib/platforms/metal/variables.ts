import { z } from "zod";
import { flag, list, map, object, oneOf, text, type VariablesOf } from "../../config/types";
import { isMap } from "../../core/collections";
import { onPremisesNodeSettings, onPremisesVariables } from "../../features/on-premises/variables";
import { NAME_ONE_DISK } from "../../modules/talos/disks";
import { BOND_MODES, normalMac } from "../../modules/talos/lan";

const mac = text(undefined, normalMac);

const bondMode = z
  .preprocess(
    (mode) => (typeof mode === "string" && mode.toLowerCase() === "lacp" ? "802.3ad" : mode),
    oneOf(BOND_MODES),
  )
  .meta({ shorthand: { enum: ["lacp"] } });

/** A disk identifier. It must be written as a string, because a number would lose its leading zeros. */
const identifier = z.string().optional();

const diskSelector = object({
  serial: identifier.describe("The serial number."),
  wwid: identifier.describe("The world-wide id."),
  uuid: identifier.describe("The UUID of an NVMe namespace."),
  bus_path: identifier.describe("The place on the bus."),
  model: identifier.describe("The model, as a further check."),
  path: identifier.describe("A device path, on its own. A plain string means the same."),
});

/** The disk selector keys that Talos supports but that are rejected here, because they can match several disks. */
const VAGUE_KEYS = ["size", "type", "modalias", "name"];

const disk = z
  .preprocess((value, context) => {
    const refuse = (message: string): void => void context.issues.push({ code: "custom", message, input: value });
    if (value === undefined) refuse(`missing; ${NAME_ONE_DISK}`);
    if (!isMap(value)) return typeof value === "string" ? { path: value } : value;
    const vague = VAGUE_KEYS.filter((key) => key in value);
    if (vague.length > 0) refuse(`${vague.join(" and ")} can match the wrong disk; ${NAME_ONE_DISK}`);
    if ("path" in value && Object.keys(value).length > 1)
      refuse("Talos takes a path or the other keys; keep one of them");
    return value;
  }, diskSelector)
  .meta({ shorthand: { type: "string" } });

const nodeSettings = {
  ...onPremisesNodeSettings,
  mac_addresses: list(mac).describe("The ports on the nodes' subnet. Two or more make a bond."),
  bond_mode: bondMode.optional().describe("Defaults to the cluster's `bond_mode`."),
  install_disk: disk.describe("The disk that Talos erases and installs itself to."),
  data_disk: disk.optional().describe("A disk whose free space is mounted at `/var/mnt/data`."),
  management: object({
    address: text().describe("With its prefix length."),
    mac_address: mac.describe("The port."),
  })
    .optional()
    .describe("A port on a second network. It gets no default route."),
  ipmi_address: text().optional().describe("Only for the inventory page."),
  maintenance_address: text()
    .optional()
    .describe("What DHCP gives the server until it has a config, with its prefix length. Defaults to `address`."),
};

export const metalVariables = {
  ...onPremisesVariables,
  bond_mode: bondMode
    .default("active-backup")
    .describe("For nodes with several ports: `active-backup`, or `802.3ad`, which may be written `lacp`."),
  pxe: object({
    server_address: text().describe("The address of the machine that runs dnsmasq."),
    proxy_dhcp: flag().default(false).describe("Leaves addresses to the network's own DHCP server."),
    gateway: text().optional().describe("The router of the network that the servers boot on. Defaults to `gateway`."),
    mirror_url: text()
      .optional()
      .describe("A web folder with the kernel and initramfs. By default dnsmasq serves them, over TFTP."),
  })
    .optional()
    .describe("Has synth write a dnsmasq configuration that boots the servers."),
  nodes: map(object(nodeSettings)).describe("The servers, by host name."),
};

export type MetalVariables = VariablesOf<typeof metalVariables>;
