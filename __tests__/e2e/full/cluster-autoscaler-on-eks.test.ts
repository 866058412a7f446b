import { setTimeout as sleep } from "node:timers/promises";
import { checkPlanIsEmpty, Rig } from "../rig";
import { describeWith } from "../rig/programs";
import { SMALL_EKS } from "../support/clusters";
import { Pool, quickAutoscalers, Workload } from "../support/scaling";

const inZone = (zone: string) => ({
  instance_types: ["m6i.xlarge"],
  min_size: 1,
  max_size: 9,
  availability_zones: [zone],
  labels: { tier: "web" },
});
const VARIABLES = {
  ...SMALL_EKS,
  autoscaler: "cluster-autoscaler",
  worker_pools: { a: inZone("eu-west-1a"), b: inZone("eu-west-1b") },
};

describeWith({ programs: ["cluster-autoscaler"], charts: true }, "The real Cluster Autoscaler on EKS", () => {
  let rig: Rig, pools: Pool[], web: Workload;
  beforeAll(async () => {
    rig = await Rig.start({ name: "zones", variables: JSON.stringify(VARIABLES), ...quickAutoscalers() });
    pools = ["a", "b"].map((name) => new Pool(rig, name));
    await rig.apply();
    web = await Workload.create(rig, "web", 10_000, { nodeSelector: { tier: "web" } });
  });
  afterAll(() => rig?.stop());

  test("pools that differ only in their zone grow evenly", async () => {
    await web.run(10);
    expect(pools.map(({ instances }) => instances.length)).toEqual([5, 5]);
  });

  test("a plan leaves the sizes to the autoscaler", () => checkPlanIsEmpty(rig));

  test("they shrink to their minimum, and RBAC and the pod's own role allowed every call", async () => {
    await web.run(0);
    await Promise.all(pools.map((pool) => pool.reaches(1)));
    expect(rig.controllers.refusals).toEqual([]);
    expect(rig.aws.iam.allowed).toContain("small-cluster-autoscaler-role autoscaling:SetDesiredCapacity");
  });

  test("they grow evenly too once the autoscaler goes by their nodes, which it does after a minute", async () => {
    await sleep(65_000);
    await web.run(6);
    expect(pools.map(({ instances }) => instances.length)).toEqual([3, 3]);
  });
});
