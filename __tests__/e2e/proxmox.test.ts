import { describeUpstream } from "../support/upstream";
import { proxmoxOf } from "./rig/on-premises";
import { API_TOKEN } from "./rig/proxmox/provider";
import { addressOf, deploysOnPremises, NODES } from "./support/on-premises";

const PLAIN = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";

describeUpstream("envs/proxmox.tfvars", () => {
  deploysOnPremises("proxmox", `factory.talos.dev/nocloud-installer/${PLAIN}:v1.12.11`, (rig, configOf) => {
    test("the token comes from the environment", () => {
      expect(proxmoxOf(rig()).settings).toMatchObject({
        endpoint: "https://pve.example.com:8006/",
        api_token: API_TOKEN,
        insecure: false,
      });
    });

    test.each(NODES)("%s is a clone whose hardware, cloud-init and config agree", (node) => {
      const worker = node.startsWith("wn");
      const vm = proxmoxOf(rig()).named(`demo-proxmox-${node}`).state;
      const [address, gateway] = [`${addressOf(node)}/24`, "192.168.30.1"];
      expect(vm).toMatchObject({
        vm_id: 601 + NODES.indexOf(node),
        node_name: "pve",
        clone: [{ vm_id: 9000, full: true }],
        cpu: [{ type: "host", cores: worker ? 4 : 2 }],
        memory: [{ dedicated: worker ? 4096 : 2048, floating: 0 }],
        agent: [{ enabled: false }],
        network_device: [{ bridge: "vmbr0" }],
        initialization: [{ dns: [{ servers: [gateway] }], ip_config: [{ ipv4: [{ address, gateway }] }] }],
      });
      expect(vm.tags).toEqual(["demo", "kubernetes", "proxmox", "talos", worker ? "worker" : "control-plane"].sort());
      const slots = worker ? ["scsi0", "scsi1"] : ["scsi0"];
      expect(vm.disk).toMatchObject(slots.map((slot) => ({ interface: slot, size: 50, datastore_id: "local-lvm" })));

      const { all } = configOf(node);
      const match = `mac(link.permanent_addr) == "${vm.network_device[0].mac_address}"`;
      expect(all("LinkAliasConfig")).toMatchObject([{ name: "net0", selector: { match } }]);
      expect(all("LinkConfig")).toMatchObject([{ name: "net0", addresses: [{ address }], routes: [{ gateway }] }]);
      expect(all("UserVolumeConfig").map(({ name, provisioning }) => [name, provisioning.diskSelector.match])).toEqual(
        worker ? [["data", "!system_disk && disk.size == 50u * GiB"]] : [],
      );
    });
  });
});
