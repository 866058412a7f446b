/**
 * `npm run bench:import [-- GIB...]`: the peak memory of `clusters image import` for images of several sizes. The real
 * command runs against one loopback server, which emulates the Image Factory and an AWS that discards every block.
 */
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";

const MIB = 2 ** 20;
const LIMIT_MIB = 300;
const BLOCKS_PER_GIB = 2048;

const VARIABLES = `cluster_name = "bench"
environment = "bench"
region = "af-south-1"
availability_zones = ["af-south-1a"]
talos_version = "v1.12.11"
kubernetes_version = "1.34.1"
allowed_admin_cidrs = ["192.168.7.0/24"]
`;

/** Like a Talos image, mostly zeros: a partition table, and 16 MiB in each GiB that cannot be compressed. */
function* disk(gib: number): Generator<Buffer> {
  const zeros = Buffer.alloc(MIB);
  const first = Buffer.alloc(MIB);
  first.write("EFI PART", 512);
  first.writeBigUInt64LE(BigInt(gib * 2 ** 21 - 1), 512 + 32);
  yield first;
  for (let mib = 1; mib < gib * 1024; mib++) yield mib % 64 === 1 ? randomBytes(MIB) : zeros;
}

function pack(gib: number): Promise<Buffer> {
  const xz = spawn("xz", ["-0", "-T", "2"], { stdio: ["pipe", "pipe", "inherit"] });
  Readable.from(disk(gib)).pipe(xz.stdin);
  return buffer(xz.stdout);
}

function ec2Answer(query: URLSearchParams): string {
  if (query.get("Action") === "RegisterImage") return "<imageId>ami-1</imageId>";
  if (query.has("SnapshotId.1")) return "<snapshotSet><item><status>completed</status></item></snapshotSet>";
  return query.has("ImageId.1") ? "<imagesSet><item><imageState>available</imageState></item></imagesSet>" : "<none/>";
}

function serve(archive: Buffer, onBlock: () => void): Server {
  return createServer(async (request, response) => {
    const { method, url } = request;
    if (method === "GET") return response.end(archive);
    if (method === "PUT") return request.resume().on("end", () => response.end("{}", onBlock));
    const body = await text(request);
    if (url === "/") return response.end(`<Response>${ec2Answer(new URLSearchParams(body))}</Response>`);
    return response.end(JSON.stringify(url === "/schematics" ? { id: "0".repeat(64) } : { SnapshotId: "snap-1" }));
  }).listen(0, "127.0.0.1");
}

/** Gives the peak resident memory in MiB. */
async function measure(gib: number, dir: string): Promise<number> {
  let blocks = 0;
  const server = serve(await pack(gib), () => blocks++);
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const command = ["loader/clusters.js", "image", "import", join(dir, "bench.tfvars"), "--factory", url];
  // Nothing is inherited, so no real profile is within reach.
  const env = { HOME: dir, AWS_ENDPOINT_URL: url, AWS_ACCESS_KEY_ID: "bench", AWS_SECRET_ACCESS_KEY: "bench" };
  const child = spawn(process.execPath, ["--require", join(dir, "peak.js"), ...command], {
    cwd: join(__dirname, ".."),
    env,
  });
  const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  server.close();
  if (child.exitCode !== 0 || blocks !== gib * BLOCKS_PER_GIB) throw new Error(`${blocks} blocks arrived:\n${errors}`);
  return Math.round(Number(/peak (\d+)/.exec(output)?.[1]) / 1024);
}

/** On Linux, `maxRSS` starts at the parent's size, so the kernel's own high-water mark is read. */
const REPORT_PEAK = `process.on("exit", () => console.log("peak", /VmHWM:\\s*(\\d+)/.exec(require("fs").readFileSync("/proc/self/status", "utf8"))[1]));`;

async function main(sizes: number[]): Promise<void> {
  if (!sizes.every((gib) => Number.isInteger(gib) && gib >= 1 && gib <= 50))
    throw new Error("Give sizes of 1 to 50 GiB.");
  const dir = mkdtempSync(join(tmpdir(), "bench-import-"));
  try {
    writeFileSync(join(dir, "bench.tfvars"), VARIABLES);
    writeFileSync(join(dir, "peak.js"), REPORT_PEAK);
    for (const gib of sizes) {
      const peak = await measure(gib, dir);
      console.log(`${gib} GiB image: peak memory ${peak} MiB`);
      if (!(peak < LIMIT_MIB)) process.exitCode = 1;
    }
  } finally {
    rmSync(dir, { recursive: true });
  }
}

const given = process.argv.slice(2).map(Number);
main(given.length > 0 ? given : [1, 11]).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
