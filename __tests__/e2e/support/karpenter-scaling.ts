import { checkNothingLeft, checkPlanIsEmpty, inventory, must, Rig, until } from "../rig";
import { putEvent } from "../rig/aws/events";
import { isReady } from "../rig/kubernetes/client";
import { describeWith } from "../rig/programs";
import { describeCluster, inPool, mib, Pool, quickAutoscalers, Workload } from "./scaling";

const POOLS = {
  general: {
    instance_types: ["m6i.xlarge"],
    max_size: 5,
    scale_up_at: { memory_percent: 70 },
    consolidate_after: "5s",
  },
  batch: {
    instance_types: ["m6i.xlarge", "m5.xlarge"],
    spot: true,
    max_size: 5,
    taints: ["workload=batch:NoSchedule"],
    consolidate_after: "5s",
  },
  small: {
    instance_categories: ["t"],
    limits: { cpu: 10 },
    taints: ["small:NoSchedule"],
    startup_taints: ["example.com/warming:NoSchedule"],
    consolidate_after: "Never",
  },
};

const needs = { programs: ["karpenter", "cluster-proportional-autoscaler"], charts: true };

/** What the real Karpenter must do on any platform. `role` is the one that it runs with. */
export function scalesWithKarpenter(title: string, variables: object, role: string) {
  describeWith(needs, title, () => {
    let rig: Rig, before: string[], general: Pool, batch: Pool, web: Workload, jobs: Workload;
    beforeAll(async () => {
      const all = { ...variables, autoscaler: "karpenter", worker_pools: POOLS, enable_deletion_protection: false };
      rig = await Rig.start({ name: "scaling", variables: JSON.stringify(all), ...quickAutoscalers() });
      [general, batch] = [new Pool(rig, "general"), new Pool(rig, "batch")];
      before = await inventory(rig.aws);
      await rig.apply();
      await general.reaches(1);
      // Karpenter looks at a waiting pod again every ten seconds, so a node is still starting when it does.
      Object.assign(rig.kubelets, { bootSeconds: 3, cniSeconds: 20 });
      jobs = await Workload.create(rig, "jobs", 10_000, inPool("batch", "workload"));
    });
    afterAll(() => rig?.stop());

    test("batch grows from zero, by one node for one pod", async () => {
      expect(await batch.peakDuring(() => jobs.run(1), 5)).toBe(1);
      expect(batch.instances[0]!.instance.InstanceLifecycle).toBe("spot");
    });

    test("general gets one more node as requests pass 70%, and no pod waits for it", async () => {
      const [first] = general.nodes;
      const allocatable = mib(first!.status.allocatable.memory);
      web = await Workload.create(rig, "web", allocatable * 0.04, inPool("general"));
      const below = Math.floor((0.69 - general.requested / allocatable) / 0.04);
      expect(await general.peakDuring(() => web.run(below), 12)).toBe(1);
      expect(general.requested / allocatable).toBeGreaterThan(0.65);

      const grow = () => web.run(below + 2).then(() => general.reaches(2));
      expect(await general.peakDuring(grow, 5)).toBe(2);
      expect(new Set(web.pods.map(({ spec }) => spec.nodeName))).toEqual(new Set([first!.metadata.name]));
    });

    test("a spot notice drains the node, and its pod runs on another", async () => {
      rig.kubelets.cniSeconds = 0;
      const [{ id }, [pod]] = [batch.instances[0]!, jobs.pods];
      const evictedFirst = until(
        "the eviction",
        () => !jobs.pods.some((p) => p.metadata.uid === pod!.metadata.uid),
      ).then(() => rig.aws.instances.all.has(id));
      const detail = { "instance-id": id, "instance-action": "terminate" };
      await putEvent(rig.aws, "aws.ec2", "EC2 Spot Instance Interruption Warning", detail);
      expect(await evictedFirst).toBe(true);
      const moved = () => !rig.aws.instances.all.has(id) && jobs.pods.some(isReady);
      await until(() => `the pod to move.\n${describeCluster(rig)}`, moved);
      await batch.reaches(1);
    });

    test("a pool of categories gets no micro, and a startup taint starts no second node", async () => {
      const small = new Pool(rig, "small");
      const tiny = await Workload.create(rig, "tiny", 16, inPool("small", "small"));
      expect(await small.peakDuring(() => tiny.scale(1).then(() => small.reaches(1, 120)), 15)).toBe(1);
      expect(small.instances[0]!.instance.InstanceType).toMatch(/\.small$/);
      await must(rig.kubectl(["taint", "node", small.nodes[0]!.metadata.name, "example.com/warming-"]));
      await tiny.run(1);
    });

    test("both shrink when the pods go", async () => {
      await Promise.all([web.run(0), jobs.run(0)]);
      await Promise.all([general.reaches(1), batch.reaches(0)]);
    });

    test("a second plan is empty", () => checkPlanIsEmpty(rig));

    test("destroy has Karpenter terminate its instances, and leaves nothing", async () => {
      expect(rig.controllers.refusals).toEqual([]);
      await must(rig.terraform(["destroy", "-auto-approve"]));
      expect(await checkNothingLeft(rig, before)).toEqual([]);
    });

    // RBAC is checked before the destroy, in which Helm deletes a controller's role while its pod still runs.
    test("IAM allowed every call", () => {
      expect([...rig.aws.iam.denied]).toEqual([]);
      const ec2 = ["CreateFleet", "CreateTags", "TerminateInstances", "DeleteLaunchTemplate"].map((a) => `ec2:${a}`);
      for (const call of [...ec2, "iam:PassRole", "sqs:DeleteMessage"]) {
        expect(rig.aws.iam.allowed).toContain(`${role} ${call}`);
      }
    });
  });
}
