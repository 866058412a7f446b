import { merged, sortedEntries } from "../../core/collections";
import { bareVersion } from "../../core/versions";
import { poolLabels } from "../pools/pool";
import { selectorsOf, type TenantPool } from "./rules/pools";
import type { Properties } from "./rules/providers";
import { foundationOf, providersOf, type TenantSettings } from "./rules/tenants";

/** The settings that a tenant's control plane gets from the host cluster. */
export interface TenantHosting {
  /** The StorageClass of the control plane's database. @default the host's default class */
  readonly storageClass?: string;
  /** A selector for the host's nodes that the control plane may run on. @default any node */
  readonly nodeSelector?: Properties;
  /** The annotations of the control plane's Service, when the route is a load balancer. @default none */
  readonly loadBalancerAnnotations?: Properties;
}

const orNothing = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/** Returns the settings that are defined, or `undefined` if there are none. */
function some(settings: Readonly<Record<string, unknown>>): object | undefined {
  const entries = orNothing(Object.entries(settings).filter(([, value]) => value !== undefined));
  return entries && Object.fromEntries(entries);
}

function poolYaml([name, pool]: [string, TenantPool]): object {
  const { cpu, memory, nodes } = pool.limits ?? {};
  const selectors = selectorsOf(pool).map(({ values, ...selector }) => ({
    ...selector,
    values: orNothing([...values]),
  }));
  return {
    name,
    nodeTypeSelector: orNothing(selectors),
    nodeLabels: poolLabels(name, pool),
    taints: orNothing(
      (pool.taints ?? []).map(({ key, value, effect }) => ({ key, value: value || undefined, effect })),
    ),
    terminationGracePeriod: pool.terminationGracePeriod,
    quantity: pool.quantity,
    limits: some({ cpu: cpu?.toString(), memory, nodes: nodes?.toString() }),
    weight: pool.weight,
    expireAfter: pool.expireAfter,
    disruption: some({ consolidationPolicy: pool.consolidationPolicy, consolidateAfter: pool.consolidateAfter }),
  };
}

function providerYaml(tenant: TenantSettings, provider: string): object {
  const pools = sortedEntries(tenant.pools).filter(([, pool]) => pool.provider === provider);
  return {
    provider,
    properties: some({ ...tenant.properties?.[provider] }),
    static: orNothing(pools.filter(([, pool]) => pool.quantity !== undefined).map(poolYaml)),
    dynamic: orNothing(pools.filter(([, pool]) => pool.quantity === undefined).map(poolYaml)),
  };
}

/** Returns a tenant's vcluster.yaml as an object. Its `undefined` values are not written. */
export function vclusterYaml(tenant: TenantSettings, host: TenantHosting): object {
  const { route, nodeToNodeVpn, podCidr, serviceCidr } = foundationOf(tenant);
  const { kubernetesVersion } = tenant;
  const ours = {
    privateNodes: {
      enabled: true,
      vpn: { enabled: route === "vpn", nodeToNode: { enabled: nodeToNodeVpn } },
      autoNodes: providersOf(tenant).map((provider) => providerYaml(tenant, provider)),
    },
    networking: { podCIDR: podCidr, serviceCIDR: serviceCidr },
    controlPlane: some({
      service:
        route === "vpn" ? undefined : { annotations: host.loadBalancerAnnotations, spec: { type: "LoadBalancer" } },
      distro: kubernetesVersion && { k8s: { image: { tag: `v${bareVersion(kubernetesVersion)}` } } },
      statefulSet: some({
        scheduling: some({ nodeSelector: host.nodeSelector }),
        persistence: host.storageClass && { volumeClaim: { storageClass: host.storageClass } },
      }),
    }),
  };
  return merged(ours, tenant.values ?? {});
}
