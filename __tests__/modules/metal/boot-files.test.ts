import { Testing } from "cdktf";
import { createHash } from "node:crypto";
import { createStack, defineEnvironment } from "../../../lib";
import { StackFiles } from "../../../lib/terraform/stack-files";
import { METAL, withNode } from "../../support/on-premises";
import { shipped } from "../../support/variables";

const filesOf = (variables: object) =>
  StackFiles.of(createStack(Testing.app(), defineEnvironment("test", { ...variables }))).contents;

test("the shipped environment's files", async () => {
  const files = filesOf(await shipped("metal"));
  expect(files).toMatchSnapshot();
  const id = createHash("sha256").update(files["schematic.yaml"]!).digest("hex");
  expect(files["boot.ipxe"]).toBe(`#!ipxe\nchain https://pxe.factory.talos.dev/pxe/${id}/v1.12.11/metal-amd64\n`);
  expect(files["inventory.md"]).toContain(`https://factory.talos.dev/image/${id}/v1.12.11/metal-amd64.iso`);
});

test("without pxe or extensions there is only the script and the page", () => {
  expect(Object.keys(filesOf(METAL)).sort()).toEqual(["boot.ipxe", "inventory.md"]);
});

test("from a mirror the script gives the kernel arguments that Talos needs", () => {
  const files = filesOf({
    ...METAL,
    pxe: { server_address: "192.168.30.2", mirror_url: "http://192.168.30.2/talos/" },
  });
  expect(files["boot.ipxe"]!.split("\n")).toEqual([
    "#!ipxe",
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
