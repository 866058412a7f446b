import type { Claim } from "../../core/claims";
import { sortedEntries } from "../../core/collections";
import { dnsNameRule, isExampleHost } from "../../core/names";
import { concealed, eachEntry, given, ifSet, problem, under, warning, type Problem } from "../../core/problems";
import { runsOnPlatformRule } from "../../core/versions";
import { awsLoadBalancerController } from "../../modules/addons/aws-load-balancer-controller";
import { vclusterPlatform } from "../../modules/vcluster/platform";
import { subscriptionIdRule } from "../../modules/vcluster/rules/clouds";
import { certificateArnRule, platformNameRule, secretNameRule } from "../../modules/vcluster/rules/platform";
import { nodeProviderProblems } from "../../modules/vcluster/rules/providers";
import { providersOf, tenantProblems } from "../../modules/vcluster/rules/tenants";
import type { AwsClusterSpec, AwsSpec } from "../../spec/cluster";
import type { AutoNodesSpec } from "./resolve";

function endpointProblems({ host, certificateArn: arn }: AutoNodesSpec, { region }: AwsSpec): Problem[] {
  const elsewhere = arn?.split(":")[3] !== region && `a load balancer takes only a certificate in ${region}; use one`;
  return [
    ...problem(["host"], dnsNameRule(host) ?? (!host.includes(".") && "write the whole name, with its domain")),
    ...warning(["host"], isExampleHost(host) && "this is an example name; replace it with one in your own domain"),
    ...ifSet(["certificateArn"], arn, certificateArnRule),
    ...given(["region"], problem(["certificateArn"], arn && !certificateArnRule(arn) && elsewhere)),
  ];
}

function credentialProblems({ providers, azureSubscriptionId: subscription }: AutoNodesSpec): Problem[] {
  const all = sortedEntries(providers);
  const each = all.flatMap(([name, provider], index) => {
    const { cloud, createCredentials: create, credentialsSecret: secret, resourceGroup: group } = provider;
    const earlier = all.slice(0, index);
    const [sameSecret] = earlier.find(([, other]) => other.credentialsSecret === secret) ?? [];
    const [sameGroup] =
      earlier.find(([, o]) => o.createCredentials && o.resourceGroup?.toLowerCase() === group?.toLowerCase()) ?? [];
    const shared = sameSecret && `${sameSecret} has this Secret, whose label can name one provider; make a second`;
    return under(
      ["providers", name],
      [
        // The value is concealed, because users may paste the credentials here instead of the Secret's name.
        ...concealed(problem(["credentialsSecret"], secret !== undefined && (secretNameRule(secret) ?? shared))),
        ...problem(["createCredentials"], create && cloud !== "azure" && "only Azure's can be made; remove this"),
        ...problem(["createCredentials"], create && secret && "credentials_secret has them; remove one of the two"),
        ...problem(["resourceGroup"], create && group && sameGroup && `${sameGroup} makes this group; choose another`),
      ],
    );
  });
  const creates = all.some(([, { cloud, createCredentials }]) => createCredentials && cloud === "azure");
  const subscriptionFault =
    subscription === undefined
      ? creates && "missing; create_credentials needs the subscription to work in"
      : subscriptionIdRule(subscription);
  return [...each, ...problem(["azureSubscriptionId"], subscriptionFault)];
}

function removalProblems({ providers, tenants, removeProviders, removeTenants }: AutoNodesSpec): Problem[] {
  const declared = (name: string): string =>
    `"${name}" is still declared, and this list only permits a removal; drop its declaration too, or take it off the list`;
  const tenantFault = (entry: string): string | false => {
    const parts = entry.split(":");
    const [name = "", provider] = parts;
    if (parts.length > 2 || parts.some(platformNameRule)) return `"${entry}" is neither "tenant" nor "tenant:provider"`;
    const tenant = Object.hasOwn(tenants, name) && tenants[name];
    if (!tenant) return false;
    if (!provider || providersOf(tenant).includes(provider)) return declared(entry);
    // Removing both at once fails, because Terraform would destroy the provider before it updates the tenant.
    return (
      !Object.hasOwn(providers, provider) &&
      `${provider} must outlive ${name}'s VMs there; keep it for this deploy, then take "${entry}" off the list and remove it`
    );
  };
  return [
    ...removeTenants.flatMap((entry) => problem(["removeTenants"], tenantFault(entry))),
    ...removeProviders.flatMap((name) =>
      problem(
        ["removeProviders"],
        Object.hasOwn(providers, name) ? declared(name) : platformNameRule(name) && `"${name}" is no provider's name`,
      ),
    ),
  ];
}

function hostClusterProblems({ addons, aws }: AwsClusterSpec): Problem[] {
  const { name } = awsLoadBalancerController.chart;
  const needed = "it makes the load balancer of auto_nodes; remove this";
  return [
    ...problem(["addons", name, "requested"], !addons[name]?.isOn && needed),
    ...problem(["addons", name, "enabled"], addons[name]?.enabled === false && needed),
    ...problem(
      ["aws", "existingVpc", "publicSubnetIds"],
      aws.existingVpc?.publicSubnetIds.length === 0 &&
        "missing; nodes in other networks reach the platform of auto_nodes through a public load balancer",
    ),
  ];
}

export function autoNodesProblems(spec: AwsClusterSpec, autoNodes: AutoNodesSpec): Problem[] {
  const { providers, tenants, activated } = autoNodes;
  const { chart } = vclusterPlatform;
  const runsOnPlatform = runsOnPlatformRule(spec.addons[chart.name]?.version ?? chart.version);
  const own = [
    ...endpointProblems(autoNodes, spec.aws),
    ...eachEntry(["providers"], providers, (provider, name) => nodeProviderProblems(name, provider)),
    ...credentialProblems(autoNodes),
    ...eachEntry(["tenants"], tenants, (tenant, name) => [
      ...tenantProblems(name, tenant, providers),
      ...given(["addons"], ifSet(["vclusterVersion"], tenant.vclusterVersion, runsOnPlatform)),
    ]),
    ...removalProblems(autoNodes),
    ...warning(
      ["activated"],
      activated === undefined &&
        Object.keys(tenants).length > 0 &&
        "tenants cannot start until the licence is activated; set this to false for the first deploy, and to true afterwards",
    ),
  ];
  return [...under(["autoNodes"], own), ...hostClusterProblems(spec)];
}

export function autoNodesClaims({ host, providers, azureSubscriptionId }: AutoNodesSpec): Claim[] {
  const groups = Object.values(providers)
    .filter(({ createCredentials }) => createCredentials)
    .map(({ resourceGroup }) => `the resource group ${resourceGroup?.toLowerCase()} in ${azureSubscriptionId}`);
  return [`the host name ${host}`, ...groups].map((what) => ({ variable: "auto_nodes", what }));
}
