import { flag, helmValues, object, text, type Schema } from "../../config/types";
import { fromKeys } from "../../core/collections";
import type { AddonOverrides } from "../../modules/addons/chart";
import { chartRepositoryRule, chartVersionRule } from "../../modules/addons/chart-rules";
import type { Hosting } from "../../spec/cluster";
import { addonsFor } from "./list";

const addon = object({
  enabled: flag().optional().describe("`false` leaves the installation to you."),
  version: text(chartVersionRule).optional().describe("The chart's version."),
  repository: text(chartRepositoryRule).optional().describe("The chart's repository."),
  values: helmValues().optional().describe("Helm values, as a map or YAML text, merged over ours."),
});

export interface AddonVariables {
  readonly addons: Partial<Record<string, AddonOverrides>>;
}

/** Returns the variables for a platform's add-ons. An on/off variable that every platform shares belongs here too. */
export function addonVariables(hosting: Hosting): { addons: Schema<AddonVariables["addons"]> } {
  const charts = addonsFor(hosting).map(({ chart }) => chart.name);
  return {
    addons: object(fromKeys(charts, () => addon.optional()))
      .default({})
      .describe(`Changes to the add-ons, by chart name: ${charts.map((chart) => `\`${chart}\``).join(", ")}.`),
  };
}
