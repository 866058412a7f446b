import { sortedEntries } from "../../core/collections";
import { bareVersion } from "../../core/versions";
import { toYaml } from "../../core/yaml";
import { patchText, type ConfigPatch } from "../talos/config-patch";
import { CONTROL_PLANES } from "./rules";

/** The labels that a machine must have. A `null` value means that the machine must not have that label. */
export type MachineLabels = Readonly<Record<string, string | null>>;

/** Returns a label selector. It has no spaces, because Omni reads a space after an operator as part of the value. */
export function selectorOf(labels: MachineLabels): string {
  return sortedEntries(labels)
    .map(([key, value]) => (value === null ? `!${key}` : `${key}=${value}`))
    .join(",");
}

/** Returns whether no machine can match both sets of labels. */
export function areDisjoint(a: MachineLabels, b: MachineLabels): boolean {
  return Object.keys(a).some((key) => Object.hasOwn(b, key) && a[key] !== b[key]);
}

/** Returns a class's id. All clusters in an Omni share classes, but neither name has a dot, so ids cannot clash. */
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
   * Lists of patches, applied in order. Changing one list does not affect the other lists' patches in Omni.
   * @default none
   */
  readonly patches?: readonly (readonly ConfigPatch[])[];
  /**
   * The official system extensions to install.
   * @default the extensions of the image that a machine booted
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
    // Each patch is passed as text, so that it reaches Talos as it was written.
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
    // The size is unlimited, because an autoscaler sets the count and a terminated machine would keep its place.
    ...sortedEntries(template.workers).map(([name, set]) => ({
      kind: "Workers",
      name,
      ...machineSet(classId(clusterName, name), "unlimited", set),
    })),
  ]);
}
