import { tagValueRule } from "../../core/aws/tags";
import { clusterNameRule, environmentRule } from "../../core/names";
import { patternRule, problem, warning, type Problem } from "../../core/problems";
import { protectionProblems, type Protection } from "../../core/protection";
import type { ChartName } from "../../core/versions";
import { asVariables, type Check } from "../parse";
import type { VariablesOf } from "../platform";
import { anyMap, flag, map, object, ruled, set, text, unknownKeyMessage, type Schema } from "../types";
import type { AddonOverrides } from "../../core/addons";
import { fromKeys } from "../../core/collections";
import { secretVariables } from "./secrets";

const BACKENDS = ["s3", "local", "azurerm", "consul", "cos", "gcs", "http", "kubernetes", "oci", "oss", "pg", "remote"];

const backend = ruled(map(anyMap()), (choice) => {
  const [type = "", ...others] = Object.keys(choice);
  if (!type || others.length > 0) return 'name exactly one backend, as in { s3 = { bucket = "my-state" } }';
  return BACKENDS.includes(type) ? undefined : `${type}: ${unknownKeyMessage(type, BACKENDS)}`;
});

const nodeOrVolume = text(
  patternRule(/^[a-z0-9-]+(\/data)?$/, 'name a node, as "wn-01", or its data volume, as "wn-01/data"'),
);

/** The variables of every platform. */
export const commonVariables = {
  cluster_name: text(clusterNameRule).describe("Names the cluster, and begins the name of what is made for it."),
  environment: text(environmentRule).describe("Tags resources and, on AWS, names the event queues."),
  project: text(tagValueRule).optional().describe("The `Project` tag. Defaults to the environment."),
  tags: map(text()).default({}).describe("Further tags."),
  enable_deletion_protection: flag()
    .default(true)
    .describe(
      "Fails any plan that would destroy or replace a node, a data volume, a pool, a queue or the cluster's secrets.",
    ),
  remove_nodes: set(nodeOrVolume)
    .default([])
    .describe("Nodes (`wn-01`) and data volumes (`wn-01/data`) that are no longer declared and may be destroyed."),
  rebuild_nodes: set(nodeOrVolume).default([]).describe("Declared nodes and data volumes that may be replaced."),
  backend: backend
    .optional()
    .describe("One key that names a Terraform backend, with its settings. Defaults to local state."),
  ...secretVariables,
};

export type CommonVariables = VariablesOf<typeof commonVariables>;

const addon = object({
  enabled: flag().optional().describe("`false` leaves the installation to you."),
  version: text(patternRule(/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/, 'write an exact chart version, as in "1.2.3"'))
    .optional()
    .describe("The chart's version."),
  repository: text(patternRule(/^(https?|oci):\/\/\S+$/, "write an https:// or oci:// address"))
    .optional()
    .describe("The chart's repository."),
  values: anyMap().optional().describe("Helm values, merged over ours."),
});

/** The `addons` variable of a platform that installs `charts`. */
export function addonsVariable(charts: readonly ChartName[]): Schema<Partial<Record<ChartName, AddonOverrides>>> {
  return object(fromKeys(charts, () => addon.optional()))
    .default({})
    .describe(`Changes to the add-ons, by chart name: ${charts.map((chart) => `\`${chart}\``).join(", ")}.`);
}

/** Settings for an add-on that is not installed would be ignored, so they are refused. `why` has those add-ons. */
export function unusedAddonProblems(
  addons: Partial<Record<ChartName, AddonOverrides>>,
  why: Partial<Record<ChartName, string | false>>,
): Problem[] {
  return Object.entries(why).flatMap(([name, reason]) => {
    const overrides = addons[name as ChartName];
    const unused = reason && overrides && overrides.enabled !== false;
    return problem(
      ["addons", name],
      unused && `not installed, because ${reason}; remove these settings, or change that`,
    );
  });
}

export type ProtectionVariables = CommonVariables & { readonly allow_quorum_loss?: boolean };

export function protectionOf(variables: ProtectionVariables): Protection {
  return {
    enabled: variables.enable_deletion_protection,
    remove: variables.remove_nodes,
    rebuild: variables.rebuild_nodes,
    allowQuorumLoss: variables.allow_quorum_loss,
  };
}

/** Checks `remove_nodes` and `rebuild_nodes` against the names of the declared nodes and data volumes. */
export function releaseProblems(variables: ProtectionVariables, declared: readonly string[]): Problem[] {
  const names = { remove: "remove_nodes", rebuild: "rebuild_nodes" };
  return [
    ...asVariables([], protectionProblems(protectionOf(variables), declared), names),
    ...warning(
      ["rebuild_nodes"],
      variables.rebuild_nodes.length > 0 && "these are unguarded while listed; empty the list afterwards",
    ),
    ...warning(
      ["allow_quorum_loss"],
      variables.allow_quorum_loss && "any edit may stop etcd while this is set; unset it afterwards",
    ),
  ];
}

export const commonChecks: Check<CommonVariables>[] = [
  ({ backend: { s3 } = {} }) => [
    ...problem(["backend", "s3", "bucket"], s3 && !s3.bucket && "missing; name the bucket that is to hold the state"),
    ...warning(
      ["backend", "s3", "encrypt"],
      String(s3?.encrypt) === "false" && "state holds the cluster's keys; leave encryption on",
    ),
  ],
  ({ backend }) =>
    warning(
      ["backend"],
      (!backend || "local" in backend) &&
        'state is a local file, and it holds the cluster\'s keys; for a cluster that matters, set backend = { s3 = { bucket = "..." } }',
    ),
];
