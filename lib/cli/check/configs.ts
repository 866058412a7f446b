import { KUBERNETES_API_PORT } from "../../core/kubernetes";
import type { NodeRole } from "../../core/nodes";
import { allPatches } from "../../modules/talos/assembler";
import { patchText } from "../../modules/talos/config-patch";
import type { TalosMachines } from "../../spec/machines";

/** The endpoint is a load balancer's name until a cluster is deployed, so every config gets one that resolves nowhere. */
export const ENDPOINT = `https://cluster.invalid:${KUBERNETES_API_PORT}`;

/** One machine config, and the nodes and pools that get it. */
export interface WantedConfig {
  readonly users: readonly string[];
  readonly role: NodeRole;
  readonly patches: readonly string[];
}

/** Returns each distinct config of a cluster, with its patches in the order in which the stack applies them. */
export function wantedConfigs({ cluster, installer, nodes, pools }: TalosMachines): WantedConfig[] {
  const configs = new Map<string, WantedConfig>();
  const named = [
    ...Object.entries(nodes),
    ...Object.entries(pools).map(([name, pool]) => [`pool ${name}`, pool] as const),
  ];
  for (const [name, settings] of named) {
    const patches = allPatches(cluster, settings, installer).map(patchText);
    const key = JSON.stringify([settings.role, patches]);
    configs.set(key, { role: settings.role, patches, users: [...(configs.get(key)?.users ?? []), name] });
  }
  return [...configs.values()];
}
