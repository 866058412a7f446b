/** Plays bpg/proxmox 0.111.1. */
import { isDeepStrictEqual } from "node:util";
import type { Behaviour, Resource } from "../stand-in/behaviour";
import { readSchema } from "../stand-in/schema";
import { UNKNOWN, type Values } from "../stand-in/values";
import type { ProxmoxHost } from "./host";

export const API_TOKEN = "rig@pve!rig=00000000-0000-0000-0000-000000000000";

const differing = (prior: Values, planned: Values, names: string[]) =>
  names.filter((name) => !isDeepStrictEqual(prior[name], planned[name]));

/** The fields of blocks that replace a VM. */
const REPLACING_FIELDS: Record<string, string[]> = {
  clone: ["vm_id", "node_name", "datastore_id", "full", "retries"],
  disk: ["file_id"],
  efi_disk: ["type"],
  tpm_state: ["version"],
  initialization: ["type", "user_data_file_id", "vendor_data_file_id", "network_data_file_id", "meta_data_file_id"],
};

/** What takes effect only at a VM's next start, with Proxmox's default hot-plug settings. */
const RESTARTING = `acpi agent bios boot_order cpu efi_disk initialization machine memory operating_system scsi_hardware
  serial_device vga`.split(/\s+/);

const UNREPORTED = { ipv4_addresses: [], ipv6_addresses: [], network_interface_names: [], mac_addresses: [] };

function vmReplacedBy(prior: Values, planned: Values) {
  const set = (blocks: Values[], field: string) => blocks.map((block) => block[field]).filter(Boolean);
  const blocks = Object.entries(REPLACING_FIELDS).filter(([name, fields]) =>
    fields.some((field) => !isDeepStrictEqual(set(prior[name], field), set(planned[name], field))),
  );
  return [
    ...differing(prior, planned, planned.migrate ? ["vm_id"] : ["vm_id", "node_name"]),
    ...blocks.map(([name]) => name),
  ];
}

/** The real provider finds these only while it applies. Says whether the VM must stop. */
function checkDiskChanges(prior: Values, planned: Values) {
  const mayStop = planned.started === false || planned.reboot_after_update !== false;
  const moves = prior.disk.map((old: Values) => {
    const next = planned.disk.find((disk: Values) => disk.interface === old.interface) ?? old;
    const [moved, resized] = [next.datastore_id !== old.datastore_id, next.size !== old.size];
    if (next.size < old.size) throw new Error(`Cannot shrink ${old.path_in_datastore}, it is not supported!`);
    if ((moved || resized) && !old.path_in_datastore.startsWith(`vm-${prior.vm_id}-`)) {
      throw new Error(`Cannot change ${old.path_in_datastore}, it is not owned by this VM!`);
    }
    if (!mayStop && (moved || (resized && differing(prior, planned, RESTARTING).length > 0))) {
      throw new Error(`cannot ${moved ? "move" : "resize"} disks while the VM is running`);
    }
    return moved;
  });
  return moves.includes(true);
}

function vm(host: ProxmoxHost): Resource {
  const orDefault = (value: unknown, fallback: unknown) => (value === UNKNOWN ? fallback : value);
  return {
    stable: ["id", "vm_id", "hotplug", "boot_order", "network_device", ...Object.keys(UNREPORTED)],
    validate({ name }) {
      if (typeof name === "string" && !/^[a-z\d]([a-z\d.-]*[a-z\d])?$/i.test(name)) {
        throw new Error("name must be a valid DNS name");
      }
    },
    plan: ({ planned }) => ({
      disk: planned.disk.map((disk: Values) => ({ ...disk, path_in_datastore: disk.path_in_datastore ?? UNKNOWN })),
    }),
    replacedBy: vmReplacedBy,
    create: (planned) =>
      host.create({
        ...planned,
        ...UNREPORTED,
        hotplug: orDefault(planned.hotplug, "network,disk,usb"),
        boot_order: orDefault(planned.boot_order, []),
        network_device: orDefault(planned.network_device, []),
      }),
    update: (planned, prior) =>
      host.update(planned, checkDiskChanges(prior, planned) || differing(prior, planned, RESTARTING).length > 0),
    read: (state) => host.vms.get(state.vm_id)?.state ?? null,
    delete: (prior) => host.delete(prior.vm_id),
  };
}

function downloadFile(host: ProxmoxHost): Resource {
  const idOf = (file: Values) => `${file.datastore_id}:${file.content_type}/${file.file_name}`;
  const keyOf = (file: Values) => `${file.node_name} ${idOf(file)}`;
  return {
    defaults: { overwrite: true, overwrite_unmanaged: false, upload_timeout: 600, verify: true },
    stable: ["id", "size"],
    replacedBy: (prior, planned) =>
      differing(prior, planned, ["content_type", "file_name", "datastore_id", "node_name", "url", "checksum"]),
    create(planned) {
      host.files.add(keyOf(planned));
      return { id: idOf(planned), size: 1 };
    },
    delete: (prior) => void host.files.delete(keyOf(prior)),
  };
}

export function proxmoxProvider(host: ProxmoxHost): Behaviour {
  return {
    schema: readSchema("terraform-provider-proxmox"),
    configure: (settings) => void (host.settings = settings),
    resources: { proxmox_virtual_environment_vm: vm(host), proxmox_download_file: downloadFile(host) },
    dataSources: {},
  };
}
