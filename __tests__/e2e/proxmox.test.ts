import { describeUpstream } from "../support/upstream";
import { proxmoxOf } from "./rig/on-premises";
import { addressOf, deploysOnPremises, NODES } from "./support/on-premises";

const PLAIN = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";

describeUpstream("envs/proxmox.tfvars", () => {
  deploysOnPremises("proxmox", `factory.talos.dev/nocloud-installer/${PLAIN}:v1.13.9`, (rig, configOf) => {
    test.each(NODES)("%s is a clone whose hardware, cloud-init and config agree", (node) => {
      const worker = node.startsWith("wn");
      const vm = proxmoxOf(rig()).named(`demo-proxmox-${node}`);
      const [address, gateway] = [`${addressOf(node)}/24`, "192.168.30.1"];
      expect(vm).toMatchObject({ vmid: 601 + NODES.indexOf(node), node: "pve", running: true });
      expect(vm.pending).toEqual({});
      expect(vm.config).toMatchObject({
        bios: "ovmf",
        cpu: "host",
        cores: worker ? "4" : "2",
        memory: worker ? "4096" : "2048",
        balloon: "0",
        nameserver: gateway,
        tags: ["demo", "kubernetes", "proxmox", "talos", worker ? "worker" : "control-plane"].sort().join(";"),
      });
      expect(vm.option("agent").enabled).toBe("0");
      expect(vm.option("net0").bridge).toBe("vmbr0");
      expect(vm.option("ipconfig0")).toEqual({ ip: address, gw: gateway });
      expect(vm.slots).toEqual(["efidisk0", "ide2", "scsi0", ...(worker ? ["scsi1"] : [])]);
      expect(vm.volume("scsi0")).toMatchObject({ source: "template", size: 50 * 2 ** 30 });
      if (worker) {
        const owner = proxmoxOf(rig()).named(`demo-proxmox-${node}-data`);
        expect(vm.option("scsi1")).toMatchObject({ file: `local-lvm:vm-${owner.vmid}-disk-0`, size: "50G" });
        expect(owner.starts).toBe(0);
      }

      const { all } = configOf(node);
      const match = `mac(link.permanent_addr) == "${vm.option("net0").virtio}"`;
      expect(all("LinkAliasConfig")).toMatchObject([{ name: "net0", selector: { match } }]);
      expect(all("LinkConfig")).toMatchObject([{ name: "net0", addresses: [{ address }], routes: [{ gateway }] }]);
      expect(all("UserVolumeConfig").map(({ name, provisioning }) => [name, provisioning.diskSelector.match])).toEqual(
        worker ? [["data", "!system_disk && disk.size == 50u * GiB"]] : [],
      );
    });
  });
});
