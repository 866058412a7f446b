import { hostOf, netmaskOf, networkOf } from "../../core/cidr";
import { sortedEntries } from "../../core/collections";
import { minorOf } from "../../core/versions";
import { dnsServersOf, normalMac } from "../talos/lan";
import type { TalosImage } from "../talos/schematic";
import { bootAddressOf, type Inventory, type Pxe } from "./inventory";

export const TFTP_ROOT = "/srv/tftp";
export const IPXE_SCRIPT = "boot.ipxe";
export const IPXE_BINARIES = { bios: "undionly.kpxe", uefi: "ipxe.efi" } as const;
export const KERNEL = "kernel-amd64";
export const INITRAMFS = "initramfs-amd64.xz";

/** The firmware types, each with its DHCP architecture number and dnsmasq name. x86-64 UEFI has two numbers. */
const FIRMWARE = [
  { arch: 0, service: "x86PC", kind: "bios" },
  { arch: 7, service: "x86-64_EFI", kind: "uefi" },
  { arch: 9, service: "BC_EFI", kind: "uefi" },
] as const;

/** Returns the kernel arguments of Talos's own metal images. Talos refuses to start without the first three. */
function talosArguments(talosVersion: string): string[] {
  return [
    ...["talos.platform=metal", "slab_nomerge", "pti=on"],
    ...["console=tty0", "init_on_alloc=1", "consoleblank=0", "nvme_core.io_timeout=4294967295"],
    ...["printk.devkmsg=on", "selinux=1", "module.sig_enforce=1"],
    ...(minorOf(talosVersion) === "1.12" ? [] : ["proc_mem.force_override=never"]),
  ];
}

/** A booted kernel gets its command line from the script and not from its image, so the script applies the schematic's. */
function kernelArguments({ talosVersion, kernelArgs = [] }: TalosImage): string[] {
  const isRemoved = (argument: string): boolean =>
    kernelArgs.includes(`-${argument}`) || kernelArgs.includes(`-${argument.replace(/=.*/, "")}`);
  return [
    ...talosArguments(talosVersion).filter((each) => !isRemoved(each)),
    ...kernelArgs.filter((each) => !each.startsWith("-")),
  ];
}

/** Returns the iPXE script. Without a mirror, iPXE looks for the kernel and the initramfs beside the script. */
export function ipxeScript(image: TalosImage, mirrorUrl?: string): string {
  const folder = mirrorUrl ? mirrorUrl.replace(/\/*$/, "/") : "";
  return [
    "#!ipxe",
    // The images of an earlier attempt are freed, because iPXE passes every loaded image to the kernel.
    "imgfree",
    // Under UEFI, older builds of iPXE pass the initramfs on only if the command line names it.
    `kernel ${folder}${KERNEL} initrd=${INITRAMFS} ${kernelArguments(image).join(" ")}`,
    `initrd ${folder}${INITRAMFS}`,
    "boot",
    "",
  ].join("\n");
}

export function dnsmasqConfig(clusterName: string, inventory: Inventory, pxe: Pxe): string {
  const { serverAddress, proxyDhcp } = pxe;
  const servers = sortedEntries(inventory.nodes);
  const subnet = servers.map(([, server]) => networkOf(bootAddressOf(server)))[0] ?? "";
  const range = (mode: string): string => `dhcp-range=${hostOf(subnet)},${mode},${netmaskOf(subnet)}`;
  const addressing = [
    `${range("static")},12h`,
    `dhcp-option=option:router,${pxe.gateway ?? inventory.gateway}`,
    `dhcp-option=option:dns-server,${dnsServersOf(inventory).join(",")}`,
    ...FIRMWARE.map(({ arch, kind }) => `dhcp-match=set:${kind},option:client-arch,${arch}`),
    ...Object.entries(IPXE_BINARIES).map(([kind, file]) => `dhcp-boot=tag:${kind},tag:!ipxe,${file},,${serverAddress}`),
    `dhcp-boot=tag:ipxe,${IPXE_SCRIPT},,${serverAddress}`,
  ];
  const proxying = [
    range("proxy"),
    'pxe-prompt="Talos",0',
    ...FIRMWARE.flatMap(({ service, kind }) => [
      `pxe-service=tag:!ipxe,${service},"iPXE",${IPXE_BINARIES[kind]}`,
      `pxe-service=tag:ipxe,${service},"Talos",${IPXE_SCRIPT}`,
    ]),
  ];
  // A host name in a dhcp-host line could be read as a lease time or a keyword, so names stay in comments.
  const hosts = servers.map(([name, server]) => {
    const reservation = proxyDhcp ? "set:talos" : hostOf(bootAddressOf(server));
    return `dhcp-host=${server.macAddresses.map(normalMac).join(",")},${reservation} # ${name}`;
  });
  return [
    `# Boots the servers of ${clusterName} into Talos. Generated from the variables file; edit that instead.`,
    "port=0",
    `listen-address=${serverAddress}`,
    "bind-interfaces",
    "log-dhcp",
    "enable-tftp",
    `tftp-root=${TFTP_ROOT}`,
    "",
    "# Firmware gets iPXE. iPXE then asks again, and gets the script instead of itself.",
    "dhcp-userclass=set:ipxe,iPXE",
    ...(proxyDhcp ? proxying : addressing),
    "",
    "# No other machine gets an answer.",
    "dhcp-ignore=tag:!known",
    ...hosts,
    "",
  ].join("\n");
}
