import type { Rig } from "../rig";
import { proxmoxOf } from "../rig/on-premises";
import { valuesOf } from "../rig/project";
import { die } from "../rig/proxmox/errors";
import { guardsHold } from "./guards";
import { DATA, VM } from "./proxmox";

const idOf = (number: number) => (number <= 3 ? 600 + number : 610 + number);

/** For a deployed envs/proxmox.tfvars. */
export function guardsHoldOnProxmox(rig: () => Rig) {
  guardsHold(rig, {
    machine: VM,
    volume: DATA,
    guards: { node: "vms_guard", volume: "vms_data_guard" },
    async controlPlanes(count) {
      const { nodes } = await valuesOf(rig().variables);
      const wanted = Array.from({ length: count }, (_, index) => [
        `cp-0${index + 1}`,
        { role: "control-plane", vm_id: idOf(index + 1), address: `192.168.30.${idOf(index + 1) - 570}/24` },
      ]);
      const workers = Object.entries(nodes).filter(([name]) => name.startsWith("wn"));
      return { nodes: Object.fromEntries([...wanted, ...workers]) };
    },
    refuse(of, node) {
      const host = proxmoxOf(of);
      host.duringTask = (type, id) => {
        if (type === "qmstart" && host.vms.get(Number(id))?.config.name?.endsWith(node)) die("out of memory");
      };
      return () => (host.duringTask = undefined);
    },
    running: async (of) =>
      [...proxmoxOf(of).vms.values()].filter((vm) => vm.running).map(({ config }) => config.name!.slice(-5)),
  });
}
