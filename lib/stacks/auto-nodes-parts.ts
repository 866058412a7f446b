import { DataAwsAcmCertificate } from "@cdktf/provider-aws/lib/data-aws-acm-certificate";
import { DataKubernetesServiceV1 } from "@cdktf/provider-kubernetes/lib/data-kubernetes-service-v1";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { EksVariables } from "../config/platforms/eks/variables";
import { providerSettings, tenantSettings, type AutoNodesVariables } from "../config/variables/auto-nodes";
import { fromKeys, mapValues, sortedEntries } from "../core/collections";
import { PLATFORM_ADMIN, PLATFORM_NAMESPACE } from "../core/vcluster/platform";
import type { NodeProviderSettings, Properties } from "../core/vcluster/providers";
import { providersOf } from "../core/vcluster/tenants";
import { AzureIdentity } from "../modules/vcluster/azure-identity";
import type { Credentials } from "../modules/vcluster/credentials";
import { NodeProvider } from "../modules/vcluster/node-provider";
import { ENDPOINT_SERVICE, VclusterPlatform } from "../modules/vcluster/platform";
import { Tenant } from "../modules/vcluster/tenant";
import { hcl } from "../terraform/expressions";
import { Guard, NameGuard } from "../terraform/guard";
import { AzureProviders } from "../terraform/providers/azure";
import type { ClusterStack } from "../terraform/stack";

/** What the EKS cluster offers the platform and its tenants' control planes. */
export interface AutoNodesHost {
  /** By zone. */
  readonly publicSubnetIds: Properties;
  readonly nodeSelector: Properties;
  readonly storageClass?: string;
  /** All that pods, volumes and load balancers need in order to come and to go. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Settings of the AWS load balancer controller, as a Service's annotations. */
function annotations(settings: Properties): Properties {
  const entries = Object.entries(settings);
  return Object.fromEntries(
    entries.map(([key, value]) => [`service.beta.kubernetes.io/aws-load-balancer-${key}`, value]),
  );
}

/** A network load balancer, because Kubernetes' streams and the VPN use upgrades that an application one drops. */
function publicLoadBalancer({ publicSubnetIds }: AutoNodesHost): Properties {
  return annotations({
    type: "external",
    scheme: "internet-facing",
    "nlb-target-type": "ip",
    // The subnets of an existing VPC may lack the tags by which the controller would find them.
    subnets: sortedEntries(publicSubnetIds)
      .map(([, id]) => id)
      .join(","),
    // There is one pod, so one zone has a target.
    attributes: "load_balancing.cross_zone.enabled=true",
  });
}

/** `auto_nodes`: the platform on EKS, with its providers and tenants. Its parts are the stack's own children. */
export class AutoNodes {
  readonly platform: VclusterPlatform;
  /** By name. Like `tenants`, empty until the licence is activated. */
  readonly providers: Readonly<Record<string, NodeProvider>>;
  readonly tenants: Readonly<Record<string, Tenant>>;
  /** By provider, for those with `create_credentials`. */
  readonly azureIdentities: Record<string, AzureIdentity> = {};

  constructor(
    private readonly stack: ClusterStack,
    private readonly v: EksVariables,
    private readonly settings: AutoNodesVariables,
    host: AutoNodesHost,
  ) {
    const { nodeSelector, storageClass } = host;
    const { activated = true, azure_subscription_id: subscription } = settings;
    const loadBalancerAnnotations = publicLoadBalancer(host);
    const platform = (this.platform = new VclusterPlatform(stack, "platform", {
      host: settings.host,
      nodeSelector,
      loadBalancerAnnotations: { ...loadBalancerAnnotations, ...this.tls() },
      overrides: v.addons["vcluster-platform"],
      dependsOn: host.dependsOn,
    }));
    // Also with no create_credentials, since destroying the last of those takes these providers.
    if (subscription) new AzureProviders(stack, "azure", subscription);

    this.providers = mapValues(activated ? providerSettings(settings) : {}, (provider, name) => {
      const scope = new Construct(stack, `provider_${name}`);
      const credentials = this.credentials(scope, name, provider);
      return new NodeProvider(scope, "Resource", { ...provider, platform, name, credentials });
    });
    const shared = { platform, providers: Object.values(this.providers), nodeSelector, storageClass };
    this.tenants = mapValues(
      activated ? tenantSettings(settings) : {},
      (tenant, name) => new Tenant(stack, `tenant_${name}`, { ...tenant, ...shared, name, loadBalancerAnnotations }),
    );
    this.guardProviders();
    this.guardTenants();
    this.addOutputs(activated);
  }

  /** The load balancer shows the user's certificate, and encrypts again on the way to the pod. */
  private tls(): Properties {
    const { certificate_arn: given, host } = this.settings;
    const arn =
      given ??
      new DataAwsAcmCertificate(this.stack, "issued_for_auto_nodes_host", {
        domain: host,
        statuses: ["ISSUED"],
        // Unasked, ACM lists only the first.
        keyTypes: ["RSA_2048", "RSA_3072", "EC_prime256v1", "EC_secp384r1"],
        mostRecent: true,
      }).arn;
    return annotations({
      "ssl-cert": arn,
      "ssl-negotiation-policy": "ELBSecurityPolicy-TLS13-1-2-2021-06",
      "backend-protocol": "ssl",
    });
  }

  private credentials(scope: Construct, name: string, provider: NodeProviderSettings): Credentials | undefined {
    const { credentials_secret: existingSecret, create_credentials: create } = this.settings.providers[name] ?? {};
    if (!create) return existingSecret ? { existingSecret } : undefined;
    const { cluster_name: cluster, environment } = this.v;
    const { location = "", resourceGroup = "" } = provider;
    const identity = new AzureIdentity(scope, "azure", {
      name: `${cluster}-${name}-${resourceGroup}`.slice(0, 120),
      location,
      resourceGroup,
      tags: { Cluster: cluster, Environment: environment },
    });
    this.azureIdentities[name] = identity;
    return identity.credentials;
  }

  private guard(what: "providers" | "tenants", ids: Properties, remove: readonly string[]): void {
    const guarded = { kind: "node", protection: { enabled: this.v.enable_deletion_protection, remove } } as const;
    const releasedBy = `until_listed_in_remove_${what}`;
    new NameGuard(this.stack, `${what}_guard`, { ...guarded, names: Object.keys(ids), releasedBy });
    new Guard(this.stack, `${what}_guard`, { ...guarded, ids });
  }

  private guardProviders(): void {
    const groupOf = (provider: string): string => `${provider}:resource-group`;
    const groups = sortedEntries(this.azureIdentities).map(([name, { resourceGroup }]) => [
      groupOf(name),
      hcl`${resourceGroup}.id`,
    ]);
    this.guard(
      "providers",
      { ...mapValues(this.providers, ({ objects }) => objects.release.name), ...Object.fromEntries(groups) },
      this.settings.remove_providers.flatMap((name) => [name, groupOf(name)]),
    );
  }

  /** Each tenant, and as `tenant:provider` its VMs and network with each provider. */
  private guardTenants(): void {
    const { providers, tenants, remove_providers, remove_tenants } = this.settings;
    const withParts = (tenant: string, used: readonly string[]): string[] => [
      tenant,
      ...used.map((provider) => `${tenant}:${provider}`),
    ];
    const ids = sortedEntries(this.tenants).map(([name, { objects }]) =>
      fromKeys(withParts(name, providersOf(tenants[name] ?? { pools: {} })), () => objects.release.name),
    );
    const anyProvider = [...Object.keys(providers), ...remove_providers];
    this.guard(
      "tenants",
      Object.assign({}, ...ids),
      remove_tenants.flatMap((entry) => (entry.includes(":") ? [entry] : withParts(entry, anyProvider))),
    );
  }

  private addOutputs(activated: boolean): void {
    const { stack, platform } = this;
    const url = `https://${platform.host}`;
    const service = new DataKubernetesServiceV1(stack, "platform_service", {
      metadata: { name: ENDPOINT_SERVICE, namespace: PLATFORM_NAMESPACE },
      dependsOn: [platform.ready],
    });
    const address = hcl`try(${service}.status[0].load_balancer[0].ingress[0].hostname, "")`;
    stack.output("vcluster_url", "Where the platform answers", url);
    stack.output("vcluster_load_balancer", "What the platform's DNS name must be a CNAME of", address);
    stack.output(
      "vcluster_admin_password",
      `The password of ${PLATFORM_ADMIN}`,
      hcl`${platform.password}.result`,
      true,
    );
    if (activated) return;
    stack.output(
      "vcluster_next_steps",
      "What stands between this deploy and the tenants",
      `Make ${platform.host} a CNAME of ${address}. Log in at ${url} as ${PLATFORM_ADMIN} and activate the licence. ` +
        "Then set auto_nodes.activated = true and deploy again.",
    );
  }
}
