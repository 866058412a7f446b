import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { METAL, server } from "../../support/on-premises";
import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, must, Rig, run, unprotectAndDestroy } from "../rig";
import { failure } from "../rig/talos/protocol";
import { RECOVERY_PAGE } from "../support/lock-outs";
import { talosctl } from "../support/talos";

const BOOTSTRAP = "talos_machine_bootstrap.cluster_bootstrap";
const SMALL = { ...METAL, cni: "flannel", nodes: { "cp-01": server(31), "wn-01": server(34) } };

async function importAsTheManualSays(rig: Rig, address: string) {
  const command = RECOVERY_PAGE.split("\n").find((line) => line.startsWith("printf") && line.includes(address))!;
  await must(run("sh", ["-c", command.replace("$STACK", rig.project.name)], { cwd: rig.project.dir }));
  await rig.apply();
  rmSync(join(rig.project.stackDir, "import.tf"));
}

describeUpstream("the talos provider's releases", () => {
  let rig: Rig;
  afterEach(() => rig?.stop());

  test.each(["v1.12.11", "v1.13.9"])(
    "on Talos %s, a bootstrap whose answer was lost is recovered by the manual's import",
    async (version) => {
      rig = await Rig.start({ name: "lost", variables: JSON.stringify({ ...SMALL, talos_version: version }) });
      // Only the wait is shortened. With the product's own, the real provider would go on for half an hour.
      const quick = { talos_machine_bootstrap: { cluster_bootstrap: { timeouts: { create: "10s" } } } };
      rig.project.writeStackFile("quick_override.tf.json", { resource: quick });
      rig.talos.shims.push(async ({ method }, next) => {
        const answer = await next();
        if (method === "Bootstrap") throw failure("UNAVAILABLE", "error reading from server: EOF");
        return answer;
      });
      await expect(rig.apply()).rejects.toThrow(BOOTSTRAP);
      await expect(rig.apply()).rejects.toThrow(
        /AlreadyExists\s+desc\s+=\s+etcd\s+data\s+directory\s+is\s+not\s+empty/,
      );
      rig.project.writeStackFile("quick_override.tf.json", {});

      await importAsTheManualSays(rig, BOOTSTRAP);
      expect(rig.talos.calls.filter(({ call }) => call === "bootstrap")).toHaveLength(1);
      expect(rig.talos.calls.filter(({ rebooted, mode }) => rebooted || mode === "staged")).toEqual([]);
      expect((await talosctl(rig, ["version", "--short", "--nodes", "192.168.30.34"])).stdout).toContain(version);
      await checkPlanIsEmpty(rig);
      await unprotectAndDestroy(rig);
    },
  );

  test("the manual's import gives an empty state the saved secrets", async () => {
    rig = await Rig.start({ name: "saved", variables: JSON.stringify(SMALL) });
    await must(run("talosctl", ["gen", "secrets"], { cwd: rig.project.dir }));
    await importAsTheManualSays(rig, "talos_machine_secrets.talos_secrets");
    const saved = parse(readFileSync(join(rig.project.dir, "secrets.yaml"), "utf8"));
    expect(rig.talos.controlPlanes[0]!.running!.cluster.ca).toEqual(saved.certs.k8s);
    await checkPlanIsEmpty(rig);
  });
});
