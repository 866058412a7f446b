import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../support/folders";
import { shipped } from "../support/variables";
import { must, run } from "./rig";
import { Program } from "./rig/process";
import { Project } from "./rig/project";
import { CHECKOUT } from "./rig/tools";
import type { Answer, Client } from "./support/dhcp-client";

const SERVER = "192.168.30.2";
const STRANGER = "02:00:00:00:99:01";

/** Each kind of client, and the file that it must be sent to. */
const BOOTS: [Omit<Client, "mac">, string][] = [
  [{ arch: 0 }, "undionly.kpxe"],
  [{ arch: 7 }, "ipxe.efi"],
  [{ arch: 9 }, "ipxe.efi"],
  [{ arch: 0, ipxe: true }, "boot.ipxe"],
  [{ arch: 7, ipxe: true }, "boot.ipxe"],
];

const programs: Program[] = [];
afterEach(() => Promise.all(programs.splice(0).map((program) => program.kill())));

/** A new network namespace, with an empty /srv of its own. */
async function namespace() {
  const script = 'mount -t tmpfs tmpfs /srv && echo "pid $$ ready" && exec sleep infinity';
  const holder = new Program("unshare", ["--net", "--mount", "sh", "-c", script]);
  programs.push(holder);
  await holder.until(/ready/);
  const pid = /pid (\d+)/.exec(holder.output)![1]!;
  const enter = (dir: string, ...command: string[]) => ["--target", pid, "--net", "--mount", `--wd=${dir}`, ...command];
  return { pid, enter, sh: (line: string) => must(run("nsenter", enter("/", "sh", "-ec", line))) };
}

/** Runs Debian's dnsmasq on what synth wrote, at one end of a veth pair, and has `clients` ask from the other. */
async function ask(variables: object, clients: Client[], serverAddress = SERVER): Promise<Answer[]> {
  const project = new Project(folderWith(), "metal");
  project.writeVariables(JSON.stringify(variables));
  await project.synth();
  const files = join(project.stackDir, "files");
  expect(readFileSync(join(files, "boot.ipxe"), "utf8")).toMatch(/^#!ipxe\n/);

  const [server, client] = [await namespace(), await namespace()];
  await server.sh(`ip link add boot type veth peer name port netns ${client.pid}; mkdir /srv/tftp`);
  await server.sh(`ip link set lo up; ip address add ${serverAddress}/24 dev boot; ip link set boot up`);
  const address = clients[0]?.address ? `ip address add ${clients[0].address}/24 dev port;` : "";
  await client.sh(`${address} ip link set port up; ip route add default dev port`);

  // --no-daemon also keeps the user, which a user namespace cannot change.
  const command = ["dnsmasq", "--no-daemon", "--leasefile-ro", "--conf-file=dnsmasq.conf"];
  const dnsmasq = new Program("nsenter", server.enter(files, ...command));
  programs.push(dnsmasq);
  await dnsmasq.until(/TFTP root is \/srv\/tftp/);
  const program = [process.execPath, "--require", "tsx/cjs", join(__dirname, "support/dhcp-client.ts")];
  const { stdout } = await must(run("nsenter", client.enter(CHECKOUT, ...program, JSON.stringify(clients))));
  return JSON.parse(stdout);
}

test("each firmware gets its boot file, each port its server's address, and a stranger nothing", async () => {
  const booting = BOOTS.map(([client], index) => ({ ...client, mac: `02:00:00:00:3${index + 1}:01` }));
  const talos = [{ mac: "02:00:00:00:36:01" }, { mac: "02:00:00:00:36:02" }];
  const others = [{ mac: STRANGER, arch: 0 }, { mac: "02:00:00:00:31:03" }];
  const network = { router: "192.168.30.1", dns: "192.168.30.1" };
  expect(await ask(await shipped("metal"), [...booting, ...talos, ...others])).toMatchObject([
    ...BOOTS.map(([, file], index) => ({ ...network, address: `192.168.30.3${index + 1}`, server: SERVER, file })),
    ...talos.map(() => ({ ...network, address: "192.168.30.36", file: "" })),
    ...others.map(() => null),
  ]);
});

test("as a proxy it names the same files and gives out no address", async () => {
  const variables = { ...(await shipped("metal")), pxe: { server_address: SERVER, proxy_dhcp: true } };
  const known = { mac: "02:00:00:00:31:01", address: "192.168.30.31" };
  const clients = [...BOOTS.map(([client]) => ({ ...known, ...client })), { ...known, mac: STRANGER, arch: 0 }, known];
  expect(await ask(variables, clients)).toMatchObject([
    ...BOOTS.map(([, file]) => ({ address: expect.stringMatching(/^(0.0.0.0|192.168.30.31)$/), server: SERVER, file })),
    null,
    null,
  ]);
});

test("with a VLAN the servers boot on the untagged network", async () => {
  const { nodes, ...rest } = await shipped("metal");
  const solo = { ...(nodes as any)["cp-01"], maintenance_address: "10.1.0.31/24" };
  const variables = { ...rest, vlan_id: 30, pxe: { server_address: "10.1.0.2", gateway: "10.1.0.1" }, nodes: { solo } };
  expect(await ask(variables, [{ mac: "02:00:00:00:31:01", arch: 7 }], "10.1.0.2")).toMatchObject([
    { address: "10.1.0.31", router: "10.1.0.1", server: "10.1.0.2", file: "ipxe.efi" },
  ]);
});
