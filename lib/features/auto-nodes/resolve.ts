import type { NodeProviderSettings } from "../../modules/vcluster/rules/providers";
import type { TenantSettings } from "../../modules/vcluster/rules/tenants";
import type { Setting } from "../../spec/setting";
import { resolveTaints } from "../pools/resolve";
import type { AutoNodesVariables } from "./variables";

export interface ProviderSpec extends NodeProviderSettings {
  readonly credentialsSecret?: string;
  readonly createCredentials: boolean;
}

export interface AutoNodesSpec {
  readonly host: string;
  readonly certificateArn?: string;
  /** Whether the licence is activated. An unset value counts as true, with a warning. */
  readonly activated?: boolean;
  readonly azureSubscriptionId?: string;
  readonly providers: Readonly<Record<string, ProviderSpec>>;
  readonly tenants: Readonly<Record<string, TenantSettings>>;
  readonly removeProviders: readonly string[];
  readonly removeTenants: readonly string[];
}

function resolveProvider(v: Setting<AutoNodesVariables["providers"][string]>): ProviderSpec {
  return v.resolve({
    ...v.pick(
      "cloud",
      "location",
      "resource_group",
      "region",
      "project",
      "zone",
      "vpc_cidr",
      "properties",
      "templates",
    ),
    ...v.pick("credentials_secret", "create_credentials"),
    nodeTypes: v
      .at("node_types")
      .each((type) => type.resolve(type.pick("cpu", "memory", "gpu", "cost", "max_nodes", "properties"))),
  });
}

function resolveTenant(v: Setting<AutoNodesVariables["tenants"][string]>): TenantSettings {
  return v.resolve({
    ...v.pick("route", "node_to_node_vpn", "pod_cidr", "service_cidr", "project", "properties", "values"),
    ...v.pick("vcluster_version", "kubernetes_version"),
    pools: v.at("pools").each((pool) =>
      pool.resolve({
        ...pool.pick("provider", "node_types", "selectors", "quantity", "limits", "labels", "weight"),
        ...pool.pick("consolidation_policy", "consolidate_after", "expire_after", "termination_grace_period"),
        taints: resolveTaints(pool.at("taints")),
      }),
    ),
  });
}

export function resolveAutoNodes(v: Setting<AutoNodesVariables>): AutoNodesSpec {
  return v.resolve({
    ...v.pick("host", "certificate_arn", "activated", "azure_subscription_id", "remove_providers", "remove_tenants"),
    providers: v.at("providers").each(resolveProvider),
    tenants: v.at("tenants").each(resolveTenant),
  });
}
