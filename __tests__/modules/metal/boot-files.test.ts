import { Testing } from "cdktf";
import { createHash } from "node:crypto";
import { createStack, defineEnvironment } from "../../../lib";
import { StackFiles } from "../../../lib/terraform/stack-files";
import { METAL, withNode } from "../../support/on-premises";
import { shipped, warnings } from "../../support/variables";

const filesOf = (variables: object) =>
  StackFiles.of(createStack(Testing.app(), defineEnvironment("test", { ...variables }))).contents;

test("the shipped environment's files", async () => {
  const files = filesOf(await shipped("metal"));
  expect(files).toMatchSnapshot();
  const id = createHash("sha256").update(files["schematic.yaml"]!).digest("hex");
  for (const file of ["metal-amd64.iso", "kernel-amd64", "initramfs-amd64.xz"]) {
    expect(files["inventory.md"]).toContain(`https://factory.talos.dev/image/${id}/v1.13.9/${file}`);
  }
});

test("without pxe or extensions there is only the script and the page", () => {
  expect(Object.keys(filesOf(METAL)).sort()).toEqual(["boot.ipxe", "inventory.md"]);
});

/** What Talos 1.12's imager puts on the command line for metal on amd64, in its order. */
const IMAGER = `talos.platform=metal console=tty0 init_on_alloc=1 slab_nomerge pti=on consoleblank=0
  nvme_core.io_timeout=4294967295 printk.devkmsg=on selinux=1 module.sig_enforce=1`.split(/\s+/);

test.each([
  ["v1.12.11", IMAGER],
  ["v1.13.9", [...IMAGER, "proc_mem.force_override=never"]],
])("Talos %s gets the kernel arguments of its own images, and the initramfs by name", (talos_version, wanted) => {
  const [, line] = /^kernel kernel-amd64 (.*)\ninitrd initramfs-amd64.xz$/m.exec(
    filesOf({ ...METAL, talos_version })["boot.ipxe"]!,
  )!;
  expect(line!.split(" ").sort()).toEqual([...wanted, "initrd=initramfs-amd64.xz"].sort());
});

test("UEFI that calls itself architecture 9 gets iPXE too, with or without a proxy", () => {
  const config = (proxy_dhcp: boolean) =>
    filesOf({ ...METAL, pxe: { server_address: "192.168.30.2", proxy_dhcp } })["dnsmasq.conf"];
  expect(config(false)).toContain("dhcp-match=set:uefi,option:client-arch,9\n");
  expect(config(true)).toContain('pxe-service=tag:!ipxe,BC_EFI,"iPXE",ipxe.efi\n');
});

test("only a mirror on HTTPS draws a warning", () => {
  const from = (mirror_url: string) => warnings({ ...METAL, pxe: { server_address: "192.168.30.2", mirror_url } });
  expect(from("http://boot.corp.net")).toEqual([]);
  expect(from("https://boot.corp.net")).toEqual([expect.stringMatching(/^pxe.mirror_url = .* has no HTTPS/)]);
});

test("the script names a mirror's files in full", () => {
  const files = filesOf({
    ...METAL,
    pxe: { server_address: "192.168.30.2", mirror_url: "http://192.168.30.2/talos/" },
  });
  expect(files["boot.ipxe"]!.split("\n")).toEqual([
    "#!ipxe",
    "imgfree",
    expect.stringContaining(
      "kernel http://192.168.30.2/talos/kernel-amd64 initrd=initramfs-amd64.xz talos.platform=metal slab_nomerge pti=on ",
    ),
    "initrd http://192.168.30.2/talos/initramfs-amd64.xz",
    "boot",
    "",
  ]);
  expect(files["inventory.md"]).toContain("/v1.12.11/kernel-amd64");
});

test("a user's text stays text on the page", () => {
  const variables = { ...withNode(METAL, "wn-01", { install_disk: { serial: "A|<b>" } }), tags: { Rack: "*7*\n# x" } };
  const page = filesOf(variables)["inventory.md"];
  expect(page).toContain("| serial A\\|\\<b\\> |");
  expect(page).toContain("- Rack: \\*7\\* \\# x\n");
});
