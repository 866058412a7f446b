import { sortedEntries } from "../../../core/collections";
import { eachEntry, eachItem, type Problem } from "../../../core/problems";
import type { ApplicationSettings } from "./settings";

/** Identifies a chart or a manifest by its path in the settings. */
export type Step = `${"charts" | "manifests"}.${string}`;

function stepNamed({ charts = {}, manifests = {} }: ApplicationSettings, name: string): Step[] {
  if (Object.hasOwn(charts, name)) return [`charts.${name}`];
  return Object.hasOwn(manifests, name) ? [`manifests.${name}`] : [];
}

function reachable(waits: ReadonlyMap<Step, readonly Step[]>, from: Step): Set<Step> {
  const reached = new Set(waits.get(from));
  for (const step of reached) for (const next of waits.get(step) ?? []) reached.add(next);
  return reached;
}

/** Returns the steps that each step waits for. */
export function installOrder(settings: ApplicationSettings): Map<Step, Step[]> {
  const waits = new Map<Step, Step[]>();
  for (const kind of ["charts", "manifests"] as const) {
    for (const [name, { after = [] }] of sortedEntries<{ after?: readonly string[] }>(settings[kind] ?? {})) {
      waits.set(
        `${kind}.${name}`,
        after.flatMap((other) => stepNamed(settings, other)),
      );
    }
  }
  // A manifest usually needs a chart's custom resource definitions.
  const charts = [...waits.keys()].filter((step) => step.startsWith("charts."));
  for (const [name, { after }] of sortedEntries(settings.manifests ?? {})) {
    const step: Step = `manifests.${name}`;
    const independent = charts.filter((chart) => !reachable(waits, chart).has(step));
    if (!after) waits.set(step, independent);
  }
  return waits;
}

export function orderProblems(settings: ApplicationSettings): Problem[] {
  const waits = installOrder(settings);
  const known = [...waits.keys()].map((step) => step.replace(/^\w+\./, ""));
  return (["charts", "manifests"] as const).flatMap((kind) =>
    eachEntry<{ after?: readonly string[] }>([kind], settings[kind] ?? {}, ({ after }, name) =>
      eachItem(["after"], after, (other) => {
        const [step] = stepNamed(settings, other);
        if (!step) return `there is no such chart or manifest; use one of ${known.join(", ")}`;
        const isCycle = reachable(waits, step).add(step).has(`${kind}.${name}`);
        return isCycle ? `makes ${name} wait for itself; remove one entry of that cycle` : undefined;
      }),
    ),
  );
}
