import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeUpstream } from "../support/upstream";
import { checkPlanIsEmpty, must, Rig, run, until } from "./rig";
import type { TalosShim } from "./rig/talos/cluster";
import {
  callsOf,
  clusters,
  cordoned,
  expectNoSecret,
  finishReplacement,
  followManual,
  guardedWorkload,
  marks,
  OLD,
  onMetal,
  onPath,
  serverAddress,
  status,
  typeCommands,
  untilStatus,
  Watchdog,
} from "./support/operations";

const NODES = ["cp-01", "cp-02", "cp-03", "wn-01", "wn-02"];

describeUpstream("Running a cluster on bare metal", () => {
  let rig: Rig;
  const node = (name: string) => rig.talos.node(serverAddress(name));
  const refusal = async (command: string, ...args: string[]) => {
    const { code, output } = await clusters(rig, command, ...args);
    expect([code, output]).toEqual([1, expect.not.stringMatching(/\n +at /)]);
    return output;
  };
  const withShim = <T>(shim: TalosShim, action: () => Promise<T>) => {
    rig.talos.shims.push(shim);
    return action().finally(() => rig.talos.shims.pop());
  };
  beforeAll(async () => {
    rig = await Rig.start({ name: "metal", variables: JSON.stringify(onMetal(...NODES)) });
  });
  beforeEach(() => (rig.talos.calls.length = 0));
  afterAll(() => rig?.stop());

  test("a stack that is not deployed gets a clear error", async () => {
    expect(await refusal("status")).toContain("Terraform has not run in cdktf.out/stacks/metal");
    await must(rig.terraform(["version"]));
    expect(await refusal("upgrade")).toContain("metal: is not deployed");
    await rig.apply();
    await untilStatus(rig);
  });

  test("the credentials are private, ignored by git, and work", async () => {
    const commands = `git init -q\n${followManual("Fetch the credentials")[0]}kubectl get nodes -o name\ntalosctl -n ${serverAddress("wn-01")} version\ngit status --short -uall`;
    const { stdout, output } = await typeCommands(rig, commands);
    expect(stdout).toMatch(/node\/wn-02[^]*Tag: +v1.12.11[^]*envs\//);
    expect(stdout).not.toContain(".clusters");
    const modes = ["kubeconfig", "talosconfig"].map(
      (file) => statSync(join(rig.project.dir, ".clusters/metal", file)).mode & 0o777,
    );
    expect(modes).toEqual([0o600, 0o600]);
    await expectNoSecret(rig, output);
  });

  test("the status is the cluster's own, whatever the default contexts are", async () => {
    const decoy = join(rig.project.dir, "decoy");
    writeFileSync(decoy, "{ not a config");
    const { stdout } = await must(
      rig.clusters(["status", "metal"], { env: { KUBECONFIG: decoy, TALOSCONFIG: decoy } }),
    );
    expect(stdout).toMatch(/^cp-01 +control-plane +192.168.30.31 +yes +1.12.11 +1.34.1 +etcd leader$/m);
    expect(stdout).toMatch(/^etcd: +has a quorum, with 3 healthy of 3/m);
    expect(stdout).toMatch(/^Credentials: +kubeconfig until \d{4}-\d\d-\d\d, talosconfig until/m);
    await expectNoSecret(rig, stdout + JSON.stringify(await status(rig)));
  });

  test("the status reports what it can while either API is down", async () => {
    await rig.kubernetes.down();
    const withoutKubernetes = await status(rig).finally(() => rig.kubernetes.up());
    expect(withoutKubernetes).toMatchObject({
      problems: [expect.stringContaining("Kubernetes API does not answer")],
      etcd: { hasQuorum: true },
    });
    expect(withoutKubernetes.nodes).toMatchObject(Array(5).fill({ ready: true, talosVersion: "1.12.11" }));
    const withoutTalos = await withShim(
      () => Promise.reject(new Error("apid is down")),
      () => status(rig),
    );
    expect(withoutTalos.nodes).toMatchObject(
      Array(5).fill({ ready: false, talosVersion: "1.12.11", kubeletVersion: "1.34.1" }),
    );
    expect(withoutTalos.problems).toContainEqual(expect.stringMatching(/^wn-01 does not answer .*apid is down/));
  });

  test("a stopped worker and an add-on without pods are problems, which an upgrade refuses", async () => {
    node("wn-02").health = "down";
    rig.kubelets.unpullable = /broken/;
    await must(rig.kubectl(["create", "deployment", "dns", "--image=broken", "--namespace=kube-system"]));
    const { problems } = await untilStatus(rig, ({ problems }) => problems.length === 2);
    expect(problems).toEqual([
      expect.stringMatching(/^wn-02 does not answer/),
      "the add-on kube-system/dns has 0 of 1 pods ready",
    ]);
    expect(await refusal("upgrade", "--yes")).toContain("metal is not healthy, so nothing was changed");
    node("wn-02").health = "healthy";
    await must(rig.kubectl(["delete", "deployment", "dns", "--namespace=kube-system"]));
    await untilStatus(rig);
  });

  test("a talosctl that is missing or of another version gets a clear error", async () => {
    const restore = onPath(rig, "talosctl", (path) =>
      writeFileSync(path, "#!/bin/sh\necho Talos v1.9.5\n", { mode: 0o755 }),
    );
    expect(await refusal("status").finally(restore)).toContain("talosctl 1.9 is not supported; install talosctl 1.12");
    const bin = join(rig.project.dir, "only-terraform");
    mkdirSync(bin);
    await must(run("sh", ["-c", `ln -s "$(command -v terraform)" "${bin}"`]));
    expect((await rig.clusters(["status", "metal"], { env: { PATH: bin } })).output).toContain(
      "talosctl cannot be run (ENOENT); install",
    );
  });

  describe("an upgrade", () => {
    const NEXT = { talos_version: "v1.12.12" };
    const upgrade = (...args: string[]) => refusal("upgrade", "--yes", ...args);

    test.each([
      [
        { talos_version: "v1.13.9", kubernetes_version: "1.36.1" },
        "goes up one minor version at a time; set kubernetes_version to a release of 1.35 first",
      ],
      [{ kubernetes_version: "1.33.5" }, "Kubernetes 1.34 runs, and cannot go back to 1.33"],
    ])("refuses %j", async (edit, message) => {
      await rig.edit(edit);
      expect(await upgrade().finally(() => rig.edit(OLD))).toContain(message);
      expect(rig.talos.calls).toEqual([]);
    });

    test("changes nothing unless it is told yes", async () => {
      await rig.edit(NEXT);
      expect(await refusal("upgrade")).toMatch(
        /5\. Drain wn-01, and restart it with Talos 1.12.12 in place of 1.12.11[^]*nothing was changed/,
      );
      await must(clusters(rig, "upgrade", "--dry-run"));
      expect([rig.talos.calls, marks(rig)]).toEqual([[], []]);
    });

    test("stops at a drain that cannot finish, and refuses a second run meanwhile", async () => {
      await guardedWorkload(rig, "pinned", 1, 1, { nodeName: "cp-02" });
      const running = rig.startClusters(["upgrade", "metal", "--yes", "--drain-timeout=25"]);
      await running.until(/draining cp-02/);
      expect(await refusal("node reboot", "wn-01", "--yes")).toMatch(/clusters upgrade on .* is changing this cluster/);
      const { code, output } = await running.done;
      expect([code, output]).toEqual([
        1,
        expect.stringMatching(
          /budget keeps default\/pinned-\S+ from leaving[^]*step 2 of 6[^]*cp-02 has not restarted/,
        ),
      ]);
      expect([rig.talos.calls, cordoned(rig), marks(rig)]).toEqual([[], [], []]);
      await must(rig.kubectl(["delete", "deployment,poddisruptionbudget", "pinned"]));
    });

    test("stops at a pod that nothing would start again", async () => {
      await must(rig.kubectl(["run", "bare", "--image=bare", '--overrides={"spec":{"nodeName":"cp-02"}}']));
      expect(await upgrade()).toContain("cp-02 cannot be drained: no controller would start default/bare again");
      await must(rig.kubectl(["delete", "pod", "bare"]));
    });

    test("stops at a node that does not come back, with all others untouched", async () => {
      const dies: TalosShim = ({ method, node }, next) =>
        next().finally(() => method === "Upgrade" && (node.health = "down"));
      expect(await withShim(dies, () => upgrade("--timeout=8"))).toMatch(
        /after 8 seconds, cp-02 does not answer[^]*stays cordoned/,
      );
      expect(await upgrade("--timeout=1")).toContain("metal is not healthy");
      expect([callsOf(rig, "upgrade", "apply", "reboot"), cordoned(rig)]).toEqual([
        [serverAddress("cp-02")],
        ["cp-02"],
      ]);
      node("cp-02").health = "healthy";
    });

    test("stops at a node that goes back to its old image", async () => {
      const rollsBack: TalosShim = ({ method, node }, next) =>
        next().finally(() => method === "Upgrade" && (node.version = OLD.talos_version));
      expect(await withShim(rollsBack, upgrade)).toMatch(
        /Uncordon cp-02[^]*cp-03 came back with its old image, of Talos 1.12.11/,
      );
      expect([callsOf(rig, "upgrade"), cordoned(rig)]).toEqual([[serverAddress("cp-03")], ["cp-03"]]);
    });

    test("goes on from there, and leaves a node cordoned that somebody else had cordoned", async () => {
      await must(rig.kubectl(["cordon", "wn-02"]));
      await must(clusters(rig, "upgrade", "--yes"));
      expect(callsOf(rig, "upgrade")).toEqual(["cp-03", "cp-01", "wn-01", "wn-02"].map(serverAddress));
      await until("the Nodes", () => marks(rig).length === 0);
      expect(cordoned(rig)).toEqual(["wn-02"]);
      await must(rig.kubectl(["uncordon", "wn-02"]));
    });

    test("reboots only the nodes whose config is staged", async () => {
      await rig.edit({ worker_patches: [{ machine: { env: { GREETING: "hello" } } }] });
      await rig.apply();
      expect((await status(rig)).pending).toEqual(["wn-01, wn-02: a config waits for a reboot; run clusters upgrade"]);
      await must(typeCommands(rig, followManual("Reboot a node")[0]!, "y\n"));
      await must(clusters(rig, "upgrade", "--yes"));
      expect(callsOf(rig, "reboot", "upgrade")).toEqual(["wn-01", "wn-02"].map(serverAddress));
      expect(node("wn-02").running!.machine.env).toEqual({ GREETING: "hello" });
      await untilStatus(rig);
    });
  });

  describe("with a dead control plane", () => {
    let watchdog: Watchdog;
    beforeAll(async () => {
      watchdog = new Watchdog(rig);
      node("cp-02").health = "down";
      await untilStatus(rig, ({ nodes }) => !nodes[1].ready);
    });
    afterAll(() => watchdog.stop());

    test.each(["reboot", "remove", "replace"])("node %s refuses a live one", async (action) => {
      expect(await refusal(`node ${action}`, "cp-01", "--yes")).toMatch(
        /without cp-01, etcd would have 1 healthy of [23] members/,
      );
      expect([rig.talos.calls, cordoned(rig)]).toEqual([[], []]);
    });

    test("a restore is refused, and so is the name of no node", async () => {
      expect(await refusal("etcd restore", "--confirm=small")).toContain("etcd has a quorum, so nothing was restored");
      expect(await refusal("node replace", "cp2")).toContain('has no deployed node "cp2"; use one of cp-01, cp-02');
    });

    test("the manual's command replaces it", async () => {
      const { stdout } = await typeCommands(rig, followManual("Replace or remove a node")[0]!, "yes\n");
      expect(rig.talos.etcd!.members.map(({ hostname }) => hostname)).toEqual(["cp-01", "cp-03"]);
      reinstall("cp-02");
      await finishReplacement(rig, stdout);
      expect((await untilStatus(rig)).etcd.members).toHaveLength(3);
      expect([...watchdog.breaches]).toEqual([]);
    });
  });

  /** Puts an empty disk into a server, and starts it. */
  function reinstall(name: string) {
    const server = node(name);
    server.powerOff();
    server.wipe([]);
    server.health = "healthy";
    server.boot();
  }

  test("a live worker is drained, erased and removed, by the edit that is printed", async () => {
    const workload = await guardedWorkload(rig, "web", 4, 3);
    const { stdout } = await must(clusters(rig, "node remove", "wn-02", "--yes"));
    expect(stdout).toMatch(/drop wn-02 from nodes, and set:\n +remove_nodes = \["wn-02"\]/);
    expect([callsOf(rig, "reset"), node("wn-02").isUp]).toEqual([[serverAddress("wn-02")], false]);
    expect(workload.pods.filter(({ spec }) => spec.nodeName === "wn-02")).toEqual([]);
    await rig.edit({ nodes: onMetal(...NODES.slice(0, 4)).nodes, remove_nodes: ["wn-02"] });
    await typeCommands(rig, /npx clusters synth .*/.exec(stdout)![0]);
    expect((await untilStatus(rig)).nodes).toHaveLength(4);
  });

  describe("without a quorum", () => {
    let snapshot: string;
    const restore = (file: string, ...args: string[]) =>
      refusal("etcd restore", "--from", file, "--confirm=small", ...args);
    beforeAll(async () => {
      await must(rig.kubectl(["create", "secret", "generic", "before", "--from-literal=password=kept"]));
      const { stdout } = await typeCommands(rig, followManual("Back up etcd")[0]!);
      snapshot = join(rig.project.dir, /Saved (\S+),/.exec(stdout)![1]!);
      await must(rig.kubectl(["create", "configmap", "after"]));
      node("cp-01").health = node("cp-02").health = "down";
    });

    test("the status says so, and there is no backup", async () => {
      expect((await status(rig)).problems).toContain("etcd has no quorum, or no control plane can be reached");
      expect(await refusal("etcd backup")).toContain("etcd has no quorum");
    });

    test("a restore changes nothing with a bad snapshot or the wrong name", async () => {
      const [bytes, bad] = [readFileSync(snapshot), join(rig.project.dir, "bad snapshot")];
      writeFileSync(bad, Buffer.concat([bytes.subarray(0, -33), Buffer.from([~bytes.at(-33)!]), bytes.subarray(-32)]));
      expect(await restore(bad)).toContain("is damaged");
      expect(await restore("missing.snapshot")).toContain("missing.snapshot: cannot be read (ENOENT)");
      expect(await refusal("etcd restore")).toContain("was not deployed with etcd_backup");
      expect(await refusal("etcd restore", "--from", snapshot, "--confirm=metal")).toContain("not the cluster's name");
      expect(rig.talos.calls).toEqual([]);
    });

    test("a restore brings the objects back, also if it was killed once, and the dead are then replaced", async () => {
      const killed = rig.startClusters(["etcd", "restore", "metal", "--from", snapshot, "--confirm=small"]);
      await killed.until(async () => callsOf(rig, "reset").length > 0);
      await killed.kill();
      await until("cp-03", () => node("cp-03").isUp);
      const command = `${followManual("Restore etcd")[0]!.trim()} --from "${snapshot}"`;
      const { stdout } = await typeCommands(rig, command, "small\n");
      expect(callsOf(rig, "reset", "bootstrap")).toEqual(Array(2).fill(serverAddress("cp-03")));
      expect(readdirSync(join(rig.project.dir, ".clusters/metal"))).toContainEqual(
        expect.stringMatching(/^cp-03-.*\.db$/),
      );
      const secret = await must(rig.kubectl(["get", "secret", "before", "--output=jsonpath={.data.password}"]));
      expect([atob(secret.stdout), (await rig.kubectl(["get", "configmap", "after"])).ok]).toEqual(["kept", false]);

      await untilStatus(rig, ({ nodes }) => nodes[2].ready);
      await until(
        "the dead Nodes",
        () =>
          rig.kubelets.nodes.filter(({ status }) => status.conditions.some(({ status }: any) => status === "Unknown"))
            .length === 2,
      );
      const replacements = stdout.match(/npx clusters node replace .*/g)!;
      expect(replacements).toHaveLength(2);
      for (const line of replacements) {
        const printed = await typeCommands(rig, line, "yes\n");
        reinstall(line.slice(-5));
        await finishReplacement(rig, printed.stdout);
      }
      expect((await untilStatus(rig)).etcd.members).toHaveLength(3);
      await checkPlanIsEmpty(rig);
    });
  });
});
