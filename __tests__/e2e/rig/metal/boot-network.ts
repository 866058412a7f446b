/** A switch with a boot server and QEMU machines on it, in network namespaces that lead nowhere else. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { must, Program, run, type Options } from "../process";

/**
 * QEMU's BIOS boots with a ROM that is iPXE, as some cards' are. `bios` hides that by sending another user class, so it
 * is handed `undionly.kpxe` like any other PXE ROM. `uefi` is OVMF's own PXE client.
 */
export type Firmware = "bios" | "ipxe-rom" | "uefi";

/** Programs that each firmware accepts as a kernel. */
export const KERNELS = { bios: "/boot/ipxe.lkrn", "ipxe-rom": "/boot/ipxe.lkrn", uefi: "/boot/ipxe.efi" };

/** The console once iPXE has fetched the initramfs, or has given up. */
const ENDED = /initramfs\S*\.\.\..* ok|No more network devices|No bootable device|PXE-E\d+/;

export class BootNetwork {
  private readonly programs: Program[] = [];
  private server = "";
  private ports = 0;

  constructor(private readonly scratch: string) {}

  /** The boot server has this address, and an empty /srv of its own. */
  async start(address: string) {
    this.server = await this.namespace();
    await this.sh(this.server, `ip link add switch type bridge; ip address add ${address}/24 dev switch`);
    await this.sh(this.server, "ip link set lo up; ip link set switch up");
    return this;
  }

  /** Runs a script on the boot server's files, with the rig's network in the place of the internet. */
  prepare(script: string, { cwd, env }: Options) {
    return must(run("nsenter", ["--target", this.server, "--mount", `--wd=${cwd}`, "sh", "-ec", script], { env }));
  }

  /** Starts a program on the boot server. */
  async serve(command: string, cwd: string, ready: RegExp) {
    const program = this.spawn(this.server, ["sh", "-c", `exec ${command}`], cwd);
    await program.until(ready);
    return program;
  }

  /**
   * Adds the router. With `lease` it is the network's own DHCP server, which knows nothing of booting. Its IPv6
   * advertisements spare iPXE a long wait for them.
   */
  async addRouter(address: string, lease?: string) {
    const router = await this.namespace();
    await this.sh(this.server, `ip link add uplink master switch up type veth peer name lan netns ${router}`);
    await this.sh(router, `ip address add ${address}/24 dev lan; ip address add fd00::1/64 dev lan nodad`);
    await this.sh(router, "ip link set lan up");
    const flags = ["--no-daemon", "--leasefile-ro", "--conf-file=/dev/null", "--port=0", "--no-ping"];
    const ranges = ["fd00::,ra-only", ...(lease ? [`${lease},${lease}`] : [])].map((range) => `--dhcp-range=${range}`);
    await this.spawn(router, ["dnsmasq", ...flags, ...ranges]).until(/router advertisement on/);
  }

  /** Switches on a machine with no disk. */
  async powerOn(firmware: Firmware, mac: string) {
    const port = `port${++this.ports}`;
    await this.sh(this.server, `ip tuntap add ${port} mode tap; ip link set ${port} master switch up`);
    const script = join(this.scratch, "rom.ipxe");
    writeFileSync(script, "#!ipxe\nset user-class firmware\nautoboot\n");
    const card = `virtio-net-pci,netdev=lan,mac=${mac},bootindex=1`;
    const hardware = {
      bios: ["-device", `${card},romfile=`, "-kernel", KERNELS.bios, "-initrd", script],
      "ipxe-rom": ["-device", card],
      uefi: ["-device", `${card},romfile=`, "-bios", "/usr/share/ovmf/OVMF.fd"],
    }[firmware];
    return this.spawn(this.server, [
      ...["qemu-system-x86_64", "-accel", "tcg", "-m", "256", "-nodefaults", "-nographic", "-serial", "stdio"],
      ...["-no-reboot", "-netdev", `tap,id=lan,ifname=${port},script=no,downscript=no`, ...hardware],
    ]);
  }

  /** Gives a machine's console, up to the initramfs or the first failure. */
  async boot(firmware: Firmware, mac: string) {
    const machine = await this.powerOn(firmware, mac);
    await machine.until(ENDED);
    return (await machine.kill()).output;
  }

  stop() {
    return Promise.all(this.programs.map((program) => program.kill()));
  }

  private async namespace() {
    const script = 'mount -t tmpfs tmpfs /srv && echo "pid $$ ready" && exec sleep infinity';
    const holder = new Program("unshare", ["--net", "--mount", "sh", "-c", script]);
    this.programs.push(holder);
    await holder.until(/ready/);
    return /pid (\d+)/.exec(holder.output)![1]!;
  }

  private spawn(pid: string, command: string[], cwd = "/") {
    const program = new Program("nsenter", ["--target", pid, "--net", "--mount", `--wd=${cwd}`, ...command]);
    this.programs.push(program);
    return program;
  }

  private sh(pid: string, line: string) {
    return must(this.spawn(pid, ["sh", "-ec", line]).done);
  }
}
