/** Edits that must not destroy anything, against a deployed cluster of three control planes. */
import { checkPlanIsEmpty, type Rig } from "../rig";
import { valuesOf } from "../rig/project";
import { realChanges } from "./plans";

/** The guards that a failed plan names, as `block["key"]`. */
export const trippedGuards = (error = "") =>
  [...error.matchAll(/terraform_data\.(\S+) has (?:lifecycle\.)?prevent_destroy/g)].map(([, guard]) => guard!).sort();

/** The address of a name guard's instance, without its type. */
export const byName = (guard: string, name: string, list = "remove_nodes") =>
  `${guard}_until_listed_in_${list}["${name}"]`;

export interface Platform {
  /** The addresses of the machines and of the data volumes, and the names of their guards. */
  machine: string;
  volume: string;
  guards: { node: string; volume: string };
  /** The edit that gives the cluster this many control planes. */
  controlPlanes(count: number): object | Promise<object>;
  /** Has the platform refuse to create a node, until the result is called. */
  refuse(rig: Rig, node: string): () => void;
  /** The names of the nodes that run. */
  running(rig: Rig): Promise<string[]>;
}

/** The cluster must have a worker wn-01 whose data volume has the size `worker_volume_size`. */
export function guardsHold(rig: () => Rig, { machine, volume, guards, ...platform }: Platform) {
  const tripped = async (edit: object, args?: string[]) => trippedGuards((await rig().planEdit(edit, args)).error);
  const applied = async (edit: object) => {
    await rig().edit(edit);
    await rig().apply();
  };

  test("a control plane that was listed for a rebuild cannot be dropped or replaced once it is off the list", async () => {
    await applied({ rebuild_nodes: ["cp-03"] });
    const { error } = await rig().planEdit({ ...(await platform.controlPlanes(2)), rebuild_nodes: [] });
    expect(trippedGuards(error)).toEqual([byName(guards.node, "cp-03")]);
    expect(error).toMatch(/This edit removes a control plane.* etcd leave.* Then list it in remove_nodes/);
    expect(await tripped({ rebuild_nodes: [] }, [`-replace=${machine}["cp-03"]`])).toEqual([`${guards.node}["cp-03"]`]);
  });

  test("protection that comes back in the edit that drops a volume holds", async () => {
    await applied({ rebuild_nodes: [], enable_deletion_protection: false });
    const dropped = { enable_deletion_protection: true, worker_volume_size: 0 };
    expect(await tripped(dropped)).toContain(byName(guards.volume, "wn-01/data"));
    expect(await tripped(dropped, [`-target=${volume}`])).toContain(byName(guards.volume, "wn-01/data"));
    const replaced = [`-replace=${machine}["wn-01"]`];
    expect(await tripped({ enable_deletion_protection: true }, replaced)).toEqual([`${guards.node}["wn-01"]`]);
    await rig().edit({ enable_deletion_protection: true });
  });

  test("control planes that the quorum needs cannot be removed or rebuilt, named or not", async () => {
    const lost = /may stop cp-02, cp-03, which leaves 1 of 3 control planes running.* etcd leave.* allow_quorum_loss/;
    const removal = { ...(await platform.controlPlanes(1)), remove_nodes: ["cp-02", "cp-03"] };
    expect((await rig().planEdit(removal)).error).toMatch(lost);
    expect((await rig().planEdit({ rebuild_nodes: ["cp-02", "cp-03"] })).error).toMatch(lost);
    const accepted = await rig().planEdit({ ...removal, allow_quorum_loss: true });
    expect(realChanges(accepted)).toMatchObject({ [`${machine}["cp-03"]`]: "delete" });
    expect(accepted.output.replace(/\s+/g, " ")).toContain("cp-02, cp-03 is to be removed and still runs");
  });

  test("a control plane from an apply that failed half-way is guarded", async () => {
    const before = await valuesOf(rig().variables);
    const relent = platform.refuse(rig(), "cp-05");
    await expect(applied(await platform.controlPlanes(5))).rejects.toThrow("cp-05");
    relent();
    expect(await platform.running(rig())).toEqual(expect.arrayContaining(["cp-04"]));
    await rig().edit(JSON.stringify(before));
    const { error } = await rig().plan();
    expect(trippedGuards(error)).toEqual(["cp-04", "cp-05"].map((name) => byName(guards.node, name)));
    expect(error).toContain("This edit removes a control plane");

    await applied({ remove_nodes: ["cp-04", "cp-05"] });
    expect(await platform.running(rig())).not.toContain("cp-04");
    await rig().edit({ remove_nodes: [] });
    await checkPlanIsEmpty(rig());
  });
}
