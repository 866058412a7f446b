import { METAL, PROXMOX, vm, withNode } from "../../support/on-premises";
import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty } from "../rig";
import { proxmoxOf } from "../rig/on-premises";
import { deployed } from "../support/on-premises";
import { appliesEdits, FOUR, plansEdits, withNodes } from "../support/on-premises-edits";
import { changeOf, configs, each, realChanges, review } from "../support/plans";

const VM = "proxmox_virtual_environment_vm.vms_node";
const DATA = "proxmox_virtual_environment_vm.vms_data";
const IMAGE = "proxmox_download_file.vms_image";

describeUpstream("editing a deployed Proxmox cluster", () => {
  const variables = { ...withNode(PROXMOX, "cp-03", { proxmox_node: "pve2" }), cni: "flannel", template_vm_id: 9000 };
  const rig = deployed("edits", JSON.stringify(variables), (started) => started.apply());
  const host = () => proxmoxOf(rig());
  const platform = {
    machine: VM,
    guards: ["vms_guard", "vms_data_guard"] as [string, string],
    newNode: { ...vm(40), data_volume_size: 0 },
    withoutDataDisk: { data_volume_size: 0 },
    otherPlatform: JSON.stringify({ ...METAL, cni: "flannel" }),
  };

  plansEdits(rig, platform);

  test("a new template changes nothing", async () => {
    const { error, changes } = await rig().planEdit({ template_vm_id: 9001 });
    expect([error, changes]).toEqual([undefined, {}]);
  });

  test("whatever would replace, stop or cut off a VM fails, even unprotected", async () => {
    const nodes = await withNodes(rig(), {
      "cp-01": { vm_id: 700 },
      "cp-02": { proxmox_node: "pve2" },
      "cp-03": { datastore_id: "ceph" },
    });
    const edit = { ...nodes, network_bridge: "vmbr1", vlan_id: 30, enable_deletion_protection: false };
    const { error } = await rig().planEdit(edit);
    expect(error).toContain("Node cp-01: its VM id is 631, and Terraform will not change it to 700");
    expect(error).toContain("Node cp-02: its host is pve, and Terraform will not change it to pve2");
    expect(error).toContain("Node cp-03: its datastore is local-lvm, and Terraform will not change it to ceph");
    expect(error).toContain("Node wn-01: its bridge is vmbr0, and Terraform will not change it to vmbr1");
    expect(error).toContain("Node wn-01: its VLAN (0 for none) is 0, and Terraform will not change it to 30");
  });

  test("so do a new role or address", async () => {
    const nodes = {
      "wn-01": { role: "control-plane", data_volume_size: 50 },
      "cp-02": { address: "192.168.30.44/24" },
    };
    const { error } = await rig().planEdit(await withNodes(rig(), nodes));
    expect(error).toMatch(/Node wn-01 cannot change [^:]+: role was "worker" and is now "control-plane"/);
    expect(error).toMatch(/Node cp-02 cannot change [^:]+: address was "192.168.30.32\/24" and is now "192.168.30.44/);
  });

  test("and a smaller system disk, or a data disk of another size or place", async () => {
    expect((await rig().planEdit(await withNodes(rig(), { "cp-01": { root_volume_size: 40 } }))).error).toContain(
      "Node cp-01: its system disk was made with 50 GiB and cannot shrink to 40",
    );
    const { error } = await rig().planEdit({ worker_volume_size: 20, data_datastore_id: "ceph" });
    expect(error).toContain("data disk of wn-01: its size in GiB is 50, and Terraform will not change it to 20");
    expect(error).toContain("data disk of wn-01: its datastore is local-lvm");
  });

  test("one node's resources change that node alone", async () => {
    const plan = await rig().planEdit(await withNodes(rig(), { "wn-01": { cores: 8, memory_mb: 8192 } }));
    expect(plan.changes).toEqual(each(VM, ["wn-01"], "update"));
  });

  test("new resources for all control planes restart none, a system disk grows, and hand-made changes are followed", async () => {
    host().migrate(host().named("edits-cp-02"), "pve2");
    host().named("edits-wn-01-data").resize("scsi0", "80G");
    const nodes = { "cp-02": { proxmox_node: "pve2" }, "wn-01": { root_volume_size: 60, data_volume_size: 80 } };
    await rig().edit({ ...(await withNodes(rig(), nodes)), control_plane_cores: 4, control_plane_memory_mb: 8192 });
    const plan = await rig().plan();
    expect(realChanges(plan)).toEqual({ ...each(VM, FOUR, "update"), ...configs(["wn-01"], "update") });
    expect(review(plan).exitCode).toBe(0);
    await rig().apply(["rig.tfplan"]);
    expect(host().named("edits-cp-01")).toMatchObject({ config: { cores: "2" }, pending: { cores: "4" } });
    expect(host().named("edits-wn-01").option("scsi0").size).toBe("60G");
    expect(host().restarts).toEqual([]);
  });

  test("a rebuilt worker takes a new id and the downloaded image, and keeps its data disk", async () => {
    const { serial } = host().named("edits-wn-01");
    const data = host().named("edits-wn-01").volume("scsi1")!;
    const owner = host().named("edits-wn-01-data").serial;
    const nodes = await withNodes(rig(), { "wn-01": { vm_id: 700 } });
    await rig().edit({ ...nodes, rebuild_nodes: ["wn-01"], template_vm_id: undefined });
    const plan = await rig().plan([`-replace=${VM}["wn-01"]`]);
    expect(Object.entries(plan.changes).filter(([address]) => address.startsWith("proxmox"))).toEqual(
      Object.entries({ ...each(IMAGE, ["pve", "pve2"], "create"), ...each(VM, ["wn-01"], "replace") }),
    );
    await rig().apply(["rig.tfplan"]);
    const rebuilt = host().named("edits-wn-01");
    expect(rebuilt.serial).not.toBe(serial);
    expect(rebuilt.vmid).toBe(700);
    expect(rebuilt.volume("scsi0")!.source).toMatch(/\/37656798\w+\/v1.12.11\/nocloud-amd64.qcow2$/);
    expect(rebuilt.volume("scsi1")).toBe(data);
    expect(host().named("edits-wn-01-data").serial).toBe(owner);
    await rig().edit({ rebuild_nodes: [] });
    await rig().apply();
  });

  appliesEdits(rig, platform);

  test("a data disk that remove_nodes names is detached and then deleted, and another can be added", async () => {
    const nodes = await withNodes(rig(), { "wn-01": { data_volume_size: 0 }, "wn-09": { data_volume_size: 10 } });
    await rig().edit({ ...nodes, remove_nodes: ["wn-01/data"] });
    const plan = await rig().plan();
    expect(realChanges(plan)).toEqual({
      ...each(DATA, ["wn-01"], "delete"),
      ...each(DATA, ["wn-09"], "create"),
      ...each(VM, ["wn-01", "wn-09"], "update"),
      ...configs(["wn-01", "wn-09"], "update"),
    });
    expect(changeOf(plan, `${VM}["wn-01"]`).after.disk).toHaveLength(1);
    expect(review(plan).exitCode).toBe(2);
    await rig().apply(["rig.tfplan"]);
    expect(host().named("edits-wn-09").option("scsi1").size).toBe("10G");
    expect([...host().storage.volumes].filter(({ size }) => size === 80 * 2 ** 30)).toEqual([]);
    expect(host().restarts).toEqual([]);
    await checkPlanIsEmpty(rig());
  });
});
