import { randomUUID } from "node:crypto";
import type { Values } from "../stand-in/values";
import { die } from "./errors";
import { Permissions } from "./permissions";
import { printDrive, type Properties } from "./properties";
import { datastoreOf, ownerOf, Storage } from "./storage";
import { isDrive, Vm } from "./vm";

/** The size of the disk in Talos's nocloud image, in bytes. */
export const IMAGE_SIZE = 4248 * 2 ** 20;

/** What a Proxmox cluster holds, and what an administrator can do to it. `ProxmoxApi` serves it. */
export class ProxmoxHost {
  readonly nodes = new Map<string, { online: boolean }>();
  /** The VMs and templates of every host. */
  readonly vms = new Map<number, Vm>();
  /** Containers take their ids from the same range as VMs. */
  readonly containers = new Map<number, { node: string; name: string }>();
  readonly storage = new Storage();
  readonly permissions = new Permissions();
  /** The names of the VMs that were started again, in order. */
  readonly restarts: string[] = [];
  /** Awaited after a VM starts or stops. */
  readonly listeners: (() => void | Promise<void>)[] = [];
  /** Every request that is not a GET, as in `POST nodes/pve/qemu/601/status/start`. */
  readonly writes: string[] = [];
  /** Awaited before a task such as `qmclone` ends. If it throws, the task fails. */
  duringTask?: (type: string, id: string) => void | Promise<void>;
  private created = 0;

  constructor(private readonly onStart: (address: string) => void) {}

  /** Adds the hosts, datastores and template that a variables file names, unless they exist. */
  provide(variables: Values) {
    const { datastores } = this.storage;
    const images = variables.image_datastore_id ?? "local";
    const named = (...keys: string[]): string[] =>
      [variables, ...Object.values<Values>(variables.nodes ?? {})]
        .flatMap((settings) => keys.map((key) => settings[key]))
        .filter(Boolean);
    for (const node of named("proxmox_node", "template_node")) {
      if (!this.nodes.has(node)) this.nodes.set(node, { online: true });
    }
    const disks = ["local-lvm", ...named("datastore_id", "data_datastore_id")];
    for (const id of [images, ...disks].filter((found) => !datastores.has(found))) {
      datastores.set(id, {
        content: [...(id === images ? ["import"] : []), ...(disks.includes(id) ? ["images"] : [])],
      });
    }
    const template = Number(variables.template_vm_id);
    if (template && !this.vms.has(template)) {
      this.addTemplate(template, variables.template_node ?? variables.proxmox_node);
    }
  }

  /** A template of Talos as docs/proxmox.md makes it, but for `options`. */
  addTemplate(vmid: number, node: string, options: Properties = {}) {
    const documented = { name: "talos", ostype: "l26", machine: "q35", bios: "ovmf", scsihw: "virtio-scsi-pci" };
    const vm = this.create(vmid, node, { ...documented, ...options, template: "1" });
    const disk = { content: "images", format: "raw", size: IMAGE_SIZE, source: "template" };
    const { volid } = this.storage.add(node, { ...disk, volid: `local-lvm:base-${vmid}-disk-0` });
    vm.set({ scsi0: volid });
    return vm;
  }

  named(name: string) {
    const vm = [...this.vms.values()].find(({ config }) => config.name === name);
    if (!vm) throw new Error(`There is no VM ${name}.`);
    return vm;
  }

  /** The VMs on which Talos runs. The id differs for a VM that was made again. */
  running() {
    const booted = [...this.vms.values()].filter((vm) => vm.running && vm.boots && vm.address);
    return booted.map((vm) => ({ id: `vm-${vm.serial}`, address: vm.address! }));
  }

  async find(address: string) {
    const vm = this.running().find((found) => found.address === address);
    return vm && { id: vm.id };
  }

  /** Says what holds an id anywhere in the cluster, in the words of Proxmox. */
  conflict(vmid: number) {
    const guest = this.vms.get(vmid) ?? this.containers.get(vmid);
    return guest && `${this.vms.has(vmid) ? "VM" : "CT"} ${vmid} already exists on node '${guest.node}'`;
  }

  /** `qm create`. A failure leaves nothing behind. */
  create(vmid: number, node: string, options: Properties = {}) {
    const vm = new Vm(vmid, node, ++this.created, this.storage);
    this.vms.set(vmid, vm);
    try {
      vm.set({ smbios1: `uuid=${randomUUID()}`, vmgenid: randomUUID(), ...options });
      return vm;
    } catch (error) {
      this.destroy(vm, true);
      return die(`unable to create VM ${vmid} - ${(error as Error).message}`);
    }
  }

  /** A full clone. It keeps every setting of its source but the MAC addresses and the UUIDs. */
  clone(source: Vm, vmid: number, node: string, options: Properties, datastore?: string) {
    // Proxmox looks only for a VM on the source's host. Any other holder of the id makes the cluster's file system refuse.
    if (this.conflict(vmid)) {
      die(`close (rename) atomic file '/etc/pve/nodes/${source.node}/qemu-server/${vmid}.conf' failed: File exists`);
    }
    const kept = Object.entries(source.config)
      .filter(([option]) => !/^(template|smbios1|vmgenid|unused\d+)$/.test(option) && !source.slots.includes(option))
      .map(([option, value]) => [option, /^net\d/.test(option) ? value.replace(/=[\dA-F:]{17}/i, "") : value]);
    const vm = this.create(vmid, node, { ...Object.fromEntries(kept), ...options });
    for (const slot of source.slots) vm.copyDisk(slot, source.option(slot), source.volume(slot)!, datastore);
    return vm;
  }

  /** `qm migrate`. Volumes on local datastores go along. */
  migrate(vm: Vm, target: string, datastore?: string) {
    const local = vm.slots.map((slot) => ({ slot, volume: vm.volume(slot)! })).filter(({ volume }) => volume.node);
    for (const { volume } of local) {
      const owner = ownerOf(volume.volid);
      if (owner !== vm.vmid) die(`can't migrate local disk '${volume.volid}': owned by other VM (owner = VM ${owner})`);
    }
    for (const { slot, volume } of local) {
      const volid = volume.volid.replace(/^[^:]+/, datastore ?? datastoreOf(volume.volid));
      this.storage.volumes.delete(volume);
      this.storage.add(target, { ...volume, volid });
      vm.config[slot] = printDrive({ ...vm.option(slot), file: volid });
    }
    vm.node = target;
  }

  async start(vm: Vm) {
    if (vm.config.template === "1") die("you can't start a vm if it's a template");
    vm.checkLock();
    if (vm.running) die(`VM ${vm.vmid} already running`);
    vm.applyPending();
    for (const { file } of Object.keys(vm.config).flatMap((slot) => (isDrive(slot) ? [vm.option(slot)] : []))) {
      if (file!.includes(":") && !this.storage.find(vm.node, file!)) die(`volume '${file}' does not exist`);
    }
    vm.running = true;
    if (vm.starts++ > 0) this.restarts.push(vm.config.name!);
    if (vm.boots && vm.address) this.onStart(vm.address);
    await this.notify();
  }

  async stop(vm: Vm) {
    vm.running = false;
    vm.applyPending();
    await this.notify();
  }

  /** `qm destroy`. It takes the VM's own volumes and no others. One that a running VM holds open stays, with a warning. */
  destroy(vm: Vm, unreferencedDisks = false) {
    this.vms.delete(vm.vmid);
    const attached = Object.keys(vm.latest).map((option) => vm.volume(option));
    const open = [...this.vms.values()].flatMap((other) =>
      other.running ? other.slots.map((s) => other.volume(s)) : [],
    );
    for (const volume of this.storage.on(vm.node)) {
      const goes = ownerOf(volume.volid) === vm.vmid && (unreferencedDisks || attached.includes(volume));
      if (goes && !open.includes(volume)) this.storage.volumes.delete(volume);
    }
  }

  private async notify() {
    for (const listener of this.listeners) await listener();
  }
}
