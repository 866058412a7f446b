/** What Omni accepts as machine classes and cluster templates. It refuses unknown keys. */
import { z } from "zod";
import { configDocuments } from "../talos/cluster";
import type { ConfigGenerator } from "../talos/generator";

export type Labels = Record<string, string>;

/** The part of Omni's selector language that has no lists or comparisons. Spaces after an operator belong to the value. */
export function matches(selector: string, labels: Labels) {
  return selector
    .split(",")
    .map((term) => {
      const [, not, key, operator, value] = /^\s*(!?)([^\s=!()<>]+)\s*(?:(==?|!=)\s*([^=!()<>]*))?$/.exec(term) ?? [];
      if (!key || (not && operator)) throw new Error(`unable to parse term: ${term}`);
      return operator ? (labels[key] === value) !== (operator === "!=") : key in labels !== Boolean(not);
    })
    .every(Boolean);
}

const machineClass = z.strictObject({
  metadata: z.strictObject({
    namespace: z.literal("default"),
    type: z.literal("MachineClasses.omni.sidero.dev"),
    id: z.string(),
  }),
  spec: z.strictObject({ matchlabels: z.array(z.string()).min(1) }),
});

/** Each class's selectors, by its id. */
export const readClasses = (text: string) =>
  Object.fromEntries(
    z
      .array(machineClass)
      .parse(configDocuments(text))
      .map(({ metadata, spec }) => [metadata.id, spec.matchlabels]),
  );

const version = z.strictObject({ version: z.string().regex(/^v\d+\.\d+\.\d+$/) });

const machineSet = {
  machineClass: z.strictObject({ name: z.string(), size: z.union([z.int().positive(), z.literal("unlimited")]) }),
  patches: z.array(z.strictObject({ idOverride: z.string(), inline: z.string() })),
  systemExtensions: z.array(z.string()).optional(),
};

const template = z.tuple(
  [
    z.strictObject({
      kind: z.literal("Cluster"),
      name: z.string().regex(/^[\w-]+$/),
      labels: z.record(z.string().regex(/^(?!omni\.sidero\.dev\/)/), z.string()),
      kubernetes: version,
      talos: version,
    }),
    z.strictObject({ kind: z.literal("ControlPlane"), ...machineSet }),
  ],
  z.strictObject({ kind: z.literal("Workers"), name: z.string(), ...machineSet }),
);

export function readTemplate(text: string) {
  const [cluster, controlPlane, ...workers] = template.parse(configDocuments(text));
  const sets = [{ ...controlPlane, name: "control-planes" }, ...workers];
  const ids = sets.flatMap(({ name, patches }) => [name, ...patches.map(({ idOverride }) => idOverride)]);
  if (new Set(ids).size < ids.length) throw new Error("duplicate machine set or patch");
  return { ...cluster, sets };
}

export type Template = ReturnType<typeof readTemplate>;
export type MachineSet = Template["sets"][number];

/** A set's config, with its patches in Omni's order. Throws what `talosctl validate --strict` finds. */
export function configOf(generator: ConfigGenerator, template: Template, { kind, patches }: MachineSet) {
  return generator.generate({
    clusterName: template.name,
    endpoint: "https://[fdae:41e4:649b:9303::1]:10000",
    controlPlane: kind === "ControlPlane",
    talosVersion: template.talos.version,
    kubernetesVersion: template.kubernetes.version,
    patches: [...patches].sort((a, b) => (a.idOverride < b.idOverride ? -1 : 1)).map(({ inline }) => inline),
  });
}
