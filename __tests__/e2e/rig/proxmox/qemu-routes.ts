/** The routes under `nodes/{node}/qemu`, after `API2/Qemu.pm` of qemu-server 9.2. */
import { createHash } from "node:crypto";
import { badParameter, die } from "./errors";
import type { ProxmoxHost } from "./host";
import { parseProperties, splitList, type Properties } from "./properties";
import type { Routes } from "./routes";
import { datastoreOf, ownerOf } from "./storage";
import type { Tasks } from "./tasks";
import { isCloudInit, isDrive, type Vm } from "./vm";

/** The options that Proxmox gives as JSON numbers. `memory` is a string. */
const NUMERIC = /^(acpi|balloon|ciupgrade|cores|cpuunits|numa|onboot|protection|sockets|tablet|template|vcpus)$/;

export const summaryOf = ({ vmid, config, running }: Vm) => ({
  vmid,
  name: config.name ?? `VM ${vmid}`,
  status: running ? "running" : "stopped",
  tags: config.tags,
  lock: config.lock,
  template: config.template === "1" ? 1 : undefined,
});

export function qemuRoutes(host: ProxmoxHost, tasks: Tasks): Routes {
  const { permissions, storage } = host;

  function load({ node, vmid }: Properties, ...privileges: string[]) {
    permissions.check(`/vms/${vmid}`, ...privileges);
    const vm = host.vms.get(Number(vmid));
    return vm?.node === node ? vm! : die(`Configuration file 'nodes/${node}/qemu-server/${vmid}.conf' does not exist`);
  }

  function checkOptions(vmid: number, options: Properties) {
    for (const [option, value] of Object.entries(options)) {
      permissions.checkOption(vmid, option);
      const { file = "", bridge } = parseProperties(value);
      if (bridge) permissions.check(`/sdn/zones/localnetwork/${bridge}`, "SDN.Use");
      if (!isDrive(option) || !file.includes(":")) continue;
      storage.datastore(datastoreOf(file));
      if (isCloudInit(file)) permissions.check(`/vms/${vmid}`, "VM.Config.Cloudinit", "VM.Config.CDROM");
      permissions.check(`/storage/${datastoreOf(file)}`, ownerOf(file) ? "Datastore.Audit" : "Datastore.AllocateSpace");
    }
  }

  const power = (type: string, change: (vm: Vm) => Promise<void>) => (path: Properties) => {
    const vm = load(path, "VM.PowerMgmt");
    return tasks.fork(vm.node, type, vm.vmid, () => change(vm));
  };
  const stop = (vm: Vm) => (vm.checkLock(), host.stop(vm));

  return {
    "GET nodes/{node}/qemu": ({ node }) =>
      [...host.vms.values()]
        .filter((vm) => vm.node === node && permissions.has(`/vms/${vm.vmid}`, "VM.Audit"))
        .map(summaryOf),

    "POST nodes/{node}/qemu": ({ node }, { vmid: id, ...options }) => {
      const vmid = Number(id);
      permissions.check(`/vms/${vmid}`, "VM.Allocate");
      checkOptions(vmid, options);
      if (host.conflict(vmid)) die(`unable to create VM ${vmid} - ${host.conflict(vmid)}`);
      return tasks.fork(node!, "qmcreate", vmid, () => host.create(vmid, node!, options));
    },

    "POST nodes/{node}/qemu/{vmid}/clone": (path, { newid, target, storage: datastore, full, ...options }) => {
      if (full !== "1") die("the rig does not emulate linked clones");
      permissions.check(`/vms/${newid}`, "VM.Allocate");
      const source = load(path, "VM.Clone");
      if (datastore) {
        const { content, shared } = storage.datastore(datastore);
        if (!content.includes("images")) badParameter("storage", `storage '${datastore}' does not support vm images`);
        if (target && !shared) die(`can't clone to non-shared storage '${datastore}'`);
        permissions.check(`/storage/${datastore}`, "Datastore.AllocateSpace");
      }
      source.checkLock();
      if (target && source.slots.some((slot) => source.volume(slot)!.node)) {
        die(`can't clone VM to node '${target}' (VM uses local storage)`);
      }
      if (host.vms.get(Number(newid))?.node === source.node) {
        die(`unable to create VM ${newid}: config file already exists`);
      }
      const clone = () => host.clone(source, Number(newid), target ?? source.node, options, datastore);
      return tasks.fork(source.node, "qmclone", source.vmid, clone);
    },

    "GET nodes/{node}/qemu/{vmid}/config": (path) => {
      const { latest } = load(path, "VM.Audit");
      const options = Object.entries(latest).map(([key, value]) => [key, NUMERIC.test(key) ? Number(value) : value]);
      return { ...Object.fromEntries(options), digest: createHash("sha1").update(String(options)).digest("hex") };
    },

    "PUT nodes/{node}/qemu/{vmid}/config": (path, { delete: deletions, ...options }) => {
      if (!deletions && Object.keys(options).length === 0) die("no options specified");
      for (const option of splitList(deletions)) permissions.checkOption(Number(path.vmid), option);
      checkOptions(Number(path.vmid), options);
      const vm = load(path);
      for (const device of splitList(parseProperties(options.boot).order)) {
        if (!options[device] && !vm.latest[device]) die(`invalid bootorder: device '${device}' does not exist'`);
      }
      vm.set(options, splitList(deletions));
    },

    "PUT nodes/{node}/qemu/{vmid}/cloudinit": (path) => load(path, "VM.Config.Cloudinit").checkLock(),

    "PUT nodes/{node}/qemu/{vmid}/resize": (path, { disk, size }) => {
      permissions.check(`/vms/${path.vmid}`, "VM.Config.Disk");
      return tasks.fork(path.node!, "resize", path.vmid!, () => load(path).resize(disk!, size!));
    },

    "POST nodes/{node}/qemu/{vmid}/move_disk": (path, { disk, storage: datastore }) => {
      const vm = load(path, "VM.Config.Disk");
      const volume = vm.volume(disk!) ?? die(`disk '${disk}' does not exist`);
      if (datastoreOf(volume.volid) === datastore) die("you can't move to the same storage with same format");
      return tasks.fork(vm.node, "qmmove", vm.vmid, () => {
        vm.copyDisk(disk!, vm.option(disk!), volume, datastore);
        storage.volumes.delete(volume);
      });
    },

    "POST nodes/{node}/qemu/{vmid}/migrate": (path, { target, targetstorage }) => {
      const vm = load(path, "VM.Migrate");
      if (!host.nodes.has(target!)) die(`no such cluster node '${target}'`);
      return tasks.fork(vm.node, "qmigrate", vm.vmid, () => host.migrate(vm, target!, targetstorage));
    },

    "GET nodes/{node}/qemu/{vmid}/status/current": (path) => summaryOf(load(path, "VM.Audit")),
    "POST nodes/{node}/qemu/{vmid}/status/start": power("qmstart", (vm) => host.start(vm)),
    "POST nodes/{node}/qemu/{vmid}/status/stop": power("qmstop", stop),
    "POST nodes/{node}/qemu/{vmid}/status/shutdown": power("qmshutdown", stop),
    "POST nodes/{node}/qemu/{vmid}/status/reboot": power("qmreboot", (vm) => stop(vm).then(() => host.start(vm))),

    "GET nodes/{node}/qemu/{vmid}/agent/network-get-interfaces": (path) => {
      load(path, "VM.GuestAgent.Audit");
      die("QEMU guest agent is not running");
    },

    "DELETE nodes/{node}/qemu/{vmid}": (path, parameters) => {
      const vm = load(path, "VM.Allocate");
      if (vm.config.protection === "1") die(`can't remove VM ${vm.vmid} - protection mode enabled`);
      if (vm.running) die(`VM ${vm.vmid} is running - destroy failed`);
      return tasks.fork(vm.node, "qmdestroy", vm.vmid, () => {
        vm.checkLock();
        host.destroy(vm, parameters["destroy-unreferenced-disks"] === "1");
      });
    },
  };
}
