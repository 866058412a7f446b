import { describeEnvironment } from "../../lib/cli/describe";
import { environmentFiles, stackNameOf } from "../../lib/config/files";
import { defineEnvironment } from "../../lib/environments/define";
import { clusters } from "../support/cli";
import { folderWith } from "../support/folders";
import { AWS, ENVS, shipped } from "../support/variables";

const page = (variables: object) => describeEnvironment(defineEnvironment("test", { ...variables }));
const rows = (text: string) =>
  text
    .split("\n")
    .filter((line) => line.startsWith("| "))
    .slice(2);

test.each(environmentFiles(ENVS).map(stackNameOf))("all that %s makes is known to be billed or free", async (name) => {
  const text = page(await shipped(name));
  expect(text).not.toMatch(/may be billed|undefined|NaN|\$\{|place-1|``(?!`|mermaid|\n)/);
  expect(rows(text).length).toBeGreaterThan(0);
});

test("Talos on AWS is counted at its least and its most", async () => {
  const text = page(await shipped("aws"));
  expect(rows(text)).toEqual([
    "| EC2: `t3.large` control-plane nodes | 3 | 3 |",
    "| EBS gp3: fixed nodes' system disks | 150 GiB | 150 GiB |",
    "| Network load balancers, and their traffic | 1 | 1 |",
    "| Public IPv4 addresses of load balancers | 3 | 3 |",
    "| NAT gateways, and their traffic | 3 | 3 |",
    "| Elastic IP addresses | 3 | 3 |",
    expect.stringMatching(/^\| SQS queues/),
    "| Nodes of pool `batch`: `m6i.xlarge, m6a.xlarge, m5.xlarge`, spot | 0 | 20 |",
    "| EBS gp3: system disks of pool `batch` | 0 GiB | 1000 GiB |",
    "| Nodes of pool `general`: `t3.xlarge` | 1 | 5 |",
    "| EBS gp3: system disks of pool `general` | 50 GiB | 250 GiB |",
  ]);
  expect(text).toContain('subgraph place1["eu-west-1b"]\n    node1_0["cp-02<br/>control plane<br/>t3.large"]');
});

test("options change the bill, and many like nodes share a box", () => {
  const text = page({ ...AWS, worker_count: 30, single_nat_gateway: true, nlb_internal: true });
  expect(text).toContain("| NAT gateways, and their traffic | 1 | 1 |");
  expect(text).toContain("| EBS gp3: data volumes | 6000 GiB | 6000 GiB |");
  expect(text).not.toContain("addresses of load balancers");
  expect(text.match(/10 nodes: wn-/g)).toHaveLength(3);
});

test("Karpenter's pools are bounded by their limits", async () => {
  const eks = await shipped("eks");
  expect(page(eks)).toContain("| Nodes of pool `general`: `category t` | 0 | as many as fit 10 vCPUs |");
  expect(page(eks)).toContain("| Nodes of pool `system`: `t3a.large` | 2 | 3 |");
  const counted = page({ ...eks, worker_pools: { few: { instance_types: ["m6i.large"], max_size: 4 } } });
  expect(counted).toContain("| EBS gp3: system disks of pool `few` | 0 GiB | 200 GiB |");
});

test("on premises, the hardware is counted", async () => {
  expect(rows(page(await shipped("proxmox")))).toEqual([
    "| Proxmox: cores | 18 | 18 |",
    "| Proxmox: memory | 18432 MiB | 18432 MiB |",
    "| Proxmox: disks | 450 GiB | 450 GiB |",
  ]);
  expect(rows(page(await shipped("metal")))).toEqual(["| Servers of your own | 6 | 6 |"]);
});

test("the command prints the page", async () => {
  const { stdout } = await clusters(folderWith(), "describe", "aws", "--envs", ENVS);
  expect(stdout).toContain("## Cluster `demo-aws`");
}, 300_000);

test("pools are counted under manual management too", () => {
  const worker_pools = { general: { instance_types: ["m6i.large"], min_size: 2, max_size: 7 } };
  expect(page({ ...AWS, talos_management: "manual", worker_count: 0, worker_pools })).toContain(
    "| Nodes of pool `general`: `m6i.large` | 2 | 7 |",
  );
});

test("a Karpenter pool with max_size shows that number", () => {
  const worker_pools = { few: { instance_types: ["m6i.large"], max_size: 4 } };
  const text = page({ ...AWS, autoscaler: "karpenter", worker_count: 0, worker_pools });
  expect(text).toContain("| Nodes of pool `few`: `m6i.large` | 0 | 4 |");
  expect(text).not.toContain("${");
});
