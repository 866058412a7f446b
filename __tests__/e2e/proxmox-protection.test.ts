import { vm } from "../support/on-premises";
import { describeUpstream } from "../support/upstream";
import { checkPlanIsEmpty } from "./rig";
import { checkProxmoxIsEmpty, proxmoxOf } from "./rig/on-premises";
import { warningsOf } from "./support/company";
import { deployed } from "./support/on-premises";
import { addForeignVm, deleteByHand, TWO_NODES, VM } from "./support/proxmox";

describeUpstream("enable_termination_protection on Proxmox", () => {
  const rig = deployed("edits", JSON.stringify(TWO_NODES), (started) => started.apply());
  const host = () => proxmoxOf(rig());
  const ours = () => [...host().vms.values()].filter(({ config }) => config.name!.startsWith("edits-"));
  const flagged = () =>
    ours()
      .flatMap(({ config }) => (config.protection === "1" ? config.name! : []))
      .sort();
  const ALL = ["edits-cp-01", "edits-wn-01", "edits-wn-01-data"];

  test("a deployed cluster's VMs and data disks get the flag, and none restarts", async () => {
    await rig().edit({ enable_termination_protection: true });
    await rig().apply();
    expect([flagged(), host().restarts]).toEqual([ALL, []]);
    await checkPlanIsEmpty(rig());
  });

  test("a plan warns of a flag that someone has cleared", async () => {
    host().named("edits-cp-01").config.protection = "0";
    expect(warningsOf(await rig().plan())).toEqual([
      expect.stringContaining("cleared the protection flag of edits-cp-01."),
    ]);
    host().named("edits-cp-01").config.protection = "1";
  });

  test("a rebuilt node has the flag again", async () => {
    const { serial } = host().named("edits-wn-01");
    await rig().edit({ rebuild_nodes: ["wn-01"] });
    await rig().apply([`-replace=${VM}["wn-01"]`]);
    expect(host().named("edits-wn-01").serial).not.toBe(serial);
    expect(flagged()).toEqual(ALL);
    await rig().edit({ rebuild_nodes: [] });
  });

  test("a data disk is removed, and a node is added and removed", async () => {
    const nodes = { ...TWO_NODES.nodes, "wn-01": { ...vm(34), data_volume_size: 0 } };
    await rig().edit({ nodes: { ...nodes, "wn-02": vm(35) }, remove_nodes: ["wn-01/data"] });
    await rig().apply();
    expect(flagged()).toEqual(["edits-cp-01", "edits-wn-01", "edits-wn-02", "edits-wn-02-data"]);
    await rig().edit({ nodes, remove_nodes: ["wn-02", "wn-02/data"] });
    await rig().apply();
    expect([flagged(), ours().length]).toEqual([["edits-cp-01", "edits-wn-01"], 2]);
  });

  test("false lifts the flags", async () => {
    await rig().edit({ enable_termination_protection: false, remove_nodes: [] });
    await rig().apply();
    expect(flagged()).toEqual([]);
    await checkPlanIsEmpty(rig());
    await rig().edit({ enable_termination_protection: true });
    await rig().apply();
  });

  test("someone else's VM that takes a node's id after the plan is left alone", async () => {
    expect((await rig().plan(["-destroy", '-target=null_resource.vms_protection["wn-01"]'])).changes).toEqual({
      'null_resource.vms_protection["wn-01"]': "delete",
    });
    await deleteByHand(rig(), 634);
    const isUntouched = await addForeignVm(rig(), 634, "payroll");
    expect((await rig().apply(["rig.tfplan"])).output).toContain("There is no VM 634 named edits-wn-01");
    isUntouched();
    await deleteByHand(rig(), 634);
  });

  test("a destroy lifts the flags by itself, and passes over the VM that has gone", async () => {
    expect(flagged()).toEqual(["edits-cp-01"]);
    await rig().destroy();
    await checkProxmoxIsEmpty(rig());
  });
});
