import { Rig } from "../rig";
import { isReady } from "../rig/kubernetes/client";
import { describeWith } from "../rig/programs";
import { SMALL_METAL } from "../support/clusters";
import { Pool, quickAutoscalers, Workload } from "../support/scaling";

const VARIABLES = {
  ...SMALL_METAL,
  enable_kubespan: true,
  region: "eu-west-1",
  availability_zones: ["eu-west-1a"],
  worker_pools: { overflow: { instance_types: ["m6i.large"], min_size: 0, max_size: 3 } },
};

describeWith({ programs: ["cluster-autoscaler"], charts: true }, "Bursting under the real controllers", () => {
  let rig: Rig, overflow: Pool, first: Workload, second: Workload;
  beforeAll(async () => {
    rig = await Rig.start({ name: "burst", variables: JSON.stringify(VARIABLES), ...quickAutoscalers() });
    overflow = new Pool(rig, "overflow");
    await rig.apply();
    // The site's one server has room for one of these, and each is more than half of a worker in AWS.
    first = await Workload.create(rig, "first", 5000, {});
    second = await Workload.create(rig, "second", 5000, {});
  });
  afterAll(() => rig?.stop());

  test("a worker starts in AWS only for what does not fit on the site", async () => {
    expect(await overflow.peakDuring(() => first.run(1), 3)).toBe(0);
    expect(await overflow.peakDuring(() => second.run(1), 3)).toBe(1);
    expect(overflow.nodes[0]!.spec.providerID).toBe(`aws:///eu-west-1a/${overflow.instances[0]!.id}`);
  });

  test("it shuts down once its pod fits on the site again, however full it is", async () => {
    await first.run(0);
    await overflow.reaches(0, 120);
    await second.run(1);
    expect(second.pods[0]!.spec.nodeName).toBe("cp-01");
    expect(rig.kubelets.nodes.map((node) => [node.metadata.name, isReady(node)])).toEqual([["cp-01", true]]);
  });

  test("RBAC and each user's policy allowed every call", () => {
    expect(rig.controllers.refusals).toEqual([]);
    expect(rig.aws.iam.allowed).toContain("small-cloud-controller ec2:DescribeInstances");
    expect(rig.aws.iam.allowed).toContain("small-cluster-autoscaler autoscaling:TerminateInstanceInAutoScalingGroup");
  });
});
