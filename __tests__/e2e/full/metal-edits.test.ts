import { METAL, PROXMOX, server, withNode } from "../../support/on-premises";
import { describeUpstream } from "../../support/upstream";
import { trippedGuards } from "../support/guards";
import { deployed, INSTALL, readConfig } from "../support/on-premises";
import { appliesEdits, FOUR, plansEdits, withNodes } from "../support/on-premises-edits";
import { configs, each, realChanges } from "../support/plans";
import { talosctl } from "../support/talos";

describeUpstream("editing a deployed bare-metal cluster", () => {
  const variables = { ...withNode(METAL, "wn-01", { data_disk: { serial: "D34" } }), cni: "flannel" };
  const rig = deployed("edits", JSON.stringify(variables), (started) => started.apply());
  const reset = (node: string) =>
    talosctl(rig(), ["--endpoints", node, "--nodes", node, "reset", "--reboot"]).then(() => undefined);
  const platform = {
    machine: "terraform_data.servers",
    guards: ["servers_guard", "servers_data_guard"] as [string, string],
    newNode: server(40),
    withoutDataDisk: { data_disk: undefined },
    otherPlatform: JSON.stringify({ ...PROXMOX, cni: "flannel" }),
    beforeRebuild: reset,
  };

  plansEdits(rig, platform);

  test("a new image changes only the configs", async () => {
    const plan = await rig().planEdit({ talos_extensions: ["siderolabs/iscsi-tools", "siderolabs/util-linux-tools"] });
    expect(realChanges(plan)).toEqual({
      ...configs(FOUR, "update"),
      "talos_image_factory_schematic.talos_schematic_613e1592": "create",
    });
  });

  test("a new role, address, install disk or link fails, even unprotected", async () => {
    const nodes = await withNodes(rig(), {
      "cp-01": { install_disk: { serial: "OTHER" } },
      "cp-02": { role: "worker" },
      "cp-03": { mac_addresses: ["02:00:00:00:33:01", "02:00:00:00:33:09"] },
      "wn-01": { address: "192.168.30.44/24" },
    });
    const edit = { ...nodes, bond_mode: "lacp", vlan_id: 30, enable_deletion_protection: false };
    const { error } = await rig().planEdit(edit);
    for (const [node, change] of [
      ["cp-01", 'install_disk was "serial S31" and is now "serial OTHER"'],
      ["cp-02", 'role was "control-plane" and is now "worker"'],
      ["cp-03", 'mac_addresses was "02:00:00:00:33:01, 02:00:00:00:33:02"'],
      ["wn-01", 'address was "192.168.30.34/24" and is now "192.168.30.44/24"'],
      ["wn-01", 'bond_mode was "active-backup" and is now "802.3ad"'],
      ["wn-01", 'vlan_id was "unset" and is now "30"'],
    ]) {
      expect(error?.split("Error: ").find((part) => part.includes(`Node ${node} cannot change`))).toContain(change);
    }
  });

  test("a rebuild cannot turn the data disk into the install disk", async () => {
    const swapped = { install_disk: { serial: "D34" }, data_disk: { serial: "S34" } };
    const edit = { ...(await withNodes(rig(), { "wn-01": swapped })), rebuild_nodes: ["wn-01"] };
    const { error } = await rig().planEdit(edit, ['-replace=terraform_data.servers["wn-01"]']);
    expect(trippedGuards(error)).toEqual(['servers_data_guard["wn-01/data"]']);
  });

  test("a data disk that remove_nodes names only leaves that node's config", async () => {
    const edit = { ...(await withNodes(rig(), { "wn-01": { data_disk: undefined } })), remove_nodes: ["wn-01/data"] };
    expect(realChanges(await rig().planEdit(edit))).toEqual(configs(["wn-01"], "update"));
  });

  test("a rebuilt server takes a new install disk, and keeps its data disk", async () => {
    await reset("192.168.30.34");
    const nodes = await withNodes(rig(), { "wn-01": { install_disk: { serial: "NEW" } } });
    await rig().edit({ ...nodes, rebuild_nodes: ["wn-01"] });
    const plan = await rig().plan(['-replace=terraform_data.servers["wn-01"]']);
    expect(realChanges(plan)).toEqual({
      ...configs(["wn-01"], "replace"),
      ...each(INSTALL, ["wn-01"], "replace"),
    });
    await rig().apply(["rig.tfplan"]);
    const { machine, all } = readConfig((await rig().talos.runningConfig("192.168.30.34"))!);
    expect(machine.install.diskSelector).toEqual({ serial: "NEW" });
    expect(all("UserVolumeConfig")[0]!.provisioning.diskSelector.match).toBe('!system_disk && disk.serial == "D34"');
    await rig().edit({ rebuild_nodes: [] });
    await rig().apply();
  });

  appliesEdits(rig, platform);
});
