import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../support/folders";
import { shipped } from "../support/variables";
import { BootNetwork, KERNELS, type Firmware } from "./rig/metal/boot-network";
import { startFactory } from "./rig/metal/factory";
import type { Program } from "./rig/process";
import { Project } from "./rig/project";

const SERVER = "192.168.30.2";
/** What the network's own DHCP server hands out, where there is one. */
const LEASE = "192.168.30.131";
const TALOS = ["kernel-amd64", "initramfs-amd64.xz"];
const LOADERS = { bios: ["undionly.kpxe"], "ipxe-rom": [], uefi: ["ipxe.efi"] };

let network: BootNetwork;
afterEach(() => network.stop());

/** Synthesizes, and sets up the boot server with the commands of the inventory page. Gives dnsmasq. */
async function bootServer(edit: Record<string, any>, firmware: Firmware) {
  const variables: Record<string, any> = { ...(await shipped("metal")), ...edit };
  const project = new Project(folderWith(), "metal");
  project.writeVariables(JSON.stringify(variables));
  await project.synth();
  const cwd = join(project.stackDir, "files");
  const booting = /## Booting([^]*?)\n## /.exec(readFileSync(join(cwd, "inventory.md"), "utf8"))![1]!;
  const lines = [...booting.matchAll(/```sh\n([^]*?)\n```/g)].flatMap(([, block]) => block!.split("\n"));
  const dnsmasq = lines.pop()!;

  const { pxe } = variables;
  network = await new BootNetwork(project.dir).start(pxe.server_address);
  await network.addRouter(pxe.gateway ?? variables.gateway, pxe.proxy_dhcp ? LEASE : undefined);
  const files = { [TALOS[0]!]: readFileSync(KERNELS[firmware]), [TALOS[1]!]: Buffer.from("#!ipxe\nshell\n") };
  const factory = await startFactory(project.dir, (file) => files[file]);
  const script = lines.filter((line) => !line.startsWith("apt-get ")).join("\n");
  await network.prepare(script, { cwd, env: factory.env }).finally(factory.stop);
  // --no-daemon keeps the user, which a user namespace cannot change.
  return { cwd, dnsmasq: await network.serve(`${dnsmasq} --no-daemon --leasefile-ro`, cwd, /TFTP root is/) };
}

/** Boots a machine as far as the initramfs, and checks which files TFTP sent to it. */
async function expectBoot(dnsmasq: Program, firmware: Firmware, mac: string, address: string, talos = TALOS) {
  const screen = await network.boot(firmware, mac);
  expect(screen).toMatch(/kernel-amd64\.\.\..* ok[^]*initramfs-amd64\.xz\.\.\..* ok/);
  const wanted = [...LOADERS[firmware], "boot.ipxe", ...talos];
  const sent = () => [...dnsmasq.output.matchAll(new RegExp(`: sent /srv/tftp/(\\S+) to ${address}\n`, "g"))];
  await dnsmasq.until(async () => sent().some(([, file]) => file === wanted.at(-1)));
  expect([...new Set(sent().map(([, file]) => file))]).toEqual(wanted);
  return screen;
}

test.each([
  ["bios", "02:00:00:00:31:01", "192.168.30.31"],
  ["uefi", "02:00:00:00:36:02", "192.168.30.36"],
] as const)("envs/metal.tfvars boots under %s, from either port of a bond", async (firmware, mac, address) => {
  const { dnsmasq } = await bootServer({}, firmware);
  expect(await expectBoot(dnsmasq, firmware, mac, address)).toContain(`${address}/255.255.255.0 gw 192.168.30.1`);
  expect(dnsmasq.output).toMatch(/dns-server +192\.168\.30\.1\n/);
});

test.each(["bios", "uefi"] as const)("as a proxy it boots under %s, and gives out no address", async (firmware) => {
  const { dnsmasq } = await bootServer({ pxe: { server_address: SERVER, proxy_dhcp: true } }, firmware);
  await expectBoot(dnsmasq, firmware, "02:00:00:00:31:01", LEASE);
  expect(dnsmasq.output).not.toContain("DHCPOFFER");
});

test.each([false, true])("a stranger and a management port get no answer, with proxy_dhcp = %s", async (proxy_dhcp) => {
  const { dnsmasq } = await bootServer({ pxe: { server_address: SERVER, proxy_dhcp } }, "ipxe-rom");
  for (const mac of ["02:00:00:00:99:01", "02:00:00:00:31:03"]) {
    const start = dnsmasq.output.length;
    const machine = await network.powerOn("ipxe-rom", mac);
    // A second request shows that dnsmasq is done with the first.
    await dnsmasq.until(async () => dnsmasq.output.slice(start).split("vendor class: PXEClient").length > 2);
    await machine.kill();
  }
  expect(dnsmasq.output).not.toContain("sent size");
});

test("with a VLAN a card's own iPXE boots on the untagged network, from a mirror", async () => {
  const solo = { ...((await shipped("metal")).nodes as any)["cp-01"], maintenance_address: "10.1.0.31/24" };
  const pxe = { server_address: "10.1.0.2", gateway: "10.1.0.1", mirror_url: "http://10.1.0.2:8080/" };
  const { cwd, dnsmasq } = await bootServer({ vlan_id: 30, pxe, nodes: { solo } }, "ipxe-rom");
  await network.serve("python3 -u -m http.server --bind 10.1.0.2 8080", cwd, /Serving HTTP/);
  const screen = await expectBoot(dnsmasq, "ipxe-rom", "02:00:00:00:31:01", "10.1.0.31", []);
  expect(screen).toContain("10.1.0.31/255.255.255.0 gw 10.1.0.1");
  expect(screen).toContain("http://10.1.0.2:8080/initramfs-amd64.xz");
});
