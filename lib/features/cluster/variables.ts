import { anyMap, flag, list, map, ruled, set, text, unknownKeyMessage, type VariablesOf } from "../../config/types";
import { clusterNameRule, environmentRule } from "../../core/names";
import { patternRule } from "../../core/problems";
import { tagValueRule } from "../../modules/aws/rules/tags";
import { workloadVariables } from "../workloads/variables";

const BACKENDS = ["s3", "local", "azurerm", "consul", "cos", "gcs", "http", "kubernetes", "oci", "oss", "pg", "remote"];

const backend = ruled(map(anyMap()), (choice) => {
  const [type = "", ...others] = Object.keys(choice);
  if (!type || others.length > 0) return 'name exactly one backend, as in { s3 = { bucket = "my-state" } }';
  return BACKENDS.includes(type) ? undefined : `${type}: ${unknownKeyMessage(type, BACKENDS)}`;
});

const nodeOrVolume = text(
  patternRule(/^[a-z0-9-]+(\/data)?$/, 'name a node, as "wn-01", or its data volume, as "wn-01/data"'),
);

/** The variables that every platform has. */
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
  enable_termination_protection: flag()
    .optional()
    .describe(
      "Sets the flags with which EC2, the API load balancer, EKS and Proxmox refuse a deletion from outside Terraform too. `false` lifts them.",
    ),
  remove_nodes: set(nodeOrVolume)
    .default([])
    .describe("Nodes (`wn-01`) and data volumes (`wn-01/data`) that are no longer declared and may be destroyed."),
  rebuild_nodes: set(nodeOrVolume).default([]).describe("Declared nodes and data volumes that may be replaced."),
  backend: backend
    .optional()
    .describe("One key that names a Terraform backend, with its settings. Defaults to local state."),
  not_secrets: list(text())
    .default([])
    .describe("Values that look like secrets and are not, each named as its refusal names it."),
  ...workloadVariables,
};

export type CommonVariables = VariablesOf<typeof commonVariables>;
