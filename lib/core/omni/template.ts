import { sortedEntries } from "../collections";
import { patchText, type ConfigPatch } from "../talos/patches";
import { bareVersion } from "../versions";
import { toYaml } from "../yaml";
import { CONTROL_PLANES } from "./rules";

/** Machine classes and cluster templates, as `omnictl` reads them. */

/** The labels that a machine must have. `null` stands for one that it must lack. */
export type MachineLabels = Readonly<Record<string, string | null>>;

/** With no spaces: after an operator, Omni takes them for part of the value. */
export function selectorOf(labels: MachineLabels): string {
  return sortedEntries(labels)
    .map(([key, value]) => (value === null ? `!${key}` : `${key}=${value}`))
    .join(",");
}

/** Whether no machine can have both sets of labels. */
export function areDisjoint(a: MachineLabels, b: MachineLabels): boolean {
  return Object.keys(a).some((key) => Object.hasOwn(b, key) && a[key] !== b[key]);
}

/** Classes are shared by all clusters of an Omni. Neither name has a dot, so no two clusters' ids are alike. */
export function classId(clusterName: string, set: string): string {
  return `${clusterName}.${set}`;
}

/** The label that tells our cluster from somebody else's of the same name. */
export const OWNER_LABEL = "cdktf-clusters/owner";

const asDocuments = (documents: readonly object[]): string => documents.map(toYaml).join("---\n");

export function machineClassesYaml(clusterName: string, classes: Readonly<Record<string, MachineLabels>>): string {
  return asDocuments(
    sortedEntries(classes).map(([set, labels]) => ({
      metadata: { namespace: "default", type: "MachineClasses.omni.sidero.dev", id: classId(clusterName, set) },
      spec: { matchlabels: [selectorOf(labels)] },
    })),
  );
}

export interface MachineSet {
  /**
   * Lists of patches, applied in order. A change to one list leaves the others' patches in Omni as they are.
   * @default none
   */
  readonly patches?: readonly (readonly ConfigPatch[])[];
  /**
   * Official system extensions.
   * @default those of the image that a machine booted
   */
  readonly extensions?: readonly string[];
}

export interface ClusterTemplate {
  readonly clusterName: string;
  readonly owner: string;
  readonly talosVersion: string;
  readonly kubernetesVersion: string;
  readonly controlPlane: MachineSet & { readonly size: number };
  readonly workers: Readonly<Record<string, MachineSet>>;
}

/** Omni applies a machine set's patches in the order of their ids, which begin with a weight. */
const FIRST_WEIGHT = 400;
export const LAST_WEIGHT = 900;

function machineSet(id: string, size: number | "unlimited", { patches = [], extensions = [] }: MachineSet): object {
  return {
    machineClass: { name: id, size },
    // As text, so that a patch reaches Talos as it was written.
    patches: patches.flatMap((list, place) =>
      list.map((patch, index) => ({
        idOverride: `${FIRST_WEIGHT + place}-${id}-${String(index).padStart(3, "0")}`,
        inline: patchText(patch),
      })),
    ),
    ...(extensions.length > 0 && { systemExtensions: extensions }),
  };
}

export function clusterTemplateYaml(template: ClusterTemplate): string {
  const { clusterName, controlPlane } = template;
  return asDocuments([
    {
      kind: "Cluster",
      name: clusterName,
      labels: { [OWNER_LABEL]: template.owner },
      kubernetes: { version: `v${bareVersion(template.kubernetesVersion)}` },
      talos: { version: `v${bareVersion(template.talosVersion)}` },
    },
    { kind: "ControlPlane", ...machineSet(classId(clusterName, CONTROL_PLANES), controlPlane.size, controlPlane) },
    // Unlimited, as an autoscaler decides how many there are, and a terminated machine would go on filling a place.
    ...sortedEntries(template.workers).map(([name, set]) => ({
      kind: "Workers",
      name,
      ...machineSet(classId(clusterName, name), "unlimited", set),
    })),
  ]);
}
