import { checkPlanIsEmpty, must, Rig } from "../rig";
import type { Program } from "../rig/process";
import { describeWith } from "../rig/programs";
import {
  addressesOf,
  callsOf,
  cordoned,
  marks,
  NEW,
  ON_AWS,
  untilStatus,
  useNewerTalosctl,
  Watchdog,
} from "../support/operations";
import { inPool, Pool } from "../support/scaling";

describeWith({ programs: ["talosctl-1.13"] }, "An upgrade that is killed at each step, and run again", () => {
  let rig: Rig, watchdog: Watchdog, pool: Pool, running: Program | undefined, stoppedAt: string | undefined;
  const killedAt = new Set<string>();

  /** Kills the command the first time that it gets to a moment, before it hears the answer. */
  async function reach(moment: string) {
    if (!running || stoppedAt || killedAt.has(moment)) return;
    killedAt.add((stoppedAt = moment));
    await running.kill();
  }

  /** Returns the output of the run that got to the end. */
  async function upgradeThroughKills() {
    for (;;) {
      stoppedAt = undefined;
      running = rig.startClusters(["upgrade", "aws", "--yes"]);
      const { ok, output } = await running.done;
      running = undefined;
      if (!stoppedAt) return ok ? output : Promise.reject(new Error(`After ${[...killedAt].at(-1)}:\n${output}`));
      // A lock takes 30 seconds to expire, so only some runs wait for that.
      if (killedAt.size % 8 !== 1)
        await must(rig.kubectl(["delete", "lease", "cdktf-clusters", "--namespace=kube-system"]));
    }
  }

  beforeAll(async () => {
    rig = await Rig.start({
      name: "aws",
      variables: JSON.stringify(ON_AWS),
      images: [{ talosVersion: NEW.talos_version }],
    });
    useNewerTalosctl(rig);
    rig.kubelets.staticPods = true;
    await rig.apply();
    await untilStatus(rig);
    pool = new Pool(rig, "general");
    watchdog = new Watchdog(rig);
    await watchdog.guard("anywhere", 4, 3);
    await watchdog.guard("pooled", 3, 2, inPool("general"));
    // The next run then finds the node still on its old version, and stopping.
    Object.assign(rig.talos, { stopSeconds: 6, rebootSeconds: 3 });
    rig.talos.shims.push(async ({ method, node, body }, next) => {
      const answer = await next();
      if (/^(EtcdSnapshot|EtcdForfeitLeadership|Upgrade)$/.test(method))
        await reach(`${method} ${method === "Upgrade" ? node.address : ""}`);
      if (method === "ApplyConfiguration")
        await reach(`${method} ${node.address} ${body.data.toString().split("v1.35.2").length}`);
      if (method === "List" && body.type.startsWith("Manifests")) await reach("the manifests");
      return answer;
    });
    rig.aws.shims.unshift(async (request, next) => {
      const response = await next(request);
      const instance = /i-[0-9a-f]+/.exec(request.body.toString())?.[0];
      if (/^(CreateTags|DetachInstances|TerminateInstances)$/.test(request.action))
        await reach(`${request.action} ${instance}`);
      return response;
    });
    rig.kubelets.api.watch(
      "/api/v1/nodes",
      ({ metadata, spec }) => void (spec.unschedulable && reach(`cordon ${metadata.name}`)),
    );
    await rig.edit(NEW);
  });
  afterAll(() => rig?.stop());

  test("every fixed node is upgraded once", async () => {
    expect(await upgradeThroughKills()).toContain("Next, deploy");
    const kinds = [...killedAt].map((moment) => moment.split(" ")[0]);
    const count = (kind: string) => kinds.filter((each) => each === kind).length;
    expect(
      ["EtcdSnapshot", "cordon", "EtcdForfeitLeadership", "Upgrade", "ApplyConfiguration", "the"].map(count),
    ).toEqual([1, 4, 1, 4, 16, 1]);
    expect(callsOf(rig, "upgrade", "reboot").sort()).toEqual(Object.values(await addressesOf(rig)).sort());
    expect((await must(rig.kubectl(["get", "secrets", "--namespace=kube-system"]))).stdout).toContain(
      "bootstrap-token-",
    );
  }, 1_800_000);

  test("every pool node is replaced once", async () => {
    await rig.apply();
    const launched = new Set(pool.instances.map(({ id }) => id));
    rig.aws.instances.listeners.push(() => pool.instances.forEach(({ id }) => launched.add(id)));
    killedAt.clear();
    expect(await pool.peakDuring(upgradeThroughKills)).toBe(3);
    const ofOneNode = ["CreateTags", "DetachInstances", "cordon", "TerminateInstances"];
    expect([...killedAt].map((moment) => moment.split(" ")[0])).toEqual(["EtcdSnapshot", ...ofOneNode, ...ofOneNode]);
    expect([launched.size, pool.instances.length]).toEqual([4, 2]);
  });

  test("it ends as one that nobody killed", async () => {
    const { nodes, pools } = await untilStatus(rig);
    expect([...nodes, ...pools[0].nodes]).toMatchObject(
      Array(6).fill({ talosVersion: "1.13.9", kubeletVersion: "1.35.2" }),
    );
    expect([[...watchdog.breaches], watchdog.fewestMembers, cordoned(rig), marks(rig)]).toEqual([[], 2, [], []]);
    await checkPlanIsEmpty(rig);
  });
});
