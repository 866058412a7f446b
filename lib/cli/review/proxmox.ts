import { finding, type Finding } from "./findings";
import type { Resource } from "./resource";

export const PROXMOX_VM = "proxmox_virtual_environment_vm";

/** The attributes whose change makes the provider power a VM off, unless it uses hot-plugging or live migration. */
export const MAY_STOP_VM = [
  ...["cpu", "memory", "disk", "efi_disk", "tpm_state", "network_device", "initialization", "agent", "node_name"],
  ...["acpi", "amd_sev", "audio_device", "bios", "boot_order", "hostpci", "keyboard_layout", "kvm_arguments"],
  ...["machine", "numa", "rng", "scsi_hardware", "serial_device", "tablet_device", "usb", "vga", "virtiofs"],
];

interface Disk {
  readonly interface?: string;
  readonly path_in_datastore?: string;
}

const disksIn = (value: unknown): Disk[] => (Array.isArray(value) ? (value as Disk[]).filter(Boolean) : []);

/** Returns whether a resource is a VM that never runs, and exists so that a node's data disk outlives the node. */
export function isDiskOwner(resource: Resource): boolean {
  const tags = [resource.value("tags")].flat();
  return resource.type === PROXMOX_VM && tags.includes("data") && resource.value("started") === false;
}

export function assessDiskOwner(vm: Resource): Finding | undefined {
  if (!isDiskOwner(vm)) return undefined;
  const subject = `Data disk ${vm.label}`;
  return vm.isDestroyed ? finding(vm, subject, "No snapshot is taken.", "Lost") : finding(vm, subject);
}

/** Reports a VM's lost data (non-boot) disks. Proxmox deletes a disk with the VM whose id is in the disk's name. */
export function lostDisks(vm: Resource, subject: string): Finding[] {
  if (vm.action === "forget") return [];
  const disks = disksIn(vm.before("disk"));
  const slots = disks.map((disk) => disk.interface);
  const boot = [vm.before("boot_order")].flat().find((slot) => slots.includes(slot as string)) ?? slots[0];
  const kept = [boot, ...(vm.isDestroyed ? [] : disksIn(vm.after("disk")).map((disk) => disk.interface))];
  const isOwn = ({ path_in_datastore: path }: Disk): boolean => {
    const owner = /vm-(\d+)-disk/.exec(String(path))?.[1];
    return owner === undefined || Number(owner) === vm.before("vm_id");
  };
  const { length } = disks.filter((disk) => isOwn(disk) && !kept.includes(disk.interface));
  const lost = length > 1 ? `${length} data disks` : "its data disk";
  return length > 0 ? [{ section: "Lost", text: `${subject} loses ${lost}, with no snapshot.` }] : [];
}
