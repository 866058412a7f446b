import { z } from "zod";
import { flag, helmValues, list, map, number, object, oneOf, set, text } from "../../config/types";
import { filterValues, isMap } from "../../core/collections";
import { CLOUD_NAMES } from "../../modules/vcluster/rules/clouds";
import { SELECTOR_OPERATORS, unknownProviderRule } from "../../modules/vcluster/rules/pools";
import { ROUTES } from "../../modules/vcluster/rules/tenants";
import { karpenterSettings, poolSettings } from "../pools/variables";

const lowerCase = text(undefined, (written) => written.toLowerCase());
const properties = map(text());

const nodeType = object({
  cpu: number().describe("In vCPUs."),
  memory: text().describe("With a unit, as in `8Gi`."),
  gpu: number().optional().describe("NVIDIA GPUs. The type is then used only for pods that ask for one."),
  cost: number().optional().describe("Relative to other types. Defaults to 10 per vCPU and 2 per GB."),
  max_nodes: number().optional().describe("The most nodes of this type, over all tenants."),
  properties: properties.optional().describe("What a pool's `selectors` can ask for. They become node labels."),
});

const templates = object({
  repository: text().optional().describe("An https:// address. Defaults to the cloud's official templates."),
  tag: text().optional().describe("A repository of your own needs this, `commit` or `branch`."),
  commit: lowerCase.optional().describe("All 40 digits."),
  branch: text().optional().describe("The platform follows it, with no deploy."),
  path: text(undefined, (written) => written.replace(/^\.?\/|\/$/g, ""))
    .optional()
    .describe("The folder that holds `node` and `environment`. Defaults to the root."),
  login: object({
    secret: text().describe("A Secret in the namespace `vcluster-platform`."),
    key: text().describe("Its key that holds the login."),
  })
    .optional()
    .describe("For a private repository."),
});

const provider = object({
  cloud: oneOf(CLOUD_NAMES).describe("Where the VMs are made."),
  location: text(undefined, (written) => written.toLowerCase().replaceAll(" ", ""))
    .optional()
    .describe("Azure: the location, as in `eastus`."),
  resource_group: text().optional().describe("Azure: the resource group. It must exist, unless `create_credentials`."),
  region: text().optional().describe("AWS and GCP: the region."),
  project: text().optional().describe("GCP: the project's id."),
  zone: text().optional().describe("GCP: one zone of the region. Defaults to any."),
  vpc_cidr: text()
    .optional()
    .describe("Each tenant's network. Defaults to `10.5.0.0/16` (Azure), `10.0.0.0/16` (AWS) or `10.10.0.0/16` (GCP)."),
  node_types: map(nodeType).describe("The sizes of VM on offer, by the cloud's name for each."),
  properties: properties.optional().describe("Further values for the templates."),
  templates: templates.optional().describe("The OpenTofu code that makes networks and VMs."),
  credentials_secret: text()
    .optional()
    .describe("An existing Secret in the namespace `vcluster-platform`, in place of `TF_VAR_` variables."),
  create_credentials: flag()
    .default(false)
    .describe("Azure: makes the resource group, a custom role in it and a service principal."),
});

const selector = object({
  property: text().describe("A property of the node types."),
  operator: oneOf(SELECTOR_OPERATORS).default("In").describe("How it is compared."),
  values: set(text()).optional().describe("What it is compared with."),
});

const poolFields = object({
  provider: text().describe("A key of `providers`."),
  node_types: set(text()).optional().describe("Some of the provider's types. Defaults to all of them."),
  selectors: list(selector).optional().describe("Further demands that a type must meet."),
  quantity: number().optional().describe("Makes the pool static, with this many nodes."),
  limits: object({
    cpu: number().optional().describe("In vCPUs."),
    memory: text().optional().describe("With a unit, as in `200Gi`."),
    nodes: number().optional().describe("In nodes."),
  })
    .optional()
    .describe("The most that a dynamic pool's nodes may have between them. It needs one of the three."),
  labels: poolSettings.labels,
  taints: poolSettings.taints,
  weight: number().optional().describe("From 1 to 100. Of the dynamic pools that fit, the heaviest is tried first."),
  consolidation_policy: karpenterSettings.consolidation_policy,
  consolidate_after: karpenterSettings.consolidate_after.describe(
    "How long after its pods last changed a dynamic node may go, or `Never`. Defaults to `30s`.",
  ),
  expire_after: karpenterSettings.expire_after.describe("The age at which a dynamic node is replaced, or `Never`."),
  termination_grace_period: karpenterSettings.termination_grace_period.describe(
    "How long a drain may take before the remaining pods are deleted. Defaults to `30s`.",
  ),
});

const OF_THE_PROVIDER = ["location", "resource_group", "resource-group", "region", "project", "zone"];

/** The schema of a pool. Published examples put provider settings on pools, but vCluster rejects them there. */
const pool = z.preprocess((value, context) => {
  if (!isMap(value)) return value;
  for (const key of OF_THE_PROVIDER.filter((name) => name in value)) {
    context.addIssue({
      code: "custom",
      path: [key],
      message: "a pool has no place of its own; set it on the provider",
    });
  }
  return filterValues(value, (_, key) => !OF_THE_PROVIDER.includes(key));
}, poolFields);

const tenant = object({
  pools: map(pool).describe("The tenant's nodes, by pool."),
  route: oneOf(ROUTES).optional().describe("How nodes reach the control plane. Defaults to `vpn`."),
  node_to_node_vpn: flag()
    .optional()
    .describe("Nodes reach each other through the VPN too. Defaults to on if the pools have several providers."),
  pod_cidr: text().optional().describe("The range of pod addresses. Defaults to `10.64.0.0/16`."),
  service_cidr: text().optional().describe("The range of Service addresses. Defaults to `10.128.0.0/16`."),
  project: text().optional().describe("A project that exists in the platform. Defaults to `default`."),
  vcluster_version: text().optional().describe("The release of vCluster."),
  kubernetes_version: text().optional().describe("As in `1.34.1`. Defaults to that of the vCluster release."),
  properties: map(properties).optional().describe("By provider, this tenant's own values for the templates."),
  values: helmValues()
    .optional()
    .describe("Further settings of vcluster.yaml, as a map or YAML text, merged over ours."),
});

export const autoNodesVariable = object({
  host: text(undefined, (written) => written.toLowerCase().replace(/\.$/, "")).describe(
    "The DNS name at which people, tenants and nodes reach the platform.",
  ),
  certificate_arn: text()
    .optional()
    .describe(
      "A certificate in ACM that covers `host`. Defaults to the newest issued one whose domain name is `host`.",
    ),
  activated: flag()
    .optional()
    .describe("`false` deploys the platform alone, so that you can activate its licence. Defaults to `true`."),
  azure_subscription_id: lowerCase.optional().describe("The subscription in which `create_credentials` works."),
  providers: map(provider).default({}).describe("The places that VMs can come from, by name."),
  tenants: map(tenant).default({}).describe("The virtual clusters, by name."),
  remove_providers: set(text()).default([]).describe("Providers that are no longer declared and may be destroyed."),
  remove_tenants: set(text())
    .default([])
    .describe("Tenants (`team-a`) that may be destroyed, and providers that a tenant may leave (`team-a:aws-ec2`)."),
})
  // Provider names are validated here, because the later checks would report an invalid provider as unknown.
  .superRefine(({ providers, tenants }, context) => {
    for (const [name, { pools }] of Object.entries(tenants)) {
      for (const [poolName, { provider: named }] of Object.entries(pools)) {
        const message = unknownProviderRule(named, Object.keys(providers));
        if (message)
          context.addIssue({ code: "custom", path: ["tenants", name, "pools", poolName, "provider"], message });
      }
    }
  })
  .optional()
  .describe("Installs vCluster Platform, whose tenants claim VMs of their own in Azure, AWS and GCP.");

export type AutoNodesVariables = NonNullable<z.output<typeof autoNodesVariable>>;
