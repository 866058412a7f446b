import { EC2 } from "@aws-sdk/client-ec2";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MIB, rawDisk, sha256, xz } from "../support/disks";
import { AWS } from "../support/variables";
import { BLOCK, ebsError, ec2Error, interference, isPut, readSnapshot, startImport, strictEbs } from "./image-world";
import { dropAt, Factory, type Serve } from "./image-factory";
import { Rig, type Result, type Shim } from "./rig";

const ACCOUNT = "210987654321";
const EXTENSIONS = ["siderolabs/util-linux-tools", "siderolabs/iscsi-tools"];
/** The ids that the real Factory gives to no extensions, and to those two. */
const PLAIN = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";
const ISCSI = "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245";
/** Sidero has images of 1.12.11 here, and none of this version. */
const VARIABLES = { ...AWS, aws_profile: "ops", aws_account_id: ACCOUNT, talos_version: "v1.12.10", worker_count: 1 };
const ARM = { worker_pools: { arm: { instance_types: ["m7g.large"], min_size: 0, max_size: 2 } } };
const ROOT_SNAPSHOT = "BlockDeviceMapping.1.Ebs.SnapshotId";

const disk = rawDisk(6 * MIB + 1024);
const archive = xz(disk);
const dir = mkdtempSync(join(tmpdir(), "import-"));
let rig: Rig;
let ec2: EC2;
let factory: Factory;
let usualShims: Shim[];

beforeAll(async () => {
  const provider = { aws: { region: AWS.region, profile: "ops", allowed_account_ids: [ACCOUNT] } };
  const stack = { terraform: { required_providers: { aws: { source: "hashicorp/aws" } } }, provider };
  rig = await Rig.start({ name: "import", stack, images: [{ talosVersion: "1.12.11" }] });
  ec2 = new EC2(rig.aws.config);
  usualShims = [strictEbs(), ...rig.aws.shims];
});
beforeEach(async () => {
  rig.aws.shims.splice(0, Infinity, ...usualShims);
  for (const { ImageId } of await images()) await ec2.deregisterImage({ ImageId });
  for (const SnapshotId of await snapshots()) await ec2.deleteSnapshot({ SnapshotId });
  rig.aws.requests.length = 0;
  factory = await new Factory(archive).start();
});
afterEach(() => factory.stop());
afterAll(() => rig?.stop());

function file(name: string, content: Buffer | string) {
  writeFileSync(join(dir, name), content);
  return join(dir, name);
}

function start(variables: object = {}, args: string[] = [], url = factory.url) {
  file("it.tfvars.json", JSON.stringify({ ...VARIABLES, ...variables }));
  return startImport(rig, url, ["it", "--envs", dir, ...args]);
}

const run = (...args: Parameters<typeof start>) => start(...args).done;
const images = async () => (await ec2.describeImages({ Owners: ["self"] })).Images!;
const snapshots = async () =>
  (await ec2.describeSnapshots({ Filters: [{ Name: "tag-key", Values: ["TalosImage"] }] })).Snapshots!.map(
    ({ SnapshotId }) => SnapshotId!,
  );
const calls = (action: string) => rig.aws.requests.filter((call) => call.action === action).map((call) => call.params);
const started = () => rig.aws.requests.filter(({ service, path }) => service === "ebs" && path === "/snapshots");
const { answer, rewrite } = interference(() => rig);

/** The command succeeded, and its one snapshot reads back as the disk, padded with zeros to a whole block. */
async function expectImported({ code, output }: Result) {
  expect({ code, output }).toEqual({ code: 0, output: expect.stringMatching(/imported as ami-/) });
  const [SnapshotId, ...others] = await snapshots();
  expect([others, (await images()).length]).toEqual([[], 1]);
  expect(sha256(await readSnapshot(rig, SnapshotId!))).toBe(sha256(Buffer.concat([disk], 13 * BLOCK)));
}

async function expectRefused({ code, output }: Result, message: string) {
  expect({ code, output }).toEqual({ code: 1, output: expect.stringContaining(message) });
  expect(output).not.toMatch(/^\s+at /m);
  expect([await images(), await snapshots()]).toEqual([[], []]);
}

test("the extension in Sidero's AMI needs an import only for a root volume that the AMI does not fit", async () => {
  const listed = { talos_version: "v1.12.11", talos_extensions: ["siderolabs/ecr-credential-provider"] };
  expect(await run(listed)).toMatchObject({ code: 0, stdout: expect.stringContaining("Sidero publishes it as ami-") });
  expect(factory.requests).toEqual([]);

  await expectImported(await run({ ...listed, root_volume_size: 15 }));
  expect((await run(listed)).stdout).toContain("already imported as ami-");
});

test("the snapshot equals the image, the AMI can boot, and a second run does nothing", async () => {
  const result = await run({ tags: { team: "platform" } });
  await expectImported(result);
  expect(result.output).toContain("100% of 7 MiB");
  expect(factory.requests.map(({ line, body }) => [line, body])).toEqual([
    ["POST /schematics", "customization: {}\n"],
    [`GET /image/${PLAIN}/v1.12.10/aws-amd64.raw.xz`, ""],
  ]);
  const Tags = expect.arrayContaining([{ Key: "team", Value: "platform" }]);
  expect(started().map(({ params }) => params)).toMatchObject([{ VolumeSize: 1, Encrypted: true, Timeout: 20, Tags }]);
  expect(calls("RegisterImage")).toMatchObject([
    {
      Name: `talos-v1.12.10-${PLAIN}-amd64`,
      Architecture: "x86_64",
      VirtualizationType: "hvm",
      BootMode: "uefi-preferred",
      EnaSupport: "true",
      ImdsSupport: "v2.0",
      RootDeviceName: "/dev/xvda",
      "BlockDeviceMapping.1.DeviceName": "/dev/xvda",
      [ROOT_SNAPSHOT]: (await snapshots())[0],
      "BlockDeviceMapping.1.Ebs.VolumeSize": "1",
    },
  ]);

  rig.aws.requests.length = 0;
  const again = await run();
  expect(again).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`already imported as ${(await images())[0]!.ImageId}`),
  });
  expect(rig.aws.requests.filter(({ action }) => !action.startsWith("Describe"))).toEqual([]);
  expect(factory.requests).toHaveLength(2);
});

test("each image that a node or pool needs is imported once, unless Sidero publishes it", async () => {
  const published = await run({ ...ARM, talos_version: "v1.12.11" });
  expect(published.stdout.match(/Sidero publishes it as ami-/g)).toHaveLength(2);
  expect([factory.requests, started()]).toEqual([[], []]);

  expect((await run(ARM)).code).toBe(0);
  expect(calls("RegisterImage").map(({ Name, Architecture, BootMode }) => [Name, Architecture, BootMode])).toEqual([
    [`talos-v1.12.10-${PLAIN}-amd64`, "x86_64", "uefi-preferred"],
    [`talos-v1.12.10-${PLAIN}-arm64`, "arm64", "uefi"],
  ]);
  expect(factory.requests.at(-1)!.line).toMatch(/aws-arm64.raw.xz$/);
});

test("an image with extensions is imported even where Sidero publishes the plain one", async () => {
  await expectImported(await run({ talos_version: "v1.12.11", talos_extensions: EXTENSIONS }));
  expect(factory.requests[1]!.line).toBe(`GET /image/${ISCSI}/v1.12.11/aws-amd64.raw.xz`);
  expect((await images())[0]!.Name).toBe(`talos-v1.12.11-${ISCSI}-amd64`);
});

test("a Factory with a login is followed to its storage, and no secret is shown", async () => {
  factory.mishaps.push((_, __, response) => response.writeHead(302, { location: "/files/it?signature=x" }).end());
  const result = await run({}, [], `${factory.url.replace("//", "//ops:p%40ss@")}/`);
  await expectImported(result);
  expect(factory.requests[0]!.headers.authorization).toBe(`Basic ${btoa("ops:p@ss")}`);
  expect((await images())[0]!.Name).toContain(PLAIN);
  expect(result.output).not.toMatch(/p%40ss|p@ss|signature/);
});

describe("--from", () => {
  test.each([
    ["a raw file", () => file("talos.raw", disk)],
    ["an xz file, whatever its name", () => file("my image", archive)],
    ["a URL", () => `${factory.url}/files/talos.raw.xz?token=secret`],
  ])("takes %s, and registers no schematic", async (_, from) => {
    const result = await run({}, ["--from", from()]);
    await expectImported(result);
    expect(factory.requests.filter(({ line }) => !line.startsWith("GET /files/"))).toEqual([]);
    expect(result.output).not.toContain("secret");
  });

  test("must say which of several images it is", async () => {
    const from = ["--from", file("aws-arm64.raw.xz", archive)];
    await expectRefused(await run(ARM, from), "error: --for arm: Talos v1.12.10 arm64");
    await expectRefused(await run(ARM, [...from, "--for", "wn-01"]), "is named for arm64, but cp-01 needs amd64");
    await expectRefused(await run(ARM, [...from, "--for", "amr"]), "use one of cp-01, cp-02, cp-03, wn-01, arm");
    await expectImported(await run(ARM, [...from, "--for", "arm"]));
    expect((await images())[0]!.Name).toMatch(/arm64$/);
  });
});

describe("survives", () => {
  test("throttling and passing faults of EBS, with no more than --parallel blocks on their way", async () => {
    const faults = [
      ...Array(12).fill(ebsError(400, "RequestThrottledException")),
      ebsError(400, "ThrottlingException"),
      ebsError(500, "InternalServerException"),
      ebsError(404, "ResourceNotFoundException"),
      ebsError(400, "ValidationException", "Failed to read block data"),
    ];
    let [open, most] = [0, 0];
    rig.aws.shims.unshift(async (request, next) => {
      if (!isPut(request)) return next(request);
      most = Math.max(most, ++open);
      const response = faults.shift() ?? (await next(request));
      open--;
      return response;
    });
    await expectImported(await run({}, ["--parallel", "4"]));
    expect(faults).toEqual([]);
    expect([2, 3, 4]).toContain(most);
  });

  test("dropped connections, whether or not the server takes ranges", async () => {
    const rest: Serve = (whole, { headers }, response) =>
      response.writeHead(206).end(whole.subarray(Number(/\d+/.exec(headers.range!))));
    factory.mishaps.push(dropAt(MIB), (_, __, response) => response.writeHead(503).end(), dropAt(2 * MIB), rest);
    await expectImported(await run());
    expect(factory.mishaps).toEqual([]);
  });

  test("a snapshot that stays pending for a while", async () => {
    let looks = 0;
    rig.aws.shims.unshift(async (request, next) => {
      const response = await next(request);
      if (request.action === "RegisterImage" && looks < 3) return ec2Error("IncorrectState");
      if (request.action !== "DescribeSnapshots" || !request.params["SnapshotId.1"]) return response;
      if (++looks === 1) return ec2Error("InvalidSnapshot.NotFound");
      return looks === 2 ? { ...response, body: response.body.toString().replace("completed", "pending") } : response;
    });
    await expectImported(await run());
    expect(looks).toBe(3);
  });

  test.each([
    ["another import, and deletes its snapshot", 0],
    ["its own repeated call, and keeps its snapshot", 1],
  ])("finding the name taken by %s", async (_, kept) => {
    answer(({ action }) => action === "RegisterImage", ec2Error("InvalidAMIName.Duplicate"), { afterMoto: true });
    // moto backs every image with a snapshot of its own making.
    if (kept) rewrite("DescribeImages", /snap-\w+/, () => calls("RegisterImage")[0]![ROOT_SNAPSHOT]);
    const { code, stdout } = await run();
    expect([code, (await snapshots()).length]).toEqual([0, kept]);
    expect(stdout).toContain(`imported as ${(await images())[0]!.ImageId}`);
  });
});

describe("reports, and leaves nothing behind after", () => {
  const flipped = Buffer.from(archive).fill("x", archive.length - 5000, archive.length - 4999);
  test.each([
    ["a truncated archive", archive.subarray(0, -100_000), "corrupt or cut short"],
    ["an archive that lacks only its last byte", archive.subarray(0, -1), "corrupt or cut short"],
    ["one wrong byte in an archive", flipped, "corrupt or cut short"],
    ["a truncated raw image", disk.subarray(0, 5 * MIB), "is cut short: it ends after 5242880 bytes"],
    ["a web page", Buffer.from("<html>Sign in</html>"), "not a raw disk"],
    ["an image too large for a node", rawDisk(MIB, { statedBytes: 51 * 2 ** 30 }), "needs 51 GiB"],
  ])("%s", async (_, served, message) => {
    factory.file = served;
    await expectRefused(await run(), message);
    expect(rig.aws.requests.filter(({ path }) => path.includes("completion"))).toEqual([]);
  });

  test("a download that keeps dropping, or whose file changes", async () => {
    factory.mishaps.push(dropAt(MIB), dropAt(10));
    await expectRefused(await run({}, ["--retries", "1"]), "aws-amd64.raw.xz: the connection failed");
    factory.mishaps.push(dropAt(MIB, { etag: '"a"' }), dropAt(2 * MIB, { etag: '"b"' }));
    await expectRefused(await run(), "changed during the download");
  });

  test("the Factory's refusal, and a file that is not there", async () => {
    factory.mishaps.push((_, __, response) =>
      response.writeHead(400, { "content-type": "text/plain" }).end("no such extension\n"),
    );
    await expectRefused(await run(), "HTTP 400 no such extension");
    await expectRefused(await run({}, ["--from", join(dir, "none.xz")]), "none.xz: cannot be read (ENOENT)");
    expect(started()).toEqual([]);
  });

  test.each([
    [403, "AccessDeniedException"],
    [400, "ThrottlingException"],
  ])("EBS answering %d %s to the end", async (status, type) => {
    answer(({ path }) => path.endsWith("/blocks/7"), ebsError(status, type));
    await expectRefused(await run({}, ["--retries", "1"]), `AWS in eu-west-1, with the profile ops: ${type}`);
  });

  test.each([
    ["DescribeSnapshots", "completed", "error"],
    ["DescribeImages", "available", "failed"],
  ])("%s turning from %s to %s", async (action, good, bad) => {
    rewrite(action, good, () => bad);
    await expectRefused(await run(), `AWS reports the state ${bad}`);
  });

  test("credentials for another account, even in a region with no VPC", async () => {
    const other = { aws_account_id: "111122223333" };
    await expectRefused(await run(other), `the credentials are for account ${ACCOUNT}`);
    expect(started()).toEqual([]);
    const none = { status: 200, headers: {}, body: "<Response><securityGroupInfo/></Response>" };
    answer(({ action }) => action === "DescribeSecurityGroups", none);
    await expectRefused(await run(other), `the credentials are for account ${ACCOUNT}`);
    expect(rig.aws.requests.filter(isPut)).toEqual([]);
  });

  test("Ctrl-C", async () => {
    factory.mishaps.push((whole, _, response) => response.write(whole.subarray(0, 2 * MIB)));
    const program = start();
    await program.until(async () => rig.aws.requests.some(isPut));
    await expectRefused(await program.interrupt(), "error: interrupted");
  });
});

test("a snapshot that cannot be deleted is named, and a later run deletes it once AWS has cancelled it", async () => {
  answer(({ action }) => /^(RegisterImage|DeleteSnapshot)$/.test(action), ec2Error("UnauthorizedOperation"));
  const { code, output } = await run();
  expect([code, await images()]).toEqual([1, []]);
  expect(output).toContain(`warning: ${(await snapshots())[0]} could not be deleted (UnauthorizedOperation)`);

  // moto's snapshots are always completed, so this one is passed off as cancelled.
  rig.aws.shims[0] = (request, next) =>
    next(
      request.action === "DescribeSnapshots"
        ? { ...request, body: Buffer.from(request.body.toString().replace("=error", "=completed")) }
        : request,
    );
  await expectImported(await run());
});
