import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describeUpstream } from "../support/upstream";
import { checkPlanIsEmpty, must, Rig } from "./rig";
import { isReady } from "./rig/kubernetes/client";
import { findProgram } from "./rig/programs";
import {
  addressesOf,
  callsOf,
  clusters,
  cordoned,
  expectNoSecret,
  followManual,
  marks,
  NEW,
  OLD,
  ON_AWS,
  status,
  typeCommands,
  untilStatus,
  useNewerTalosctl,
  Watchdog,
} from "./support/operations";
import { inPool, Pool } from "./support/scaling";

describeUpstream("An upgrade of Talos and Kubernetes on AWS, by the manual's commands", () => {
  const [first, deploy, second] = followManual("Upgrade");
  let rig: Rig, watchdog: Watchdog, pool: Pool, at: Record<string, string>, oldInstances: string[];
  beforeAll(async () => {
    const images = [{ talosVersion: NEW.talos_version }];
    rig = await Rig.start({ name: "aws", variables: JSON.stringify(ON_AWS), images });
    rig.kubelets.staticPods = true;
    await rig.apply();
    at = await addressesOf(rig);
    pool = new Pool(rig, "general");
    await untilStatus(rig);
    oldInstances = pool.instances.map(({ id }) => id);
    watchdog = new Watchdog(rig);
    await watchdog.guard("anywhere", 4, 3);
    await watchdog.guard("pooled", 3, 2, inPool("general"));
    rig.talos.stopSeconds = 1;
  });
  afterAll(() => rig?.stop());

  test("the status shows what the edit leaves to do", async () => {
    expect((await must(clusters(rig, "upgrade"))).stdout).toBe("aws is up to date.\n");
    await rig.edit(NEW);
    const { code, stdout } = await clusters(rig, "status");
    expect(code).toBe(2);
    expect(stdout).toMatch(/^wn-01 +worker +\S+ +yes +1.12.11 \(wants 1.13.9\) +1.34.1 \(wants 1.35.2\)$/m);
    expect(stdout).toMatch(/^general +2\/2 +0 +1.12.11 \(wants 1.13.9\)/m);
    expect(stdout).toContain("cp-01, cp-02, cp-03, wn-01: not the file's Talos image");
    expect(stdout).not.toContain("Problems");
  });

  test("the first run upgrades the fixed nodes, the leader last of the control planes, and then Kubernetes", async () => {
    const leader = rig.talos.etcd!.leader!.address;
    expect((await clusters(rig, "upgrade", "--yes")).output).toContain("cannot upgrade Kubernetes on Talos 1.13");
    let output = "";
    // With talosctl 1.12 alone, Kubernetes must be upgraded while the nodes still run Talos 1.12.
    const edits = findProgram("talosctl-1.13") ? [NEW] : [{ talos_version: OLD.talos_version }, NEW];
    if (edits.length === 1) useNewerTalosctl(rig);
    for (const edit of edits) {
      await rig.edit(edit);
      output += (await typeCommands(rig, first!, "yes\n")).output;
    }
    const followers = [at["cp-01"], at["cp-02"], at["cp-03"]].filter((address) => address !== leader);
    expect(callsOf(rig, "upgrade", "reboot")).toEqual([...followers, leader, at["wn-01"]]);
    expect(rig.kubernetes.version).toBe("v1.35.2");
    expect((await status(rig)).nodes).toMatchObject(
      Array(4).fill({
        ready: true,
        cordoned: false,
        talosVersion: "1.13.9",
        kubeletVersion: "1.35.2",
        extensions: ["ecr-credential-provider"],
      }),
    );
    expect(pool.instances.map(({ id }) => id)).toEqual(oldInstances);
    expect(output).toMatch(/Next, deploy[^]*init -upgrade[^]*Then run this again[^]*clusters upgrade aws/);
    await expectNoSecret(rig, output);
    const folder = join(rig.project.dir, ".clusters/aws");
    const modes = readdirSync(folder).map((file) => statSync(join(folder, file)).mode & 0o777);
    expect(modes).toEqual(edits.map(() => 0o600));
  });

  test("after the deploy, the second run gives the pool a ready node before it takes each old one", async () => {
    await typeCommands(rig, deploy!);
    expect((await status(rig)).pending).toEqual([
      expect.stringMatching(/outdated in the pool general; run clusters upgrade/),
    ]);
    let fewest = Infinity;
    const count = () =>
      (fewest = Math.min(fewest, pool.nodes.filter((node) => isReady(node) && !node.spec.unschedulable).length));
    rig.kubelets.podListeners.add(count);
    rig.kubelets.bootSeconds = 3;
    const peak = await pool.peakDuring(() => typeCommands(rig, second!, "yes\n"));
    expect([fewest, peak]).toEqual([2, 3]);
    expect(pool.instances.filter(({ id }) => oldInstances.includes(id))).toEqual([]);
    expect((await untilStatus(rig)).pools[0].nodes).toMatchObject(
      Array(2).fill({ talosVersion: "1.13.9", kubeletVersion: "1.35.2" }),
    );
  });

  test("the quorum and the budgets held, no node restarted twice, nothing is left marked, and the plan is empty", async () => {
    expect([[...watchdog.breaches], watchdog.fewestMembers]).toEqual([[], 2]);
    expect(callsOf(rig, "upgrade", "reboot")).toHaveLength(4);
    expect([...cordoned(rig), ...marks(rig)]).toEqual([]);
    await checkPlanIsEmpty(rig);
  });
});
