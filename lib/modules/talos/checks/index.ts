import { words } from "../../../core/collections";
import { shownKey } from "../../../core/concealment";
import type { NodeRole } from "../../../core/nodes";
import type { Rule } from "../../../core/problems";
import { LISTED_FLAGS_SINCE, takesListedFlags } from "../../../core/versions";
import {
  assemblePatches,
  patchesOnly,
  type ClusterPatchSettings,
  type Installer,
  type MachineSettings,
  type OurPatch,
} from "../assembler";
import type { ConfigPatch } from "../config-patch";
import { mapAt, type Config } from "../model/config";
import { decodingFaults } from "../model/decode";
import { generatedConfig } from "../model/defaults";
import { applyPatch } from "../model/merge";
import { repairsAfter } from "../repairs";
import { assumedSettings, type Reliance } from "./assumed";
import { clusterFindings } from "./cluster";
import { componentFindings } from "./components";
import { documentFindings } from "./documents";
import { refuse, type Finding, type Target } from "./finding";
import { machineFindings } from "./machine";
import { networkFindings } from "./network";
import { overlapFindings } from "./overlap";

/** A machine, with everything that its config is made from. */
export interface Subject extends Omit<Target, "role"> {
  readonly cluster: ClusterPatchSettings;
  readonly machine: MachineSettings;
  readonly installer?: Installer;
  /** The settings that no patch of ours sets, but that the rest of the cluster relies on. */
  readonly assumed: readonly OurPatch[];
}

const WITH_FLAGS = words(
  "machine.kubelet cluster.apiServer cluster.controllerManager cluster.scheduler cluster.proxy cluster.etcd",
);

/** `installer` is set where the talos provider generates the configs. */
function listedFlagFindings(config: Config, { talosVersion, installer }: Subject): Finding[] {
  return WITH_FLAGS.flatMap((component) =>
    Object.entries(mapAt(config, `${component}.extraArgs`)).flatMap(([flag, value]) => {
      const reader = takesListedFlags(talosVersion)
        ? installer && "the talos provider"
        : `Talos before ${LISTED_FLAGS_SINCE}`;
      return refuse(
        Array.isArray(value) && reader,
        `${component}.extraArgs.${shownKey(flag)}: ${reader} cannot read a list here; write one value`,
      );
    }),
  );
}

const CHECKS = [machineFindings, clusterFindings, networkFindings, documentFindings, componentFindings];

const merged = (config: Config, patches: readonly ConfigPatch[]): Config =>
  patches.reduce<Config>((before, patch) => applyPatch(before, patch).config, config);

/**
 * Builds a machine's config as Talos would, and validates it. Returns the findings of each of the user's patches, in
 * the order in which they apply. A fault belongs to the patch after which it is there to stay.
 */
export function findingsByPatch(subject: Subject): Finding[][] {
  const { role, patches: own = [] } = subject.machine;
  const layers = assemblePatches(subject.cluster, subject.machine, subject.installer);
  const theirs = [...layers.user, ...own];
  const undecodable = theirs.map((patch) =>
    decodingFaults(patch, subject.talosVersion).map((message) => ({ message })),
  );
  const usable = theirs.map((patch, index) => (undecodable[index]?.length ? {} : patch));

  const ours = [...layers.role, ...layers.machine, ...layers.mesh];
  const alone = merged(generatedConfig(role), patchesOnly(ours));
  let config = alone;
  const unappliable = usable.map((patch) => {
    const result = applyPatch(config, patch);
    config = result.config;
    return result.faults.map((message) => ({ message }));
  });
  const findingsAfter = (count: number): Finding[] => {
    const applied = usable.slice(0, count);
    const whole = merged(alone, [...applied, ...repairsAfter(role, [...patchesOnly(ours), ...applied])]);
    const found = [
      ...CHECKS.flatMap((check) => check(whole, { ...subject, role })),
      ...listedFlagFindings(whole, subject),
    ];
    const overlaps = overlapFindings(whole, alone, [...subject.assumed, ...ours]);
    // One reason to remove a setting is enough, and an overlap's names the variable.
    const isSaid = ({ message }: Finding): boolean =>
      overlaps.some((said) => said.message.split(":")[0] === message.split(":")[0]);
    return [...overlaps, ...found.filter((finding) => !isSaid(finding))];
  };

  const byPatch: Finding[][] = theirs.map((_, index) => [...(undecodable[index] ?? []), ...(unappliable[index] ?? [])]);
  let open = findingsAfter(theirs.length);
  for (let index = theirs.length - 1; index >= 0 && open.length > 0; index--) {
    const earlier = index > 0 ? findingsAfter(index).map(({ message }) => message) : [];
    byPatch[index]?.push(...open.filter(({ message }) => !earlier.includes(message)));
    open = open.filter(({ message }) => earlier.includes(message));
  }
  return byPatch;
}

/** Returns the rule that a patch leaves alone what other resources depend on. It needs to know nothing about a machine. */
export function ownedSettingRule(cluster: Reliance, role: NodeRole): Rule<ConfigPatch> {
  return (patch) => {
    const { role: ofRole, mesh } = assemblePatches(
      { ...cluster, patches: [], controlPlanePatches: [], workerPatches: [] },
      { role },
    );
    const alone = merged(generatedConfig(role), patchesOnly(ofRole, mesh));
    const ours = [...assumedSettings(cluster, role), ...ofRole, ...mesh];
    return overlapFindings(merged(alone, [patch]), alone, ours).find(({ warning }) => !warning)?.message;
  };
}
