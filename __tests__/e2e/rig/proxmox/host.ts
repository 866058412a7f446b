import type { Values } from "../stand-in/values";

export interface Vm {
  /** The resource as the provider would read it. A test may change it, as an administrator would in Proxmox. */
  state: Values;
  /** Tells a VM from an earlier one of the same id. */
  serial: number;
}

const addressOf = ({ state }: Vm) => state.initialization[0]?.ip_config[0]?.ipv4[0]?.address.split("/")[0];
const volumeId = (disk: Values) => `${disk.datastore_id}:${disk.path_in_datastore}`;

/** What a Proxmox cluster holds. Any template exists. */
export class ProxmoxHost {
  readonly vms = new Map<number, Vm>();
  /** Downloaded files, as "host datastore:import/name". */
  readonly files = new Set<string>();
  /** Each volume's id, with the id of the VM that owns it. */
  readonly volumes = new Map<string, number>();
  /** The names of the VMs that the provider restarted, in order. */
  readonly restarts: string[] = [];
  /** The provider's settings. */
  settings: Values = {};
  private created = 0;

  constructor(private readonly onStart: (address: string) => void) {}

  named(name: string) {
    const vm = [...this.vms.values()].find(({ state }) => state.name === name);
    if (!vm) throw new Error(`There is no VM ${name}.`);
    return vm;
  }

  async find(address: string) {
    const vm = [...this.vms.values()].find((found) => found.state.started !== false && addressOf(found) === address);
    return vm && { id: `vm-${vm.serial}` };
  }

  create(planned: Values) {
    const serial = ++this.created;
    const id = typeof planned.vm_id === "number" ? planned.vm_id : (this.settings.random_vm_id_start ?? 100) + serial;
    if (this.vms.has(id)) throw new Error(`unable to create VM ${id}: config file already exists`);
    for (const { import_from: file } of planned.disk) {
      if (file && !this.files.has(`${planned.node_name} ${file}`)) throw new Error(`volume '${file}' does not exist`);
    }
    const vm = { serial, state: { ...planned, id: String(id), vm_id: id, disk: this.attach(id, planned.disk) } };
    this.vms.set(id, vm);
    if (planned.started !== false) this.onStart(addressOf(vm));
    return vm.state;
  }

  update(planned: Values, needsRestart: boolean) {
    const vm = this.vms.get(planned.vm_id)!;
    if (needsRestart && planned.started !== false && planned.reboot_after_update !== false) {
      this.restarts.push(planned.name);
    }
    return (vm.state = { ...planned, disk: this.attach(planned.vm_id, planned.disk) });
  }

  /** Takes the VM's own volumes with it, and no others. */
  delete(id: number) {
    const others = [...this.vms.values()].filter(({ state }) => state.vm_id !== id);
    const user = others.find(({ state }) => state.disk.some((disk: Values) => this.volumes.get(volumeId(disk)) === id));
    if (user) throw new Error(`a volume of VM ${id} is in use by ${user.state.name}`);
    for (const [volume, owner] of this.volumes) if (owner === id) this.volumes.delete(volume);
    this.vms.delete(id);
  }

  /** Allocates each disk that names no volume. */
  private attach(id: number, disks: Values[]) {
    return disks.map((disk, index) => {
      if (typeof disk.path_in_datastore === "string") {
        if (!this.volumes.has(volumeId(disk))) throw new Error(`volume '${volumeId(disk)}' does not exist`);
        return disk;
      }
      const allocated = { ...disk, path_in_datastore: `vm-${id}-disk-${index}` };
      this.volumes.set(volumeId(allocated), id);
      return allocated;
    });
  }
}
