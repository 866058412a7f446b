/** The steps of `npm run rehearse` for Proxmox and bare metal. Each throws if its check fails. */
import type { Rig } from "./rig";
import { validateConfig } from "./talos/talosctl";

export function proxmoxOf(rig: Rig) {
  const { proxmox } = rig["services"];
  if (!proxmox) throw new Error("This stack does not use the proxmox provider.");
  return proxmox;
}

/** Has `talosctl validate --strict` judge the config that each node runs, and gives the configs by node name. */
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

export async function checkProxmoxIsEmpty(rig: Rig) {
  const { vms, volumes, files } = proxmoxOf(rig);
  const left = [...[...vms.values()].map(({ state }) => state.name), ...volumes.keys(), ...files];
  if (left.length > 0) throw new Error(`The destroy left behind:\n${left.join("\n")}`);
}
