import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { checkPlanIsEmpty, must, Rig, until } from "../rig";
import { describeWith } from "../rig/programs";
import {
  callsOf,
  clusters,
  cordoned,
  guardedWorkload,
  marks,
  onMetal,
  serverAddress,
  status,
  untilStatus,
  useNewerTalosctl,
  Watchdog,
} from "../support/operations";
import { inPool, Pool, quickAutoscalers, Workload } from "../support/scaling";

const VARIABLES = {
  ...onMetal("cp-01", "wn-01"),
  kubernetes_version: "1.35.2",
  enable_kubespan: true,
  region: "eu-west-1",
  availability_zones: ["eu-west-1a"],
  worker_pools: { burst: { instance_types: ["m6i.large", "m6a.large"], spot: true, min_size: 0, max_size: 3 } },
};

/** Talos 1.12, which the pool runs until the end, does not support this Kubernetes. */
const NEXT = { talos_version: "v1.13.9", kubernetes_version: "1.36.1", talos_extensions: ["siderolabs/iscsi-tools"] };
const OWN_AMI = "ami-0aaaa1111bbbb2222";

describeWith(
  { programs: ["cluster-autoscaler", "talosctl-1.13"], charts: true },
  "An upgrade of a hybrid cluster under Cluster Autoscaler",
  () => {
    let rig: Rig, pool: Pool, workload: Workload, old: string[];
    const upgrade = (...args: string[]) =>
      clusters(rig, "upgrade", "--yes", `--factory=${rig.talos.factory.url}`, ...args);
    const ids = () => pool.instances.map(({ id }) => id);
    beforeAll(async () => {
      rig = await Rig.start({
        name: "burst",
        variables: JSON.stringify(VARIABLES),
        images: [{ id: OWN_AMI }],
        ...quickAutoscalers(4),
      });
      rig.kubelets.staticPods = true;
      await rig.apply();
      pool = new Pool(rig, "burst");
      // Each pod takes most of a node.
      workload = await Workload.create(rig, "large", 5000, inPool("burst"));
      await workload.run(2);
      await untilStatus(rig);
      old = ids();
      await rig.edit({ ...NEXT, talos_ami: OWN_AMI });
    });
    afterAll(() => rig?.stop());

    test("it needs leave to stop the only control plane, and a talosctl that knows the new Kubernetes", async () => {
      const { code, output } = await upgrade();
      expect([code, output]).toEqual([
        1,
        expect.stringMatching(/add --allow-quorum-loss[^]*talosctl 1.12 cannot upgrade Kubernetes on Talos 1.13/),
      ]);
      expect(callsOf(rig, "upgrade")).toEqual([]);
    });

    test("the servers get the new extension and Kubernetes, while the pool waits for the deploy", async () => {
      useNewerTalosctl(rig);
      await must(upgrade("--allow-quorum-loss"));
      expect(callsOf(rig, "upgrade")).toEqual(["cp-01", "wn-01"].map(serverAddress));
      const { nodes, pools } = await status(rig);
      expect(nodes).toMatchObject(
        Array(2).fill({ extensions: ["iscsi-tools"], kubeletVersion: "1.36.1", runsWantedImage: true }),
      );
      expect([pools[0].needsDeploy, ids()]).toEqual([true, old]);
      await rig.apply();
    });

    test("a new node that does not get ready stops it, and the old ones go on serving", async () => {
      rig.kubelets.bootSeconds = 600;
      const { code, output } = await upgrade("--timeout=10");
      expect([code, output]).toEqual([1, expect.stringMatching(/has 1 of 2 nodes ready[^]*still runs and is billed/)]);
      expect([old.every((id) => ids().includes(id)), cordoned(rig), marks(rig)]).toEqual([true, [], []]);
      expect((await status(rig)).pools[0].nodes.filter(({ detached }: any) => detached)).toHaveLength(1);
    });

    test("so does a drain that cannot finish, and the autoscaler leaves the empty new node alone meanwhile", async () => {
      await must(rig.kubectl(["create", "poddisruptionbudget", "large", "--selector=app=large", "--min-available=2"]));
      const running = rig.startClusters(["upgrade", "burst", "--yes", "--drain-timeout=25"]);
      await running.until(/waiting: the pool/);
      rig.kubelets.bootSeconds = 0;
      await running.until(/draining/);
      const during = ids();
      const removed: string[] = [];
      rig.aws.instances.listeners.push(
        () => void (running.output.includes("error") || removed.push(...during.filter((id) => !ids().includes(id)))),
      );
      expect((await running.done).output).toMatch(/budget keeps default\/large-\S+ from leaving/);
      expect([during.length, removed]).toEqual([3, []]);
      await must(rig.kubectl(["delete", "poddisruptionbudget", "large"]));
    });

    test("then it replaces both, leaves alone an instance that somebody else has detached, and the pool scales again", async () => {
      const watchdog = new Watchdog(rig);
      await watchdog.guard("small", 3, 2, inPool("burst"));
      await must(upgrade());
      watchdog.stop();
      expect([ids().filter((id) => old.includes(id)), [...watchdog.breaches], marks(rig)]).toEqual([[], [], []]);
      await untilStatus(rig);
      await checkPlanIsEmpty(rig);

      await must(rig.kubectl(["delete", "deployment,poddisruptionbudget", "small"]));
      await workload.run(1);
      await pool.reaches(1, 120);
      const [theirs] = ids();
      const detach = {
        AutoScalingGroupName: "small-burst",
        InstanceIds: [theirs!],
        ShouldDecrementDesiredCapacity: true,
      };
      await new AutoScaling(rig.aws.config).detachInstances(detach);
      await guardedWorkload(rig, "still-there", 1, 0, inPool("burst"));
      await until("the upgrade", async () => (await upgrade()).stdout === "burst is up to date.\n");
      expect([ids(), rig.controllers.refusals]).toEqual([[theirs], []]);
    });
  },
);
