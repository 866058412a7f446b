import { DataAwsAcmCertificate } from "@cdktf/provider-aws/lib/data-aws-acm-certificate";
import { DataKubernetesServiceV1 } from "@cdktf/provider-kubernetes/lib/data-kubernetes-service-v1";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { fromKeys, mapValues, sortedEntries } from "../../core/collections";
import { AzureIdentity } from "../../modules/vcluster/azure-identity";
import type { Credentials } from "../../modules/vcluster/credentials";
import { NodeProvider } from "../../modules/vcluster/node-provider";
import { ENDPOINT_SERVICE, VclusterPlatform, vclusterPlatform } from "../../modules/vcluster/platform";
import { PLATFORM_ADMIN, PLATFORM_NAMESPACE } from "../../modules/vcluster/rules/platform";
import type { Properties } from "../../modules/vcluster/rules/providers";
import { providersOf } from "../../modules/vcluster/rules/tenants";
import { Tenant } from "../../modules/vcluster/tenant";
import type { ClusterSpec } from "../../spec/cluster";
import { hcl } from "../../terraform/expressions";
import { Guard, NameGuard } from "../../terraform/guard";
import { AzureProviders } from "../../terraform/providers/azure";
import type { ClusterStack } from "../../terraform/stack";
import type { AutoNodesSpec, ProviderSpec } from "./resolve";

/** The resources and settings that the EKS cluster provides to vCluster Platform and its tenants' control planes. */
export interface AutoNodesHost {
  /** The ids of the public subnets, keyed by availability zone. */
  readonly publicSubnetIds: Properties;
  readonly nodeSelector: Properties;
  readonly storageClass?: string;
  /** The resources that must exist for pods, volumes and load balancers to be created and deleted. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Converts settings of the AWS load balancer controller into a Service's annotations. */
function annotations(settings: Properties): Properties {
  const entries = Object.entries(settings);
  return Object.fromEntries(
    entries.map(([key, value]) => [`service.beta.kubernetes.io/aws-load-balancer-${key}`, value]),
  );
}

/** Returns the annotations of an NLB. An ALB drops the HTTP upgrades that Kubernetes streams and the VPN use. */
function publicLoadBalancer({ publicSubnetIds }: AutoNodesHost): Properties {
  return annotations({
    type: "external",
    scheme: "internet-facing",
    "nlb-target-type": "ip",
    // The subnets are listed, because those of an existing VPC may lack the controller's discovery tags.
    subnets: sortedEntries(publicSubnetIds)
      .map(([, id]) => id)
      .join(","),
    // Cross-zone load balancing is needed because there is one pod, so only one zone has a target.
    attributes: "load_balancing.cross_zone.enabled=true",
  });
}

/** vCluster Platform on EKS, with its providers and tenants (`auto_nodes`). They are direct children of the stack. */
export class AutoNodes {
  readonly platform: VclusterPlatform;
  /** The node providers, keyed by name. Like `tenants`, the map is empty until the licence is activated. */
  readonly providers: Readonly<Record<string, NodeProvider>>;
  readonly tenants: Readonly<Record<string, Tenant>>;
  /** The Azure identities of the providers that set `create_credentials`, keyed by provider name. */
  readonly azureIdentities: Record<string, AzureIdentity> = {};

  constructor(
    private readonly stack: ClusterStack,
    private readonly spec: ClusterSpec,
    private readonly settings: AutoNodesSpec,
    host: AutoNodesHost,
  ) {
    const { nodeSelector, storageClass } = host;
    const { activated = true, azureSubscriptionId: subscription } = settings;
    const loadBalancerAnnotations = publicLoadBalancer(host);
    const platform = (this.platform = new VclusterPlatform(stack, "platform", {
      host: settings.host,
      nodeSelector,
      loadBalancerAnnotations: { ...loadBalancerAnnotations, ...this.tls() },
      overrides: spec.addons[vclusterPlatform.chart.name],
      dependsOn: host.dependsOn,
    }));
    // The Azure providers stay without `create_credentials`, because Terraform needs them to destroy the last identity.
    if (subscription) new AzureProviders(stack, "azure", subscription);

    this.providers = mapValues(activated ? settings.providers : {}, (provider, name) => {
      const scope = new Construct(stack, `provider_${name}`);
      const credentials = this.credentials(scope, name, provider);
      return new NodeProvider(scope, "Resource", { ...provider, platform, name, credentials });
    });
    const shared = { platform, providers: Object.values(this.providers), nodeSelector, storageClass };
    this.tenants = mapValues(
      activated ? settings.tenants : {},
      (tenant, name) => new Tenant(stack, `tenant_${name}`, { ...tenant, ...shared, name, loadBalancerAnnotations }),
    );
    this.guardProviders();
    this.guardTenants();
    this.addOutputs(activated);
  }

  /** Returns the TLS annotations. The load balancer serves the user's certificate and re-encrypts to the pod. */
  private tls(): Properties {
    const { certificateArn: given, host } = this.settings;
    const arn =
      given ??
      new DataAwsAcmCertificate(this.stack, "issued_for_auto_nodes_host", {
        domain: host,
        statuses: ["ISSUED"],
        // By default, ACM lists only RSA_2048 certificates.
        keyTypes: ["RSA_2048", "RSA_3072", "EC_prime256v1", "EC_secp384r1"],
        mostRecent: true,
      }).arn;
    return annotations({
      "ssl-cert": arn,
      "ssl-negotiation-policy": "ELBSecurityPolicy-TLS13-1-2-2021-06",
      "backend-protocol": "ssl",
    });
  }

  private credentials(scope: Construct, name: string, provider: ProviderSpec): Credentials | undefined {
    const { credentialsSecret: existingSecret, createCredentials: create } = provider;
    if (!create) return existingSecret ? { existingSecret } : undefined;
    const { clusterName: cluster, environment } = this.spec.identity;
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
    const guarded = { kind: "node", protection: { enabled: this.spec.protection.enabled, remove } } as const;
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
      this.settings.removeProviders.flatMap((name) => [name, groupOf(name)]),
    );
  }

  /** Guards each tenant. The key `tenant:provider` guards the tenant's VMs and network at that provider. */
  private guardTenants(): void {
    const { providers, tenants, removeProviders, removeTenants } = this.settings;
    const withParts = (tenant: string, used: readonly string[]): string[] => [
      tenant,
      ...used.map((provider) => `${tenant}:${provider}`),
    ];
    const ids = sortedEntries(this.tenants).map(([name, { objects }]) =>
      fromKeys(withParts(name, providersOf(tenants[name] ?? { pools: {} })), () => objects.release.name),
    );
    const anyProvider = [...Object.keys(providers), ...removeProviders];
    this.guard(
      "tenants",
      Object.assign({}, ...ids),
      removeTenants.flatMap((entry) => (entry.includes(":") ? [entry] : withParts(entry, anyProvider))),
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
