/** The steps of `npm run rehearse` for stacks without the talos provider. Each throws if its check fails. */
import type { Rig } from "./rig";
import { genconfig } from "./talos/talhelper";

/** Gives the number of machines in each machine set. */
export async function checkMachinesJoined(rig: Rig) {
  const { omni } = rig.omnictl;
  await omni.reconcile();
  const strays = Object.entries(omni.machines).filter(([, { set }]) => !set);
  if (strays.length > 0) throw new Error(`No class takes ${strays.map(([id]) => id).join(", ")}.`);
  return Object.fromEntries(Object.keys(omni.sets).map((id) => [id, omni.membersOf(id).length]));
}

export async function checkOmniIsEmpty(rig: Rig) {
  const { clusters, sets, classes } = rig.omnictl.omni;
  const left = [clusters, sets, classes].flatMap(Object.keys);
  if (left.length > 0) throw new Error(`The destroy left in Omni:\n${left.join("\n")}`);
}

/** Generates configs from the `talconfig` output, and gives the pools theirs in every later run. */
export async function supplyConfigs(rig: Rig) {
  const configs = await genconfig((await rig.outputs()).talconfig);
  for (const [hostname, config] of Object.entries(configs)) {
    const [name, pool] = hostname.split(".");
    if (pool) rig.env[`TF_VAR_worker_config_${name!.replaceAll("-", "_")}`] = config;
  }
  return configs;
}
