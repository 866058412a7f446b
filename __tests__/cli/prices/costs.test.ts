import { describeEnvironment } from "../../../lib/cli/describe";
import type { RegionPrices } from "../../../lib/cli/prices/list";
import { reviewPlan } from "../../../lib/cli/review";
import { stackNameOf } from "../../../lib/config/files";
import { defineEnvironment, loadEnvironmentFiles } from "../../../lib";
import { EKS } from "../../support/eks";
import { SCENARIOS } from "../../support/golden";
import { HYBRID } from "../../support/hybrid";
import { AWS } from "../../support/variables";
import { change, instance, karpenterObjects, plan, release, valuesOf } from "../review/plans";

/** Round numbers, and none of AWS's prices. */
const PRICES: RegionPrices = {
  date: "2026-01-02",
  currency: "USD",
  items: { gp3: 1, natGateway: 1, loadBalancer: 1, eksCluster: 1, publicIpv4: 1, vpcEndpoint: 1, kmsKey: 1 },
  instances: {
    "t3.large": { vcpus: 2, memoryGiB: 8, onDemand: 1 },
    "m6i.large": { vcpus: 2, memoryGiB: 8, onDemand: 2, spot: 1 },
    "m6i.xlarge": { vcpus: 4, memoryGiB: 16, onDemand: 5, spot: 2 },
    "m6g.xlarge": { vcpus: 4, memoryGiB: 16, onDemand: 50 },
    "c6i.xlarge": { vcpus: 4, memoryGiB: 8, onDemand: 60 },
  },
};

const page = (variables: object, prices = PRICES) =>
  describeEnvironment(defineEnvironment("test", { ...variables }), prices);
const costsOf = (text: string, label: string) =>
  text
    .split("\n")
    .find((line) => line.startsWith(`| ${label}`))!
    .split(" | ")
    .slice(-2)
    .map((cell) => cell.replace(" |", ""));

describe("describe", () => {
  const ofPool = (pool: object, base: object = EKS) =>
    costsOf(page({ ...base, worker_pools: { p: pool } }), "Nodes of pool `p`");

  test.each([
    // Five large are 10 an hour, and two xlarge as much. Other categories and architectures do not count.
    [{ instance_categories: ["m"], limits: { cpu: 10 } }, "7,300.00"],
    [{ instance_categories: ["m"], limits: { cpu: 12 } }, "10,950.00"],
    [{ instance_categories: ["m"], limits: { cpu: 12 }, max_size: 2 }, "7,300.00"],
    [{ instance_categories: ["m"], limits: { memory: "16Gi" } }, "3,650.00"],
    [{ instance_categories: ["m"], limits: { cpu: 12 }, spot: true }, "4,380.00"],
    [{ instance_categories: ["r"], limits: { cpu: 12 } }, "unknown"],
    [{ instance_types: ["m6i.large", "m7i.large"], max_size: 2 }, "unknown"],
  ])("the Karpenter pool %j costs at most %s", (pool, most) => expect(ofPool(pool)).toEqual(["0.00", most]));

  test("a group with no spot price is not priced as on demand", () => {
    const talos = { ...AWS, worker_count: 0 };
    const pool = { instance_types: ["t3.large"], min_size: 1, max_size: 2 };
    expect(ofPool(pool, talos)).toEqual(["730.00", "1,460.00"]);
    expect(ofPool({ ...pool, spot: true }, talos)).toEqual(["unknown", "unknown"]);
  });

  test("an interface endpoint is billed in each zone, and S3's gateway is free", () => {
    const text = page({ ...AWS, vpc_endpoints: ["s3", "sts", "ecr.api"] });
    expect(costsOf(text, "Interface endpoints")).toEqual(["4,380.00", "4,380.00"]);
    expect(page({ ...AWS, vpc_endpoints: ["s3"] })).not.toContain("endpoints in");
  });

  test("a hybrid cluster's own hardware is left out, and its workers' addresses are not", () => {
    const text = page(HYBRID);
    expect(costsOf(text, "Proxmox: cores")).toEqual(["left out", "left out"]);
    expect(costsOf(text, "Public IPv4 addresses of pool")).toEqual(["0.00", "2,190.00"]);
  });

  test.each(SCENARIOS.map((file) => [stackNameOf(file), file]))("with no prices, %s has no cost", async (_, file) => {
    const [environment] = await loadEnvironmentFiles([file]);
    const text = describeEnvironment(environment!, { ...PRICES, items: {}, instances: {} });
    const rows = text.split("\n").filter((line) => /^\| (?!Billable|-|\*\*)/.test(line));
    expect(rows.filter((row) => !/\| (unknown|left out) \|$/.test(row))).toEqual([]);
    expect(rows.filter((row) => /\| [1-9][^|]*\|[^|]*\| 0\.00 \|/.test(row))).toEqual([]);
    expect(text).not.toMatch(/NaN|undefined|Infinity/);
  });
});

describe("review", () => {
  const region = "eu-west-1";
  const review = (changes: object[], list: any = { [region]: PRICES }) =>
    reviewPlan(plan(changes), "plan", list).markdown;
  const total = (...changes: object[]) => costsOf(review(changes), "**Total**").map((cell) => cell.slice(2, -2));
  const node = (action: string, edit = {}) =>
    instance("wn-01", action, edit, { region, root_block_device: [{ volume_size: 50 }] });

  test.each([
    ["create", {}, "+780.00"],
    ["delete", {}, "-780.00"],
    ["update", { instance_type: "m6i.large" }, "+730.00"],
    ["update", { instance_type: "m9z.large" }, "unknown"],
  ])("a node: %s %j", (action, edit, expected) => expect(total(node(action, edit))).toEqual([expected, expected]));

  test.each(["keep", "replace", "forget"])("%s changes no cost", (action) =>
    expect(review([node(action)])).toContain("No change in what is billed"),
  );

  test("a group changes with its template, though the plan leaves the group alone", () => {
    const disks = [{ ebs: [{ volume_size: 50 }] }];
    const values = { region, name: "p", instance_type: "t3.large", block_device_mappings: disks };
    const template = change("aws_launch_template.p", "update", values, { instance_type: "m6i.large" });
    const group = change("aws_autoscaling_group.p", "keep", { region, name: "p", min_size: 1, max_size: 3 });
    expect(total(template, group)).toEqual(["+730.00", "+2,190.00"]);
  });

  test("a Karpenter pool changes with its limit", () => {
    const requirements = [{ key: "node.kubernetes.io/instance-type", operator: "In", values: ["m6i.large"] }];
    const objects = (cpu: number) =>
      karpenterObjects(
        "p",
        { limits: { cpu }, template: { spec: { requirements } } },
        { blockDeviceMappings: [{ ebs: { volumeSize: "50Gi" } }] },
      );
    const pool = release("karpenter-pool-p", "update", objects(4), valuesOf(objects(8)));
    expect(total(node("keep"), pool)).toEqual(["0.00", "+3,020.00"]);
  });

  test("a region that the file lacks is unknown, and without a file there is no cost", () => {
    const lacking = review([node("create")], {});
    expect(lacking).toContain("| **Total** | **unknown** | **unknown** |");
    expect(lacking).toContain("There are no prices for `eu-west-1`");
    expect(reviewPlan(plan([node("create")])).markdown).not.toContain("Monthly cost");
  });
});
