import { checkPlanIsEmpty, must, Rig, shippedVariables, until } from "../rig";
import { describeWith } from "../rig/programs";
import { valuesOf } from "../rig/project";
import { inPool, mib, Pool, quickAutoscalers, Workload } from "../support/scaling";

const needs = { programs: ["cluster-autoscaler", "cluster-proportional-autoscaler"], charts: true };

describeWith(needs, "envs/aws.tfvars under the real Cluster Autoscaler", () => {
  let rig: Rig, general: Pool, batch: Pool, web: Workload, jobs: Workload, allocatable: number;
  beforeAll(async () => {
    rig = await Rig.start({ name: "aws", variables: shippedVariables("aws"), ...quickAutoscalers() });
    [general, batch] = [new Pool(rig, "general"), new Pool(rig, "batch")];
    await rig.deploy();
    Object.assign(rig.kubelets, { bootSeconds: 3, cniSeconds: 8 });
    await general.reaches(1);
    allocatable = mib(general.nodes[0]!.status.allocatable.memory);
    web = await Workload.create(rig, "web", allocatable * 0.04, inPool("general"));
    jobs = await Workload.create(rig, "jobs", 10_000, inPool("batch", "workload"));
  });
  afterAll(() => rig?.stop());

  const events = async (workload: Workload) =>
    (await must(rig.kubectl(["events", "--for", `pod/${workload.pods[0]!.metadata.name}`]))).stdout;

  // First, while the autoscaler has seen no node of the pool and knows it only by its tags.
  test("no node is launched for a pod that fits the instance type but not the node", async () => {
    const huge = await Workload.create(rig, "huge", 15.5 * 1024, inPool("batch", "workload"));
    await huge.scale(1);
    const verdict = async () => huge.pods.length > 0 && /\w*Trigger\w*ScaleUp/.exec(await events(huge))?.[0];
    expect(await until("the autoscaler's verdict", verdict)).toBe("NotTriggerScaleUp");
    await huge.run(0);
    expect(batch.instances).toEqual([]);
  });

  test("general gets one more node as requests pass 70%, and no pod waits for it", async () => {
    const daemons = general.requested / allocatable;
    const below = Math.floor((0.69 - daemons) / 0.04);
    expect(await general.peakDuring(() => web.run(below), 10)).toBe(1);
    expect(general.requested / allocatable).toBeGreaterThan(0.65);

    const [first] = general.nodes;
    const grow = () => web.run(below + 2).then(() => general.reaches(2));
    expect(await general.peakDuring(grow, 10)).toBe(2);
    expect(general.requested / allocatable).toBeLessThan(0.78);
    expect(new Set(web.pods.map(({ spec }) => spec.nodeName))).toEqual(new Set([first!.metadata.name]));
    expect(general.placeholders).toHaveLength(12);
  });

  test("batch grows from zero, by one node for one pod", async () => {
    expect(await batch.peakDuring(() => jobs.run(1), 5)).toBe(1);
    expect(batch.nodes).toMatchObject([
      {
        metadata: { labels: { workload: "batch" } },
        spec: { providerID: expect.stringMatching(/^aws:\/\/\/eu-west/) },
      },
    ]);
  });

  test("both shrink when the pods go, and the cloud controller deletes their Nodes", async () => {
    await Promise.all([web.run(0), jobs.run(0)]);
    await Promise.all([general.reaches(1), batch.reaches(0)]);
    await until("the placeholders of one node", () => general.placeholders.length === 6);
  });

  test("an edit to an empty pool reaches the autoscaler, and a startup taint starts no second node", async () => {
    const { worker_pools: pools } = await valuesOf(rig.variables);
    const edited = { ...pools.batch, labels: { tier: "new" }, startup_taints: ["example.com/warming:NoSchedule"] };
    await rig.edit({ worker_pools: { ...pools, batch: edited } });
    await rig.apply();
    const spec = { ...inPool("batch", "workload"), nodeSelector: { tier: "new" } };
    const fresh = await Workload.create(rig, "fresh", 1000, spec);
    expect(await batch.peakDuring(() => fresh.scale(1).then(() => batch.reaches(1, 120)), 15)).toBe(1);
    await must(rig.kubectl(["taint", "node", batch.nodes[0]!.metadata.name, "example.com/warming-"]));
    await fresh.run(1);
  });

  test("RBAC and IAM allowed every call", () => {
    expect(rig.controllers.refusals).toEqual([]);
    const calls = ["autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup"];
    for (const call of [...calls, "ec2:DescribeInstances"]) {
      expect(rig.aws.iam.allowed).toContain(`demo-aws-talos-control-plane-role ${call}`);
    }
  });

  test("a plan leaves the sizes to the autoscaler", () => checkPlanIsEmpty(rig));
});
