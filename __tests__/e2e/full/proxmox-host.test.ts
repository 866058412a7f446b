import { vm, withNode } from "../../support/on-premises";
import { FIRST_RELEASE } from "../../support/released";
import { describeUpstream } from "../../support/upstream";
import { must, Rig } from "../rig";
import { checkProxmoxIsEmpty, proxmoxOf } from "../rig/on-premises";
import { unpackRelease } from "../rig/releases";
import { withNodes } from "../support/on-premises-edits";
import { addForeignVm, failureOf, ONLY_VMS, TWO_NODES } from "../support/proxmox";

async function withRig(variables: object, use: (rig: Rig) => Promise<void>) {
  const rig = await Rig.start({ name: "host", variables: JSON.stringify(variables) });
  await use(rig).finally(() => rig.stop());
}

describeUpstream("what a Proxmox host may already hold", () => {
  test("the new nodes of a cluster that the first release deployed are checked", () =>
    withRig(TWO_NODES, async (rig) => {
      rig.useCode(unpackRelease(FIRST_RELEASE));
      await rig.apply();
      rig.useCode();
      await rig.apply();

      const isUntouched = await addForeignVm(rig, 640, "payroll");
      const { error } = await rig.planEdit(await withNodes(rig, { "wn-09": vm(40) }));
      expect(error).toContain('Node wn-09: its vm_id 640 belongs to the VM "payroll"');
      isUntouched();
    }));

  test("a template with Secure Boot keys fails the deploy, with commands that repair the clone", () =>
    withRig({ ...TWO_NODES, template_vm_id: 9000, nodes: { "cp-01": vm(31) } }, async (rig) => {
      const host = proxmoxOf(rig);
      host.vms.get(9000)!.set({ efidisk0: "local-lvm:1,efitype=4m,pre-enrolled-keys=1" });
      const output = await failureOf(rig, "apply");
      expect(output).toContain("Node cp-01: its EFI disk has pre-enrolled Secure Boot keys");
      expect(host.running()).toEqual([]);

      await host.stop(host.vms.get(631)!);
      host.vms.get(631)!.set({ efidisk0: /qm stop 631 && qm set 631 --efidisk0 (\S+)/.exec(output)![1]! });
      await rig.apply(ONLY_VMS);
      expect(host.running()).toHaveLength(1);
    }));

  test("a clone keeps its template's SCSI controller, and reaches another host through the template's", () =>
    withRig({ ...withNode(TWO_NODES, "wn-01", { proxmox_node: "pve2" }), template_vm_id: 9000 }, async (rig) => {
      const host = proxmoxOf(rig);
      host.vms.get(9000)!.set({ scsihw: "lsi" });
      await rig.apply(ONLY_VMS);
      expect(host.named("edits-wn-01")).toMatchObject({ node: "pve2", config: { scsihw: "lsi" } });
      expect(host.writes).toContain("POST nodes/pve/qemu/634/migrate");
    }));

  test("an image left by an interrupted run is replaced, other files stay, and a failure shows only its cause", () =>
    withRig(TWO_NODES, async (rig) => {
      const { storage, permissions } = proxmoxOf(rig);
      const file = (name: string) =>
        storage.add("pve", { volid: `local:import/${name}.qcow2`, content: "import", format: "qcow2", size: 1 });
      const [partial, theirs] = [file("edits-pve-talos-v1.12.11-37656798"), file("other-pve-talos-v1.12.11-37656798")];
      permissions.acl.set("/sdn", []);
      const output = await failureOf(rig, "apply", ONLY_VMS);
      expect(output).toContain("Permission check failed (/sdn/zones/localnetwork/vmbr0, SDN.Use)");
      expect(output.match(/Error: \w+ \w+/g)).toEqual(["Error: VM create", "Error: VM create"]);
      expect(storage.volumes).not.toContain(partial);
      await must(rig.terraform(["destroy", "-auto-approve"]));
      expect(storage.volumes.delete(theirs)).toBe(true);
      await checkProxmoxIsEmpty(rig);
    }));
});
