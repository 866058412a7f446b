import { METAL, PROXMOX, server, vm, withNode } from "../../support/on-premises";
import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, Rig, unprotectAndDestroy, type RigOptions } from "../rig";
import { checkNodeConfigs, checkProxmoxIsEmpty, proxmoxOf } from "../rig/on-premises";
import { failure } from "../rig/talos/protocol";
import { readConfig } from "../support/on-premises";

async function withRig(variables: object, use: (rig: Rig) => Promise<void>, more: Partial<RigOptions> = {}) {
  const rig = await Rig.start({ name: "small", variables: JSON.stringify({ ...variables, cni: "flannel" }), ...more });
  await use(rig).finally(() => rig.stop());
}

function expectSchedulable({ machine, cluster }: ReturnType<typeof readConfig>) {
  expect(cluster.allowSchedulingOnControlPlanes).toBe(true);
  expect(machine.nodeLabels ?? {}).toEqual({});
}

describeUpstream("clusters of one node", () => {
  test("on Proxmox under OpenTofu, with no template or VIP, and with the guest agent", () => {
    const variables = {
      ...PROXMOX,
      vip: undefined,
      vlan_id: 30,
      talos_extensions: ["siderolabs/qemu-guest-agent"],
      control_plane_volume_size: 20,
      nodes: { solo: vm(31) },
    };
    const check = async (rig: Rig) => {
      await rig.apply();
      const config = readConfig((await checkNodeConfigs(rig)).solo!);
      const schematic = "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515";
      expectSchedulable(config);
      expect(config.machine.install.image).toBe(`factory.talos.dev/nocloud-installer/${schematic}:v1.12.11`);
      expect(config.cluster.controlPlane.endpoint).toBe("https://192.168.30.31:6443");
      expect([...config.all("Layer2VIPConfig"), ...config.all("VLANConfig")]).toEqual([]);
      expect(config.all("LinkConfig")).toMatchObject([{ addresses: [{ address: "192.168.30.31/24" }] }]);
      const solo = proxmoxOf(rig).named("edits-solo");
      expect([solo.option("agent").enabled, solo.option("net0").tag]).toEqual(["1", "30"]);
      expect(solo.volume("scsi0")!.source).toContain(`/${schematic}/v1.12.11/nocloud-amd64.qcow2`);
      expect(solo.option("scsi1").size).toBe("20G");
      await checkPlanIsEmpty(rig);
      await unprotectAndDestroy(rig);
      await checkProxmoxIsEmpty(rig);
    };
    return withRig(variables, check, { engine: "tofu" });
  });

  test("on metal with LACP, a VLAN and a maintenance address, after a first deploy that failed", () => {
    const solo = {
      ...server(31),
      maintenance_address: "192.168.1.31/24",
      data_disk: "/dev/disk/by-id/nvme-eui.01",
      install_disk: { serial: "MISTYPED" },
    };
    const variables = { ...METAL, bond_mode: "lacp", vlan_id: 30, nodes: { solo } };
    return withRig(variables, async (rig) => {
      // The rig's nodes have no list of disks to match a selector against.
      const refusal = failure(
        "INVALID_ARGUMENT",
        "runtime configuration validation failed: no disks matched the expression",
      );
      rig.talos.shims.push(({ body }, next) =>
        String(body.data).includes("MISTYPED") ? Promise.reject(refusal) : next(),
      );
      await expect(rig.apply()).rejects.toThrow(/no\s+disks\s+matched/);

      const corrected = withNode(variables, "solo", {
        install_disk: { wwid: "naa.5", bus_path: "/pci0", model: "X 1" },
      });
      await rig.edit({ nodes: corrected.nodes });
      await rig.apply();
      expect(rig.talos.calls.map(({ call, node }) => `${call} ${node}`)).toEqual([
        "apply 192.168.1.31",
        ...["bootstrap", "kubeconfig", "apply"].map((call) => `${call} 192.168.30.31`),
      ]);
      const config = readConfig((await checkNodeConfigs(rig)).solo!);
      expectSchedulable(config);
      expect(config.machine.install.diskSelector).toEqual({ wwid: "naa.5", busPath: "/pci0", model: "X 1" });
      expect(config.all("HostnameConfig")).toMatchObject([{ hostname: "solo" }]);
      expect(config.all("BondConfig")).toMatchObject([{ bondMode: "802.3ad" }]);
      expect(config.all("BondConfig")[0]!.addresses).toBeUndefined();
      expect(config.all("VLANConfig")).toMatchObject([
        { name: "bond0.30", parent: "bond0", vlanID: 30, addresses: [{ address: "192.168.30.31/24" }] },
      ]);
      expect(config.all("Layer2VIPConfig")).toMatchObject([{ name: "192.168.30.30", link: "bond0.30" }]);
      expect(config.all("UserVolumeConfig")[0]!.provisioning.diskSelector.match).toBe(
        '!system_disk && "/dev/disk/by-id/nvme-eui.01" in disk.symlinks',
      );
      await checkPlanIsEmpty(rig);
    });
  });
});
