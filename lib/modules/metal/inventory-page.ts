import { hostOf } from "../../core/cidr";
import { sortedEntries } from "../../core/collections";
import { KUBERNETES_API_PORT } from "../../core/kubernetes";
import { bareVersion } from "../../core/versions";
import { describeDisk } from "../talos/disks";
import { dnsServersOf, normalMac } from "../talos/lan";
import { TALOS_API_PORT, TRUSTD_PORT } from "../talos/ports";
import { assetUrl, IMAGE_FACTORY_HOST, pxeScriptUrl, isPlain, schematicId, type TalosImage } from "../talos/schematic";
import { bondModeOf, bootAddressOf, type Inventory, type Pxe } from "./inventory";
import { INITRAMFS, IPXE_BINARIES, IPXE_SCRIPT, KERNEL, TFTP_ROOT } from "./network-boot";

export interface Site extends Inventory, TalosImage {
  readonly clusterName: string;
  /** Further lines for the inventory page. @default none */
  readonly notes?: Readonly<Record<string, string>>;
}

/** Escapes a user's text, so that Markdown does not interpret it. */
const plain = (text: string): string => text.replace(/[\\`*_[\]<>|&~#!]/g, "\\$&").replace(/\s+/g, " ");

const shell = (...commands: string[]): string => ["```sh", ...commands, "```"].join("\n");

const bullets = (items: readonly (string | false | undefined)[], mark = "-"): string =>
  items.flatMap((item) => (item ? `${mark} ${item}` : [])).join("\n");

function table(heads: readonly string[], rows: readonly (string | undefined)[][]): string {
  const line = (cells: readonly (string | undefined)[]): string =>
    `| ${cells.map((cell) => plain(cell ?? "none")).join(" | ")} |`;
  return [heads, heads.map(() => "---"), ...rows].map(line).join("\n");
}

function serverTables(site: Site): string[] {
  const servers = sortedEntries(site.nodes);
  return [
    table(
      ["Node", "Role", "IPMI", "Install disk (erased)", "Data disk"],
      servers.map(([name, { role, ipmiAddress, installDisk, dataDisk }]) => [
        ...[name, role, ipmiAddress],
        ...[describeDisk(installDisk), dataDisk && describeDisk(dataDisk)],
      ]),
    ),
    table(
      ["Node", "Address", "In maintenance mode", "Ports", "Bond", "Management"],
      servers.map(([name, server]) => [
        ...[name, server.address, hostOf(bootAddressOf(server))],
        ...[server.macAddresses.map(normalMac).join(", "), bondModeOf(site, server)],
        server.management && `${server.management.address} on ${normalMac(server.management.macAddress)}`,
      ]),
    ),
  ];
}

function bootServer({ serverAddress, mirrorUrl }: Pxe): string[] {
  const binaries = Object.values(IPXE_BINARIES).map((file) => `/usr/lib/ipxe/${file}`);
  const served = [...binaries, IPXE_SCRIPT, ...(mirrorUrl ? [] : [KERNEL, INITRAMFS])];
  return [
    ...(mirrorUrl ? [`Put both files where ${plain(mirrorUrl)} serves them.`] : []),
    `Then copy this folder to ${serverAddress} and run there, as root on Debian or Ubuntu:`,
    shell(
      "apt-get install dnsmasq-base ipxe",
      `install -D --mode 644 --target-directory ${TFTP_ROOT} ${served.join(" ")}`,
      "dnsmasq --keep-in-foreground --log-facility=- --conf-file=dnsmasq.conf",
    ),
  ];
}

function networkBoot(site: Site): string[] {
  const ownService = [
    `A network boot service of your own can hand iPXE the script ${IPXE_SCRIPT}, with both files beside it.`,
    `An iPXE with HTTPS can instead load the Image Factory's script, <${pxeScriptUrl(site)}>.`,
  ];
  return [
    "To boot over the network, download Talos into this folder. Repeat these steps after a change of version or extensions.",
    shell(...[KERNEL, INITRAMFS].map((file) => `curl --fail --location --remote-name ${assetUrl(site, file)}`)),
    ...(site.pxe ? bootServer(site.pxe) : [ownService.join(" ")]),
  ];
}

function checklist(site: Site): string {
  const { pxe, vip, vlanId } = site;
  const lacp = Object.values(site.nodes).some((server) => bondModeOf(site, server) === "802.3ad");
  const ownDhcp = pxe && !pxe.proxyDhcp;
  return bullets(
    [
      ownDhcp
        ? "No other DHCP server answers these ports."
        : "Your DHCP server reserves each maintenance address above for that server's ports.",
      vlanId !== undefined && `The switch ports carry VLAN ${vlanId} tagged, and the boot network untagged.`,
      lacp && "LACP ports forward traffic before a bond is up (LACP fallback), since firmware speaks no LACP.",
      vip && `No machine has ${vip}, and no DHCP range holds it.`,
      `The servers reach the gateway ${site.gateway}, DNS at ${dnsServersOf(site).join(", ")}, and NTP (UDP 123).`,
      `The servers reach ${IMAGE_FACTORY_HOST} and the container registries over HTTPS.`,
      `Nothing filters traffic between the servers, which includes TCP ${TRUSTD_PORT} and etcd's 2379 and 2380.`,
      `The machine that deploys reaches every server on TCP ${TALOS_API_PORT}, and the API on ${KUBERNETES_API_PORT}.`,
      "Each server answers its command below, and lists its install disk. Nothing on that disk is still needed.",
    ],
    "- [ ]",
  );
}

/** Returns the Markdown page for the person who racks and boots the servers. */
export function inventoryPage(site: Site): string {
  const { clusterName, extensions = [], kernelArgs = [] } = site;
  const register = [
    "The Image Factory serves an image with extensions only once it knows their list. Run this once, in this folder:",
    shell(`curl --fail --data-binary @schematic.yaml https://${IMAGE_FACTORY_HOST}/schematics`),
  ];
  const sections = [
    `# The servers of ${clusterName}`,
    "Generated from the variables file; edit that instead.",
    bullets([
      `Talos: v${bareVersion(site.talosVersion)}`,
      `Extensions: ${plain(extensions.join(", ")) || "none"}`,
      ...(kernelArgs.length > 0 ? [`Kernel arguments: ${plain(kernelArgs.join(" "))}`] : []),
      `Schematic: ${schematicId(site)}`,
      ...sortedEntries(site.notes ?? {}).map(([key, value]) => plain(`${key}: ${value}`)),
    ]),
    ...serverTables(site),
    "## BIOS settings",
    bullets([
      "Boot order: the install disk first, then the network or USB. An installed server then starts from its disk.",
      "UEFI or legacy BIOS: both work.",
      "Secure Boot: off, since these images are not the signed ones.",
      "Network boot (PXE): on for the ports listed above, off for the management port.",
      "A mirrored system disk needs a hardware RAID volume, made beforehand.",
      "After a power loss: power on.",
    ]),
    "## Booting",
    ...(isPlain(site) ? [] : register),
    ...networkBoot(site),
    `To boot from USB or IPMI virtual media, use <${assetUrl(site, "metal-amd64.iso")}>.`,
    "## Before you deploy",
    checklist(site),
    shell(
      ...sortedEntries(site.nodes).map(
        ([name, server]) =>
          `talosctl get disks --insecure --nodes ${hostOf(bootAddressOf(server))} --output yaml # ${name}`,
      ),
    ),
  ];
  return `${sections.join("\n\n")}\n`;
}
