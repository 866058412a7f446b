import { vm } from "../support/on-premises";
import { describeUpstream } from "../support/upstream";
import { must } from "./rig";
import { proxmoxOf } from "./rig/on-premises";
import { deployed } from "./support/on-premises";
import { withNodes } from "./support/on-premises-edits";
import { addForeignVm, DATA, deleteByHand, failureOf, ONLY_VMS, TWO_NODES, VM } from "./support/proxmox";

describeUpstream("ids that other guests hold", () => {
  const rig = deployed("ids", JSON.stringify({ ...TWO_NODES, template_vm_id: 9000 }), async () => undefined);
  const host = () => proxmoxOf(rig());
  const forget = (address: string) => must(rig().terraform(["state", "rm", address]));

  test("a first plan fails for a VM, on any host, a template, a container, and a cluster of the same name", async () => {
    host().nodes.set("pve2", { online: true });
    const checks = [
      await addForeignVm(rig(), 641, "payroll"),
      await addForeignVm(rig(), 642, "other-wn-02", "pve2"),
      await addForeignVm(rig(), 645, "edits-wn-05"),
    ];
    host().addTemplate(643, "pve", { name: "edits-wn-03" });
    host().containers.set(644, { node: "pve2", name: "edits-wn-04" });
    const nodes = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`wn-0${number}`, vm(40 + number)]));
    const { error } = await rig().planEdit(await withNodes(rig(), nodes));
    expect(error).toContain('Node wn-01: its vm_id 641 belongs to the VM "payroll" on pve. Give the node a free id.');
    expect(error).toContain('Node wn-02: its vm_id 642 belongs to the VM "other-wn-02" on pve2.');
    expect(error).toContain('Node wn-03: its vm_id 643 belongs to the template "edits-wn-03" on pve.');
    expect(error).toContain('Node wn-04: its vm_id 644 belongs to the container "edits-wn-04" on pve2.');
    expect(error).toMatch(/Node wn-05: its vm_id 645 belongs to [^.]+ but was not made from this state/);
    expect(error!.match(/Error: /g)).toHaveLength(5);
    for (const isUntouched of checks) isUntouched();
  });

  test("a VM made between the plan and the apply fails the apply, and the next plan", async () => {
    expect((await rig().plan(ONLY_VMS)).error).toBeUndefined();
    const isUntouched = await addForeignVm(rig(), 634, "edits-wn-01");
    expect(await failureOf(rig(), "apply", ["rig.tfplan"])).toContain("its vm_id 634 was taken after this plan");
    expect((await rig().plan(ONLY_VMS)).error).toContain("was not made from this state");
    isUntouched();
    await deleteByHand(rig(), 634);
  });

  test("a VM that the token cannot see is refused by Proxmox", async () => {
    const isUntouched = await addForeignVm(rig(), 634, "secret");
    host().permissions.acl.set("/vms/634", []);
    const output = await failureOf(rig(), "apply", ONLY_VMS);
    expect(output).toContain("Permission check failed (/vms/634, VM.Allocate)");
    isUntouched();
    host().permissions.acl.delete("/vms/634");
    await deleteByHand(rig(), 634);
  });

  test("a clone that a run lost track of is finished by the next", async () => {
    host().duringTask = (type) => {
      if (type === "qmclone") throw new Error("connection lost");
    };
    expect(await failureOf(rig(), "apply", ONLY_VMS)).toContain("connection lost");
    host().duringTask = undefined;
    const left = host().named("edits-wn-01");
    await rig().apply(ONLY_VMS);
    expect(host().named("edits-wn-01")).toBe(left);
    expect(host().running()).toMatchObject([{ address: "192.168.30.31" }, { address: "192.168.30.34" }]);
  });

  test("a node added later, and a rebuild with a new id, are checked too", async () => {
    const nodes = await withNodes(rig(), { "wn-01": { vm_id: 641 }, "wn-05": vm(45) });
    const { error } = await rig().planEdit(nodes, [...ONLY_VMS, `-replace=${VM}["wn-01"]`]);
    expect(error).toContain('Node wn-01: its vm_id 641 belongs to the VM "payroll"');
    expect(error).toContain("Node wn-05: its vm_id 645 belongs to");
  });

  test("the tag adopt hands a VM of the node's name over", async () => {
    host().vms.get(645)!.set({ tags: "adopt" });
    const { error, changes } = await rig().planEdit(await withNodes(rig(), { "wn-05": vm(45) }), ONLY_VMS);
    expect([error, changes[`${VM}["wn-05"]`]]).toEqual([undefined, "create"]);
  });

  describe("when a node's VM was deleted by hand and its id is in use again", () => {
    let isUntouched: () => void;
    beforeAll(async () => {
      await deleteByHand(rig(), 634);
      isUntouched = await addForeignVm(rig(), 634, "newcomer");
    });
    afterEach(() => isUntouched());

    test("a plan fails", async () => {
      expect((await rig().plan(ONLY_VMS)).error).toContain('its vm_id 634 belongs to the VM "newcomer" on pve');
    });

    test("a destroy deletes nothing", async () => {
      expect(await failureOf(rig(), "destroy")).toContain(
        "its vm_id belongs to another guest, so nothing is destroyed",
      );
      expect(host().named("edits-cp-01").running).toBe(true);
    });

    test("neither dropping the node nor rebuilding it with a new id deletes that VM", async () => {
      const refusal = "VM 634 is not named edits-wn-01, so it was not deleted.";
      await rig().edit(await withNodes(rig(), { "wn-01": undefined }));
      expect(await failureOf(rig(), "apply", ONLY_VMS)).toContain(refusal);
      await rig().edit(await withNodes(rig(), { "wn-01": { ...vm(34), vm_id: 700 } }));
      expect(await failureOf(rig(), "apply", [...ONLY_VMS, `-replace=${VM}["wn-01"]`])).toContain(refusal);
    });

    test("the node comes back with its data disk once the state forgets the VM", async () => {
      const data = host().named("edits-wn-01-data").volume("scsi0");
      await forget(`${VM}["wn-01"]`);
      await rig().apply(ONLY_VMS);
      expect(host().vms.get(700)!.volume("scsi1")).toBe(data);
    });
  });

  test("the next holder of a data disk's id is neither changed nor destroyed", async () => {
    const { vmid } = host().named("edits-wn-01-data");
    await host().stop(host().named("edits-wn-01"));
    await deleteByHand(rig(), vmid);
    const isUntouched = await addForeignVm(rig(), vmid, "latecomer");
    expect((await rig().plan(ONLY_VMS)).error).toContain(`the id ${vmid} belongs to the VM "latecomer" on pve`);
    expect(await failureOf(rig(), "destroy")).toContain(`VM ${vmid} is not named edits-wn-01-data`);
    await forget(`${DATA}["wn-01"]`);
    await must(rig().terraform(["destroy", "-auto-approve"]));
    expect([...host().vms.keys()]).toEqual([9000, 641, 642, 645, 643, 634, vmid]);
    isUntouched();
  });
});
