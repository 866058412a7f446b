import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, must, shippedVariables } from "../rig";
import { proxmoxOf } from "../rig/on-premises";
import { addressOf, deployed, NODES } from "../support/on-premises";
import {
  callsOf,
  clusters,
  finishReplacement,
  followManual,
  status,
  typeCommands,
  untilStatus,
  Watchdog,
} from "../support/operations";

describeUpstream("Running envs/proxmox.tfvars", () => {
  const rig = deployed("proxmox", shippedVariables("proxmox"), (started) => started.apply());
  let watchdog: Watchdog;
  beforeAll(async () => {
    await untilStatus(rig());
    watchdog = new Watchdog(rig());
    await watchdog.guard("web", 4, 3);
  });

  test("etcd's live leader hands over, leaves and gets a new VM", async () => {
    const before = proxmoxOf(rig()).named("demo-proxmox-cp-01");
    const { stdout } = await must(clusters(rig(), "node replace", "cp-01", "--yes"));
    expect(stdout).toMatch(/Drain cp-01[^]*leadership[^]*Shut cp-01 down/);
    expect(
      rig()
        .talos.etcd!.members.map(({ hostname }) => hostname)
        .sort(),
    ).toEqual(["cp-02", "cp-03"]);
    // Run again, as if in the middle of an upgrade.
    await rig().edit({ kubernetes_version: "1.35.2" });
    expect((await must(clusters(rig(), "node replace", "cp-01", "--yes"))).stdout).toMatch(
      /^cp-01 is out of the cluster[^]*set kubernetes_version = "1.34.1"/,
    );
    await finishReplacement(rig(), stdout, { kubernetes_version: "1.34.1" });
    expect(proxmoxOf(rig()).named("demo-proxmox-cp-01")).not.toBe(before);
    expect((await untilStatus(rig())).etcd.members).toHaveLength(3);
  });

  test("Ctrl-C says where the command stopped, and leaves no credential behind", async () => {
    const TMPDIR = mkdtempSync(join(rig().project.dir, "tmp-"));
    rig().talos.rebootSeconds = 5;
    const running = rig().startClusters(["node", "reboot", "proxmox", "wn-01", "--yes"], { env: { TMPDIR } });
    await running.until(/waiting: wn-01/);
    const { code, output } = await running.interrupt();
    expect([code, output]).toEqual([130, expect.stringMatching(/stopped at step 1 of 1[^]*stays cordoned/)]);
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith("clusters-"))).toEqual([]);
    rig().talos.rebootSeconds = 1;
    expect((await must(clusters(rig(), "upgrade", "--yes"))).stdout).toMatch(/holds the lock[^]*Uncordon wn-01/);
    rig().talos.calls.length = 0;
  });

  test("new kernel arguments restart each node once, also if the deploy came first", async () => {
    await rig().edit({
      kernel_args: ["intel_iommu=on"],
      config_patches: [{ machine: { env: { GREETING: "hello" } } }],
    });
    await rig().apply();
    expect((await status(rig())).nodes).toMatchObject(Array(6).fill({ runsWantedImage: false, stagedConfig: true }));
    const { stdout } = await must(clusters(rig(), "upgrade", "--yes", `--factory=${rig().talos.factory.url}`));
    expect(stdout).toMatch(/proxmox is up to date.\n$/);
    expect(callsOf(rig(), "upgrade", "reboot").sort()).toEqual(NODES.map(addressOf));
    await untilStatus(rig());
    expect([[...watchdog.breaches], watchdog.fewestMembers]).toEqual([[], 2]);
    await checkPlanIsEmpty(rig());
  });

  test("with no backup, etcd is restored from a survivor's database", async () => {
    watchdog.stop();
    await must(rig().kubectl(["create", "configmap", "newest"]));
    for (const name of ["cp-01", "cp-03"]) rig().talos.node(addressOf(name)).health = "down";
    const copy = `${followManual("Fetch the credentials")[0]}talosctl -n ${addressOf("cp-02")} read /var/lib/etcd/member/snap/db > db`;
    await typeCommands(rig(), copy);
    const restore = (...more: string[]) =>
      clusters(rig(), "etcd restore", "--from=db", "--confirm=demo-proxmox", ...more);
    expect((await restore()).output).toContain("add --skip-hash-check");
    expect((await must(restore("--skip-hash-check"))).stdout).toContain("proxmox is restored");
    expect((await must(rig().kubectl(["get", "configmaps"]))).stdout).toContain("newest");
  });
});
