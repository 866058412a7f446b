import { valueAt } from "../../core/problems";
import type { AddonDefinition } from "../../modules/addons/definition";
import type { AddonSpec, ClusterSpec } from "../../spec/cluster";
import { Setting } from "../../spec/setting";
import { addonsFor } from "./list";
import type { AddonVariables } from "./variables";

function whyOff(addon: AddonDefinition, cluster: ClusterSpec, requested?: boolean): string | undefined {
  const hasAws = cluster.hosting.inAws || Object.keys(cluster.pools).length > 0;
  return (
    (requested === false && `${addon.enabledBy} is off`) ||
    addon.whyOff?.(cluster, requested) ||
    (addon.permissions && !hasAws ? "there are no worker_pools" : undefined)
  );
}

/** Adds the add-ons to a spec. Whether each is on depends on the rest of the spec and on the add-ons before it. */
export function withAddons<Spec extends Omit<ClusterSpec, "addons">>(
  v: Setting<AddonVariables>,
  rest: Spec,
): Spec & Pick<ClusterSpec, "addons"> {
  const addons: Record<string, AddonSpec> = {};
  const cluster = { ...rest, addons };
  for (const addon of addonsFor(rest.hosting)) {
    const { chart, enabledBy } = addon;
    const overrides = v.at("addons").at(chart.name);
    const value = enabledBy && valueAt(v.value, [enabledBy]);
    const requested = new Setting(value === undefined ? undefined : Boolean(value), [enabledBy ?? ""]);
    const reason = whyOff(addon, cluster, requested.value);
    addons[chart.name] = overrides.resolve({
      ...overrides.value,
      isOn: !reason,
      whyOff: reason,
      isCustomized: overrides.value !== undefined && overrides.value.enabled !== false,
      requested,
    });
  }
  return cluster;
}
