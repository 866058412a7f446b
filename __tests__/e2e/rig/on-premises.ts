/** The steps of `npm run rehearse` for Proxmox and bare metal. Each throws if its check fails. */
import { ownerOf } from "./proxmox/storage";
import type { Rig } from "./rig";
import { validateConfig } from "./talos/talosctl";

export function proxmoxOf(rig: Rig) {
  const { proxmox } = rig["services"];
  if (!proxmox) throw new Error("This stack does not use the proxmox provider.");
  return proxmox;
}

/** Has `talosctl validate --strict` check the config that each node runs, and gives the configs by node name. */
export async function checkNodeConfigs(rig: Rig) {
  const outputs = await rig.outputs();
  const configs: Record<string, string> = {};
  for (const [name, address] of Object.entries<string>({
    ...outputs.control_plane_private_ips,
    ...outputs.worker_private_ips,
  })) {
    const config = await rig.talos.runningConfig(address);
    if (!config) throw new Error(`${name} is still in maintenance mode.`);
    await validateConfig(config, rig.talos.mode);
    configs[name] = config;
  }
  return configs;
}

/** Only templates may be left. */
export async function checkProxmoxIsEmpty(rig: Rig) {
  const { vms, storage } = proxmoxOf(rig);
  const isTemplate = (vmid: number) => vms.get(vmid)?.config.template === "1";
  const left = [
    ...[...vms.values()].filter(({ vmid }) => !isTemplate(vmid)).map(({ config }) => config.name),
    ...[...storage.volumes].map(({ volid }) => volid).filter((volid) => !isTemplate(ownerOf(volid))),
  ];
  if (left.length > 0) throw new Error(`The destroy left behind:\n${left.join("\n")}`);
}
