import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../tools";
import { ApiError, die } from "./errors";
import { splitList } from "./properties";

export const API_TOKEN = "terraform@pve!clusters=00000000-0000-0000-0000-000000000000";

/** The token gets the role that the manual tells users to make, so that every deploy tests that list. */
function documentedPrivileges() {
  const [, list] = /--privs "([^"]+)"/.exec(readFileSync(join(CHECKOUT, "docs/proxmox.md"), "utf8"))!;
  return splitList(list!.replaceAll("\\", ""));
}

/** The privilege that each option of a VM needs, after `check_vm_modify_config_perm` in qemu-server. */
const OPTION_PRIVILEGES = Object.entries({
  "VM.Config.CPU": /^(cores|cpu|cpulimit|cpuunits|numa\d*|smp|sockets|vcpus)$/,
  "VM.Config.Memory": /^(memory|balloon|shares)$/,
  "VM.Config.HWType": /^(acpi|hotplug|kvm|machine|scsihw|smbios1|tablet|vga|watchdog|audio0|serial\d)$/,
  "VM.Config.Options": /^(agent|bios|description|keyboard|name|onboot|ostype|protection|startup|tags|template)$/,
  "VM.Config.Disk": /^(boot|bootdisk|(ide|sata|scsi|virtio|efidisk|tpmstate|unused)\d+)$/,
  "VM.Config.Network": /^net\d+$/,
  "VM.Config.Cloudinit": /^(ci(custom|password|type|user|upgrade)|nameserver|searchdomain|sshkeys|ipconfig\d+)$/,
});

/** What the API token may do. */
export class Permissions {
  /** Privileges by path. The longest path that matches decides, so `set("/vms/601", [])` hides that VM. */
  readonly acl = new Map([["/", documentedPrivileges()]]);

  has(path: string, privilege: string): boolean {
    return this.acl.get(path)?.includes(privilege) ?? this.has(path.replace(/\/[^/]*$/, "") || "/", privilege);
  }

  check(path: string, ...privileges: string[]) {
    const missing = privileges.find((privilege) => !this.has(path, privilege));
    if (missing) throw new ApiError(`Permission check failed (${path}, ${missing})`, 403);
  }

  checkOption(vmid: number, option: string) {
    const [privilege] =
      OPTION_PRIVILEGES.find(([, options]) => options.test(option)) ?? die(`only root can set '${option}' config`);
    this.check(`/vms/${vmid}`, privilege);
  }
}
