import type { AddonOverrides } from "../../core/addons";
import { sortedEntries } from "../../core/collections";
import { dnsNameRule, isExampleHost } from "../../core/names";
import { problem, under, warning, type Problem } from "../../core/problems";
import { subscriptionIdRule } from "../../core/vcluster/clouds";
import { certificateArnRule, platformNameRule, secretNameRule } from "../../core/vcluster/platform";
import { nodeProviderProblems } from "../../core/vcluster/providers";
import { providersOf, tenantProblems } from "../../core/vcluster/tenants";
import { CHARTS, platformVersionRule, runsOnPlatformRule, type ChartName } from "../../core/versions";
import { asVariables, type Check } from "../parse";
import type { Claim } from "../platform";
import { providerSettings, tenantSettings, type AutoNodesVariables } from "./auto-nodes";
import type { AwsVariables } from "./aws";
import { unusedAddonProblems } from "./common";

type Variables = AwsVariables & {
  readonly auto_nodes?: AutoNodesVariables;
  readonly enable_lb_controller: boolean;
  readonly addons: Partial<Record<ChartName, AddonOverrides>>;
};

const PLATFORM = "vcluster-platform";

/** A check of what is inside `auto_nodes`. */
const inside =
  (check: (settings: AutoNodesVariables, v: Variables) => Problem[]): Check<Variables> =>
  (v) =>
    v.auto_nodes ? under(["auto_nodes"], check(v.auto_nodes, v)) : [];

/** Names problems after the variables, also those within a pool or a node type. */
function named(prefix: string[], problems: readonly Problem[]): Problem[] {
  const inner = problems.flatMap((found) =>
    ["pools", "nodeTypes"].includes(String(found.path[0]))
      ? asVariables(found.path.slice(0, 2), [{ ...found, path: found.path.slice(2) }])
      : [found],
  );
  return asVariables(prefix, inner);
}

function endpointProblems({ host, certificate_arn: arn }: AutoNodesVariables, { region }: Variables): Problem[] {
  const elsewhere = arn?.split(":")[3] !== region && `a load balancer takes only a certificate in ${region}; use one`;
  return [
    ...problem(["host"], dnsNameRule(host) ?? (!host.includes(".") && "write the whole name, with its domain")),
    ...warning(["host"], isExampleHost(host) && "this is an example name; replace it with one in your own domain"),
    ...problem(["certificate_arn"], arn !== undefined && (certificateArnRule(arn) ?? elsewhere)),
  ];
}

function credentialProblems({ providers, azure_subscription_id: subscription }: AutoNodesVariables): Problem[] {
  const all = sortedEntries(providers);
  const each = all.flatMap(([name, provider], index) => {
    const { cloud, create_credentials: create, credentials_secret: secret, resource_group: group } = provider;
    const earlier = all.slice(0, index);
    const [sameSecret] = earlier.find(([, other]) => other.credentials_secret === secret) ?? [];
    const [sameGroup] =
      earlier.find(([, o]) => o.create_credentials && o.resource_group?.toLowerCase() === group?.toLowerCase()) ?? [];
    const shared = sameSecret && `${sameSecret} has this Secret, whose label can name one provider; make a second`;
    return under(
      ["providers", name],
      [
        // People paste the secret itself here.
        ...problem(["credentials_secret"], secret !== undefined && (secretNameRule(secret) ?? shared)).map((found) => ({
          ...found,
          conceal: true,
        })),
        ...problem(["create_credentials"], create && cloud !== "azure" && "only Azure's can be made; remove this"),
        ...problem(["create_credentials"], create && secret && "credentials_secret has them; remove one of the two"),
        ...problem(["resource_group"], create && group && sameGroup && `${sameGroup} makes this group; choose another`),
      ],
    );
  });
  const creates = all.some(([, { cloud, create_credentials }]) => create_credentials && cloud === "azure");
  const subscriptionFault =
    subscription === undefined
      ? creates && "missing; create_credentials needs the subscription to work in"
      : subscriptionIdRule(subscription);
  return [...each, ...problem(["azure_subscription_id"], subscriptionFault)];
}

function removalProblems({ providers, tenants, remove_providers, remove_tenants }: AutoNodesVariables): Problem[] {
  const declared = (name: string): string =>
    `"${name}" is still declared, and this list only permits a removal; drop its declaration too, or take it off the list`;
  const tenantFault = (entry: string): string | false => {
    const parts = entry.split(":");
    const [name = "", provider] = parts;
    if (parts.length > 2 || parts.some(platformNameRule)) return `"${entry}" is neither "tenant" nor "tenant:provider"`;
    const tenant = Object.hasOwn(tenants, name) && tenants[name];
    if (!tenant) return false;
    if (!provider || providersOf(tenant).includes(provider)) return declared(entry);
    // Terraform would destroy the provider first, and update the tenant afterwards.
    return (
      !Object.hasOwn(providers, provider) &&
      `${provider} must outlive ${name}'s VMs there; keep it for this deploy, then take "${entry}" off the list and remove it`
    );
  };
  return [
    ...remove_tenants.flatMap((entry) => problem(["remove_tenants"], tenantFault(entry))),
    ...remove_providers.flatMap((name) =>
      problem(
        ["remove_providers"],
        Object.hasOwn(providers, name) ? declared(name) : platformNameRule(name) && `"${name}" is no provider's name`,
      ),
    ),
  ];
}

function hostClusterProblems(v: Variables): Problem[] {
  if (!v.auto_nodes) return [];
  const needed = "it makes the load balancer of auto_nodes; remove this";
  return [
    ...problem(["enable_lb_controller"], !v.enable_lb_controller && needed),
    ...problem(
      ["addons", "aws-load-balancer-controller", "enabled"],
      v.addons["aws-load-balancer-controller"]?.enabled === false && needed,
    ),
    ...problem(
      ["addons", PLATFORM, "enabled"],
      v.addons[PLATFORM]?.enabled === false &&
        "the stack must own the platform, to destroy it after its tenants; remove this, or auto_nodes",
    ),
    ...problem(
      ["existing_vpc", "public_subnet_ids"],
      v.existing_vpc?.public_subnet_ids.length === 0 &&
        "missing; nodes in other networks reach the platform of auto_nodes through a public load balancer",
    ),
  ];
}

const platformVersion = (v: Variables): string => v.addons[PLATFORM]?.version ?? CHARTS[PLATFORM].version;

export const autoNodesChecks: Check<Variables>[] = [
  inside(endpointProblems),
  inside((settings) =>
    sortedEntries(providerSettings(settings)).flatMap(([name, provider]) =>
      named(["providers", name], nodeProviderProblems(name, provider)),
    ),
  ),
  inside(credentialProblems),
  inside((settings) => {
    const providers = providerSettings(settings);
    return sortedEntries(tenantSettings(settings)).flatMap(([name, tenant]) =>
      named(["tenants", name], tenantProblems(name, tenant, providers)),
    );
  }),
  inside(({ tenants }, v) =>
    sortedEntries(tenants).flatMap(([name, { vcluster_version: version }]) =>
      problem(["tenants", name, "vcluster_version"], version && runsOnPlatformRule(platformVersion(v))(version)),
    ),
  ),
  inside(removalProblems),
  inside(({ activated, tenants }) =>
    warning(
      ["activated"],
      activated === undefined &&
        Object.keys(tenants).length > 0 &&
        "tenants cannot start until the licence is activated; set this to false for the first deploy, and to true afterwards",
    ),
  ),
  hostClusterProblems,
  (v) =>
    v.auto_nodes
      ? problem(["addons", PLATFORM, "version"], platformVersionRule(platformVersion(v)))
      : unusedAddonProblems(v.addons, { [PLATFORM]: "auto_nodes is not set" }),
];

export function autoNodesClaims({ auto_nodes: settings }: Variables): Claim[] {
  if (!settings) return [];
  const groups = Object.values(settings.providers)
    .filter((provider) => provider.create_credentials)
    .map(
      (provider) => `the resource group ${provider.resource_group?.toLowerCase()} in ${settings.azure_subscription_id}`,
    );
  return [`the host name ${settings.host}`, ...groups].map((what) => ({ variable: "auto_nodes", what }));
}
