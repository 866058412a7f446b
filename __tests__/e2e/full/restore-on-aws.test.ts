import { EC2 } from "@aws-sdk/client-ec2";
import { checkPlanIsEmpty, must, Rig, run, until } from "../rig";
import { describeWith } from "../rig/programs";
import {
  clusters,
  finishReplacement,
  followManual,
  NEW,
  ON_AWS,
  status,
  typeCommands,
  untilStatus,
  Watchdog,
} from "../support/operations";
import { fixedNodes } from "../support/talos-aws";
import { runBackup } from "../support/workloads";

describeWith({ programs: ["talos-backup"] }, "Recovery on AWS, by the manual's commands", () => {
  const [replace, restore] = ["Replace or remove a node", "Restore etcd"].map((heading) =>
    followManual(heading)[0]!.trim(),
  );
  const identity = `${process.env.HOME}/age-key`;
  let rig: Rig;

  async function terminate(...names: string[]) {
    const nodes = await fixedNodes(rig);
    await new EC2(rig.aws.config).terminateInstances({ InstanceIds: names.map((name) => nodes[name]!.InstanceId!) });
  }

  const configMaps = async () => (await must(rig.kubectl(["get", "configmaps", "--output=name"]))).stdout;

  /** The restored Nodes are as the snapshot has them, until Kubernetes misses their kubelets. */
  const untilNodesReady = (count: number) =>
    until(
      "the dead Nodes",
      () =>
        rig.kubelets.nodes.filter(({ status }) =>
          status.conditions.some(({ type, status }: any) => type === "Ready" && status === "True"),
        ).length === count,
    );

  beforeAll(async () => {
    await must(run("age-keygen", ["-o", identity]));
    const age_recipient = (await must(run("age-keygen", ["-y", identity]))).stdout.trim();
    // The schedule is one that no run of the test meets.
    const etcd_backup = { age_recipient, schedule: "0 0 29 2 *" };
    const variables = { ...ON_AWS, ...NEW, worker_count: 1, worker_pools: {}, etcd_backup };
    rig = await Rig.start({ name: "aws", variables: JSON.stringify(variables) });
    await rig.apply();
    await untilStatus(rig);
  });
  afterAll(() => rig?.stop());

  test("a dead control plane is replaced, and the quorum holds", async () => {
    const watchdog = new Watchdog(rig);
    await terminate("cp-02");
    await untilNodesReady(3);
    await finishReplacement(rig, (await typeCommands(rig, replace!, "yes\n")).stdout);
    expect((await untilStatus(rig)).etcd.members.map(({ name }: any) => name).sort()).toEqual([
      "cp-01",
      "cp-02",
      "cp-03",
    ]);
    watchdog.stop();
    expect([...watchdog.breaches]).toEqual([]);
  });

  test("a backup to the bucket runs the scheduled job", async () => {
    expect((await must(clusters(rig, "etcd backup", "--bucket"))).stdout).toMatch(/^Stored a backup in s3:/m);
    expect((await must(rig.kubectl(["get", "jobs", "--namespace=etcd-backup"]))).stdout).toMatch(
      /etcd-backup-manual-\d+ +Complete/,
    );
  });

  test("without a quorum, the latest of the real job's backups is restored, and the dead are replaced", async () => {
    await runBackup(rig);
    await must(rig.kubectl(["create", "configmap", "backed-up"]));
    await new Promise((resolve) => setTimeout(resolve, 1100));
    await runBackup(rig);
    await must(rig.kubectl(["create", "configmap", "too-late"]));
    await terminate("cp-01", "cp-03");
    expect(await status(rig)).toMatchObject({
      etcd: { hasQuorum: false },
      backups: { last: expect.stringMatching(/^\d{4}-/) },
    });
    await expect(typeCommands(rig, restore!, "small\n")).rejects.toThrow(
      "is encrypted; name the age key with --identity",
    );

    const { stdout } = await typeCommands(rig, `${restore} --identity "${identity}"`, "small\n");
    expect(await configMaps()).toMatch(/^(?![^]*too-late)[^]*backed-up/);
    await untilNodesReady(2);
    const printed = [];
    for (const line of stdout.match(/npx clusters node replace .*/g)!)
      printed.push((await typeCommands(rig, line, "yes\n")).stdout);
    expect(printed[0]).toContain("Also down: cp-03.");
    await finishReplacement(rig, printed[1]!, { rebuild_nodes: ["cp-01", "cp-03"] });
    expect((await untilStatus(rig)).etcd.members).toHaveLength(3);
    await checkPlanIsEmpty(rig);
  });

  test("with no control plane left, they are rebuilt and then restored", async () => {
    const all = ["cp-01", "cp-02", "cp-03"];
    await terminate(...all);
    await expect(typeCommands(rig, restore!, "small\n")).rejects.toThrow("no control plane answers");
    await rig.edit({ rebuild_nodes: all });
    await typeCommands(rig, followManual("Rebuild every control plane", "state-and-recovery.md")[0]!);
    await typeCommands(rig, `${restore} --identity "${identity}"`, "small\n");
    expect(await configMaps()).toContain("backed-up");
    await rig.edit({ rebuild_nodes: undefined });
    await rig.apply();
    expect((await untilStatus(rig)).etcd.members).toHaveLength(3);
    await checkPlanIsEmpty(rig);
  });
});
