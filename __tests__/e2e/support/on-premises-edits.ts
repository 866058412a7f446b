import { writeFileSync } from "node:fs";
import { checkPlanIsEmpty, must, type Rig } from "../rig";
import { valuesOf } from "../rig/project";
import type { Values } from "../rig/stand-in/values";
import { byName, trippedGuards } from "./guards";
import { CONFIG, INSTALL, readConfig } from "./on-premises";
import { changeOf, configs, realChanges, review } from "./plans";

/** The file's nodes with some changed. `undefined` drops one. */
export async function withNodes(rig: Rig, changes: Record<string, Values | undefined>) {
  const { nodes } = await valuesOf(rig.variables);
  for (const [name, change] of Object.entries(changes)) nodes[name] = change && { ...nodes[name], ...change };
  return { nodes };
}

export interface Platform {
  /** The block that stands for the machines. */
  machine: string;
  /** The node guard's name, and the data disks'. */
  guards: [string, string];
  /** A worker at 192.168.30.40, with no data disk. */
  newNode: Values;
  /** The edit that takes wn-01's data disk away. */
  withoutDataDisk: Values;
  /** A file of another platform. */
  otherPlatform: string;
  /** What a person does before a rebuild. */
  beforeRebuild?(address: string): Promise<void>;
}

export const FOUR = ["cp-01", "cp-02", "cp-03", "wn-01"];

/** Plans that both platforms must agree on, for a deployed cluster of FOUR. They leave its state as it was. */
export function plansEdits(rig: () => Rig, { machine, guards: [guard, dataGuard], ...platform }: Platform) {
  test("a respelt talos_version changes nothing", async () => {
    const { error, changes } = await rig().planEdit({ talos_version: "1.12.11" });
    expect([error, changes]).toEqual([undefined, {}]);
  });

  test("kubernetes_version must match the live API server", async () => {
    const edit = { kubernetes_version: "1.34.3" };
    expect((await rig().planEdit(edit)).error).toContain(
      "talosctl --talosconfig talosconfig --nodes 192.168.30.31 upgrade-k8s --to 1.34.3",
    );
    rig().kubernetes.version = "v1.34.3";
    const plan = await rig()
      .planEdit(edit)
      .finally(() => (rig().kubernetes.version = "v1.34.1"));
    expect(realChanges(plan)).toEqual(configs(FOUR, "update"));
  });

  test("a dropped node and a dropped data disk fail until remove_nodes names them", async () => {
    const edit = await withNodes(rig(), { "cp-03": undefined, "wn-01": platform.withoutDataDisk });
    const { error } = await rig().planEdit(edit);
    expect(trippedGuards(error)).toEqual(
      expect.arrayContaining([byName(dataGuard, "wn-01/data"), byName(guard, "cp-03")]),
    );
  });

  test("a rebuild fails for every node but the listed one", async () => {
    const replace = ["cp-02", "wn-01"].map((name) => `-replace=${machine}["${name}"]`);
    const { error } = await rig().planEdit({ rebuild_nodes: ["wn-01"] }, replace);
    expect(trippedGuards(error)).toEqual([`${guard}["cp-02"]`]);
  });

  test("pinned settings fail with the old and the new value, protected or not", async () => {
    const changes = {
      vip: ["192.168.30.30", "192.168.30.29"],
      cluster_name: ["edits", "renamed"],
      pod_cidr: ["10.244.0.0/16", "10.200.0.0/16"],
      service_cidr: ["10.96.0.0/12", "10.112.0.0/12"],
      cni: ["flannel", "none"],
      cluster_endpoint_host: ["unset", "k8s.corp.net"],
    };
    const edit = Object.fromEntries(Object.entries(changes).map(([name, [, now]]) => [name, now]));
    const { error } = await rig().planEdit({ ...edit, enable_deletion_protection: false });
    for (const [name, [was, now]] of Object.entries(changes)) {
      expect(error).toContain(`${name} cannot change on a deployed cluster: it was "${was}" and is now "${now}"`);
    }
  });

  test("so does a change of platform", async () => {
    const [was, now] = [await valuesOf(rig().variables), await valuesOf(platform.otherPlatform)];
    expect((await rig().planEdit(platform.otherPlatform)).error).toContain(
      `platform cannot change on a deployed cluster: it was "${was.platform}" and is now "${now.platform}"`,
    );
  });

  test("destroy fails while protected", async () => {
    expect((await rig().plan(["-destroy"])).error).toContain("Instance cannot be destroyed");
  });
}

/** Edits that are applied, one after another. They end with cp-02, cp-03, wn-01 and wn-09 on Talos 1.13. */
export function appliesEdits(rig: () => Rig, { machine, newNode, beforeRebuild }: Platform) {
  const callsOf = async (args: string[] = []) => {
    const before = rig().talos.calls.length;
    await rig().apply(args);
    return rig()
      .talos.calls.slice(before)
      .filter(({ call }) => call !== "start");
  };
  const installed = (node: string) => Array(2).fill({ call: "apply", node, mode: "auto", rebooted: false });
  const touched = (changes: object) => [...new Set(Object.keys(changes).map((key) => /\["(.*)"\]/.exec(key)?.[1]))];

  test("one more node touches only that node, and is installed from maintenance mode", async () => {
    await rig().edit(await withNodes(rig(), { "wn-09": newNode }));
    const plan = await rig().plan();
    expect(plan.changes).toMatchObject({ [`${machine}["wn-09"]`]: "create", [`${INSTALL}["wn-09"]`]: "create" });
    expect(touched(plan.changes)).toEqual(["wn-09"]);
    expect(review(plan).exitCode).toBe(0);
    expect(await callsOf(["rig.tfplan"])).toMatchObject(installed("192.168.30.40"));
  });

  test("a change that needs a reboot is staged, and reboots nothing", async () => {
    await rig().edit({ control_plane_patches: [{ machine: { env: { A: "b" } } }] });
    expect(await callsOf()).toMatchObject(Array(3).fill({ call: "apply", mode: "staged", rebooted: false }));
  });

  test("a rebuilt first control plane gets today's config, and there is no second bootstrap", async () => {
    await beforeRebuild?.("192.168.30.31");
    await rig().edit({ rebuild_nodes: ["cp-01"] });
    const plan = await rig().plan([`-replace=${machine}["cp-01"]`]);
    expect(touched(plan.changes)).toEqual(["cp-01"]);
    expect(await callsOf(["rig.tfplan"])).toMatchObject(installed("192.168.30.31"));
    expect(readConfig((await rig().talos.runningConfig("192.168.30.31"))!).machine.env).toEqual({ A: "b" });
  });

  test("a removed first control plane is not reset, and the kubeconfig still works", async () => {
    const dropped = await withNodes(rig(), { "cp-01": undefined });
    await rig().edit({ ...dropped, rebuild_nodes: [], remove_nodes: ["cp-01"] });
    const plan = await rig().plan();
    expect(plan.changes[`${machine}["cp-01"]`]).toBe("delete");
    const others = Object.entries(realChanges(plan)).filter(([address]) => !address.includes('"cp-01"'));
    expect(others).toEqual([
      ["helm_release.pod_check", "create"],
      ["talos_cluster_kubeconfig.cluster_kubeconfig", "update"],
    ]);
    expect(await callsOf(["rig.tfplan"])).toEqual([]);
    const file = `${rig().project.dir}/kubeconfig`;
    writeFileSync(file, (await rig().outputs()).kubeconfig, { mode: 0o600 });
    expect((await must(rig().kubectl(["--kubeconfig", file, "get", "--raw", "/readyz"]))).stdout).toBe("ok");
  });

  const changesTalosTo = async (version: string) => {
    await rig().edit({ talos_version: version });
    const plan = await rig().plan();
    const changed = Object.keys(realChanges(plan)).filter((address) => address.startsWith(CONFIG));
    expect(changed).toHaveLength(4);
    for (const address of changed) {
      const { before, after } = changeOf(plan, address);
      expect(after.machine_configuration).toContain(`:${version}\n`);
      expect(after.machine_configuration).toBe(
        before.machine_configuration.replace(/(?<=-installer\/\w+:)\S+/, version),
      );
    }
    expect(Object.keys(plan.changes).filter((key) => key.startsWith(machine) || key.includes("secrets"))).toEqual([]);
    return plan;
  };

  test("talos_version up changes only the installer, and the new provider sends no first config again", async () => {
    expect(review(await changesTalosTo("v1.13.0")).exitCode).toBe(0);
    const calls = await callsOf(["rig.tfplan"]);
    expect(calls).toMatchObject(Array(4).fill({ rebooted: false, config: expect.stringContaining(":v1.13.0\n") }));
    await checkPlanIsEmpty(rig());
  });

  test("talos_version down does the same", async () => {
    const { changes } = await changesTalosTo("v1.12.9");
    expect(Object.keys(changes).filter((address) => address.startsWith(INSTALL))).toEqual([]);
    await rig().edit({ talos_version: "v1.13.0" });
  });
}
