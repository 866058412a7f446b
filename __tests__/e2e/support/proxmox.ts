import { PROXMOX, vm } from "../../support/on-premises";
import type { Rig } from "../rig";
import { proxmoxOf } from "../rig/on-premises";

export const VM = "proxmox_virtual_environment_vm.vms_node";
export const DATA = "proxmox_virtual_environment_vm.vms_data";

/** Stops before Talos, for tests of the VMs alone. */
export const ONLY_VMS = [`-target=${VM}`];

/** The cluster `edits`, unprotected, of cp-01 with the id 631 and wn-01 with the id 634 and a data disk. */
export const TWO_NODES = {
  ...PROXMOX,
  cni: "flannel",
  enable_deletion_protection: false,
  nodes: { "cp-01": vm(31), "wn-01": vm(34) },
};

/** Starts someone else's VM. Gives a check that it still runs as it was made, and that no request has changed it. */
export async function addForeignVm(rig: Rig, vmid: number, name: string, node = "pve") {
  const host = proxmoxOf(rig);
  const theirs = host.create(vmid, node, { name, memory: "1024", scsi0: "local-lvm:32", net0: "virtio,bridge=vmbr0" });
  await host.start(theirs);
  const [config, since] = [{ ...theirs.config }, host.writes.length];
  return () => {
    expect(host.writes.slice(since).filter((call) => call.includes(`/qemu/${vmid}/`))).toEqual([]);
    expect(host.vms.get(vmid)).toBe(theirs);
    expect([theirs.latest, theirs.running, theirs.volume("scsi0")?.size]).toEqual([config, true, 32 * 2 ** 30]);
  };
}

/** As an administrator would, behind Terraform's back. */
export async function deleteByHand(rig: Rig, vmid: number) {
  const host = proxmoxOf(rig);
  await host.stop(host.vms.get(vmid)!);
  host.destroy(host.vms.get(vmid)!);
}

/** The output of a Terraform command that must fail, on one line. */
export async function failureOf(rig: Rig, command: "apply" | "destroy", args: string[] = []) {
  const { ok, output } = await rig.terraform([command, "-auto-approve", ...args]);
  if (ok) throw new Error(`The ${command} succeeded:\n${output}`);
  return output.replace(/\s+/g, " ");
}
