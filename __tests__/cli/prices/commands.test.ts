import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exec, ROOT } from "../../support/cli";
import { folderWith } from "../../support/folders";
import { PriceServer } from "../../support/price-server";
import { ENVS } from "../../support/variables";
import { change, plan } from "../review/plans";

jest.setTimeout(300_000);

let server: PriceServer, dir: string;
beforeEach(async () => ([server, dir] = [await new PriceServer().start(), folderWith()]));
afterEach(() => server.stop());

const clusters = (...args: string[]) =>
  exec(process.execPath, [join(ROOT, "loader/clusters.js"), ...args], dir, { ...server.env, ENVS_DIR: ENVS });
const saved = () => readFileSync(join(dir, "prices.json"), "utf8");
const costRows = (page: string) => page.split("\n").filter((line) => line.startsWith("| "));

test("prices are gathered through empty pages and throttling, af-south-1's from us-east-1", async () => {
  server.throttled = new Set([1, 2, 9, 23]);
  const { code, stdout } = await clusters("prices", "af-south-1", "aws");
  expect([code, stdout]).toEqual([0, "Wrote the prices of af-south-1, eu-west-1 to prices.json\n"]);
  expect([...new Set(server.requests)].sort()).toEqual([
    "ec2 af-south-1",
    "ec2 eu-west-1",
    "pricing eu-central-1",
    "pricing us-east-1",
  ]);
  const { regions } = JSON.parse(saved());
  expect(regions["af-south-1"]).toMatchObject({ date: expect.stringMatching(/^\d{4}-\d\d-\d\d$/), currency: "USD" });
  expect(regions["af-south-1"].items).toEqual({
    ...{ gp3: 1, natGateway: 0.8, loadBalancer: 0.6, eksCluster: 8 },
    ...{ publicIpv4: 0.2, vpcEndpoint: 0.4, kmsKey: 20 },
  });
  expect(regions["eu-west-1"].instances).toMatchObject({
    "m6i.xlarge": { vcpus: 4, memoryGiB: 16, onDemand: 6, spot: 3 },
    "x1.32xlarge": { memoryGiB: 1952 },
    "m5.metal": { onDemand: 80 },
  });
  // One has no on-demand terms, and the other lists zero.
  for (const type of ["c7i.large", "c7a.large"])
    expect(regions["eu-west-1"].instances[type]).toEqual({ vcpus: 2, memoryGiB: 4 });
  expect(saved()).not.toContain("999");
});

test("describe --prices gives the total that was worked out by hand, and then needs no connection", async () => {
  const { stdout, stderr } = await clusters("describe", "aws", "--prices");
  expect(stderr).toContain("prices.json has no prices for eu-west-1, so they are fetched from AWS.");
  expect(costRows(stdout).slice(2)).toEqual([
    "| EC2: `t3.large` control-plane nodes | 3 | 3 | 2,190.00 | 2,190.00 |", // 3 × 730 × 1
    "| EBS gp3: fixed nodes' system disks | 150 GiB | 150 GiB | 75.00 | 75.00 |", // 150 × 0.5
    "| Network load balancers, and their traffic | 1 | 1 | 219.00 | 219.00 |", // 730 × 0.3
    "| Public IPv4 addresses of load balancers | 3 | 3 | 219.00 | 219.00 |", // 3 × 730 × 0.1
    "| NAT gateways, and their traffic | 3 | 3 | 876.00 | 876.00 |", // 3 × 730 × 0.4
    "| Elastic IP addresses | 3 | 3 | 219.00 | 219.00 |",
    "| SQS queues, by request | 2 | 2 | left out | left out |",
    // The dearest spot price is m5.xlarge's 4: 20 × 730 × 4
    "| Nodes of pool `batch`: `m6i.xlarge, m6a.xlarge, m5.xlarge`, spot | 0 | 20 | 0.00 | 58,400.00 |",
    "| EBS gp3: system disks of pool `batch` | 0 GiB | 1000 GiB | 0.00 | 500.00 |",
    "| Nodes of pool `general`: `t3.xlarge` | 1 | 5 | 1,460.00 | 7,300.00 |", // 730 × 2 for each
    "| EBS gp3: system disks of pool `general` | 50 GiB | 250 GiB | 25.00 | 125.00 |",
    // The fixed rows come to 3,798. Then 3,798 + 1,485, and 3,798 + 58,900 + 7,425.
    "| **Total** |  |  | **5,283.00** | **70,123.00** |",
  ]);
  // 30% of 1,485 and of 7,425.
  expect(stdout).toContain("keeps 30% of its nodes as spare room: 445.50 of its cost at minimum, and up to 2,227.50");
  expect(stdout).toContain("Also left out: traffic");

  const [asked, file] = [server.requests.length, saved()];
  expect((await clusters("describe", "aws", "--prices")).stdout).toBe(stdout);
  expect([server.requests.length, saved()]).toEqual([asked, file]);
});

test("what AWS omits is unknown, and so is the total", async () => {
  server.omitted = /NatGateway-Hours|BoxUsage:t3.large/;
  const { stdout } = await clusters("describe", "af-south-1", "--prices");
  expect(stdout).toMatch(/\| NAT gateways, and their traffic \| \d \| \d \| unknown \| unknown \|/);
  expect(stdout).toMatch(/control-plane nodes \| \d \| \d \| unknown \| unknown \|/);
  expect(costRows(stdout).at(-1)).toMatch(/\*\*[\d,.]+ \+ unknown\*\* \| \*\*[\d,.]+ \+ unknown\*\* \|$/);
});

test("a refusal is one line, and leaves the file as it was", async () => {
  await clusters("prices", "aws");
  const before = saved();
  server.denies = true;
  const { code, stderr } = await clusters("prices", "aws", "af-south-1");
  expect([code, saved()]).toEqual([1, before]);
  expect(stderr.trim()).toMatch(/^[^\n]*AccessDeniedException: [^\n]*pricing:GetProducts$/);
});

test("another region is added to the file, and a cluster with none gets no file", async () => {
  expect((await clusters("prices", "proxmox")).stderr).toContain("proxmox: has no region");
  expect(existsSync(join(dir, "prices.json"))).toBe(false);
  await clusters("prices", "aws");
  await clusters("prices", "af-south-1");
  expect(Object.keys(JSON.parse(saved()).regions)).toEqual(["af-south-1", "eu-west-1"]);
});

test("review reads the file, also as Windows saves it, and names a value that is wrong", async () => {
  await clusters("prices", "aws");
  const gateway = change("aws_nat_gateway.mine", "create", { region: "eu-west-1" });
  writeFileSync(join(dir, "plan.json"), JSON.stringify(plan([gateway])));
  const [good, asked] = [saved(), server.requests.length];
  writeFileSync(join(dir, "prices.json"), `\uFEFF${good.replaceAll("\n", "\r\n")}`);
  expect((await clusters("review", "plan.json")).stdout).toContain("| **Total** | **+292.00** | **+292.00** |");

  writeFileSync(join(dir, "prices.json"), good.replace('"natGateway": 0.4', '"natGateway": 0'));
  const { code, stderr } = await clusters("review", "plan.json");
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/prices.json: regions.*natGateway = 0: is not as clusters/),
  ]);
  expect((await clusters("review", "plan.json", "--prices-file", "gone.json")).stderr).toContain("does not exist");
  expect(server.requests).toHaveLength(asked);
});
