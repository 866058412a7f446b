import { assignableRangeRule, overlaps } from "../../../core/cidr";
import { filterValues, isMap, sortedEntries, sortedUnique } from "../../../core/collections";
import { dnsLabelRule } from "../../../core/names";
import { eachEntry, eachField, ifSet, problem, under, valueAt, warning, type Problem } from "../../../core/problems";
import { kubernetesVersionRule, vclusterVersionRule } from "../../../core/versions";
import { platformNameRule } from "./platform";
import { tenantPoolProblems, type TenantPool } from "./pools";
import {
  propertyProblems,
  SWITCHES,
  vpcCidrOf,
  vpcCidrRule,
  type NodeProviderSettings,
  type Properties,
} from "./providers";

export const ROUTES = ["vpn", "load-balancer"] as const;

/** A virtual cluster whose control plane is a pod on the host, and whose nodes are VMs of its own. */
export interface TenantSettings {
  readonly pools: Readonly<Record<string, TenantPool>>;
  /**
   * How nodes reach the control plane: by a tunnel that the platform sets up, or by a public load balancer.
   * @default vpn
   */
  readonly route?: (typeof ROUTES)[number];
  /**
   * Whether nodes also reach each other through the VPN, which nodes of different providers must do.
   * @default on if the pools have several providers
   */
  readonly nodeToNodeVpn?: boolean;
  /** @default 10.64.0.0/16 */
  readonly podCidr?: string;
  /** @default 10.128.0.0/16 */
  readonly serviceCidr?: string;
  /**
   * A project that exists in the platform.
   * @default default
   */
  readonly project?: string;
  /** @default `VCLUSTER_VERSION` */
  readonly vclusterVersion?: string;
  /** @default the default version of the vCluster release */
  readonly kubernetesVersion?: string;
  /** This tenant's own values for the templates, keyed by provider. @default none */
  readonly properties?: Readonly<Record<string, Properties>>;
  /** Further settings of vcluster.yaml, which are merged over the generated ones. @default none */
  readonly values?: Readonly<Record<string, unknown>>;
}

export type Providers = Readonly<Record<string, NodeProviderSettings>>;

export function providersOf(tenant: {
  readonly pools: Readonly<Record<string, Pick<TenantPool, "provider">>>;
}): string[] {
  return sortedUnique(Object.values(tenant.pools).map((pool) => pool.provider));
}

/** The settings that cannot change once a tenant exists. */
export type TenantFoundation = Required<
  Pick<TenantSettings, "route" | "nodeToNodeVpn" | "podCidr" | "serviceCidr" | "project">
>;

export function foundationOf(tenant: TenantSettings): TenantFoundation {
  return {
    route: tenant.route ?? "vpn",
    nodeToNodeVpn: tenant.nodeToNodeVpn ?? providersOf(tenant).length > 1,
    podCidr: tenant.podCidr ?? "10.64.0.0/16",
    serviceCidr: tenant.serviceCidr ?? "10.128.0.0/16",
    project: tenant.project ?? "default",
  };
}

const VPN_RANGE = "100.64.0.0/10";

function rangeProblems(tenant: TenantSettings, providers: Providers): Problem[] {
  const { podCidr, serviceCidr, route, nodeToNodeVpn } = foundationOf(tenant);
  const taken = route === "vpn" || nodeToNodeVpn ? [{ cidr: VPN_RANGE, what: "the VPN's range" }] : [];
  const claim = (cidr: string, what: string): string | undefined => {
    const other = taken.find((range) => overlaps(range.cidr, cidr));
    taken.push({ cidr, what });
    return other && `${what} (${cidr}) overlaps ${other.what} (${other.cidr}); give it another range`;
  };
  // Each node takes a /24 of the pods' range, and Kubernetes allows Services a /12 at most.
  const own = (cidr: string, what: string, shortest: number, longest: number): string | undefined =>
    assignableRangeRule(shortest, longest)(cidr) ?? claim(cidr, what);
  return [
    ...sortedEntries(providers).flatMap(([name, provider]) => {
      const cidr = vpcCidrOf(provider);
      return problem(["pools"], !vpcCidrRule(cidr) && claim(cidr, `the network of provider ${name}`));
    }),
    ...problem(["podCidr"], own(podCidr, "the pods' range", 8, 23)),
    ...problem(["serviceCidr"], own(serviceCidr, "the Services' range", 12, 27)),
  ];
}

function spanProblems(tenant: TenantSettings, providers: Providers): Problem[] {
  const names = Object.keys(providers);
  const shared = (property: string, clash: string): Problem[] => {
    const on = names.filter(
      (name) => ({ ...providers[name]?.properties, ...tenant.properties?.[name] })[property] !== "false",
    );
    return warning(["properties"], on.length > 1 && `${on.join(" and ")} ${clash}; keep "${property}" on for one`);
  };
  return [
    ...eachField({
      nodeToNodeVpn:
        names.length > 1 &&
        tenant.nodeToNodeVpn === false &&
        "each provider has a network of its own, so their nodes could not reach each other; remove this",
      route:
        tenant.route === "load-balancer" &&
        foundationOf(tenant).nodeToNodeVpn &&
        "nodes that reach each other through the VPN reach the control plane that way too; remove this",
    }),
    ...shared(SWITCHES.loadBalancers, "would each make a load balancer for every Service"),
    ...shared(SWITCHES.volumes, "would each install a default StorageClass"),
  ];
}

/** The keys that `values` may not set, because the tenant's settings decide them and the guards rely on them. */
const OUR_VALUES = [
  "privateNodes.enabled",
  "privateNodes.autoNodes",
  "privateNodes.vpn",
  "networking.podCIDR",
  "networking.serviceCIDR",
  "controlPlane.service.enabled",
  "controlPlane.service.spec.type",
];

const NOT_WITH_PRIVATE_NODES = [
  "sync",
  "sleep",
  "controlPlane.coredns.embedded",
  "controlPlane.hostPathMapper.enabled",
  ...["metricsServer", "certManager", "externalSecrets", "istio", "kubeVirt"].map(
    (name) => `integrations.${name}.enabled`,
  ),
];

function valueProblems(values: object = {}): Problem[] {
  const replaces = (path: string[]): boolean =>
    path.some((_, end) => {
      const value = valueAt(values, path.slice(0, end + 1));
      return value !== undefined && (end === path.length - 1 || !isMap(value));
    });
  const split = (paths: string[]): string[][] => paths.map((path) => path.split("."));
  return [
    ...split(OUR_VALUES).flatMap((path) =>
      problem(path, replaces(path) && "this comes from the tenant's own settings; use those"),
    ),
    ...split(NOT_WITH_PRIVATE_NODES).flatMap((path) =>
      problem(path, Boolean(valueAt(values, path)) && "vCluster does not offer this with private nodes; remove it"),
    ),
  ];
}

export function tenantProblems(name: string, tenant: TenantSettings, providers: Providers): Problem[] {
  const { project, vclusterVersion, kubernetesVersion, properties = {} } = tenant;
  const names = providersOf(tenant);
  const used = filterValues(providers, (_, provider) => names.includes(provider));
  return [
    ...problem([], platformNameRule(name)),
    ...problem(["pools"], names.length === 0 && "a tenant has only the nodes of its pools; add one"),
    ...eachEntry(["pools"], tenant.pools, (settings, pool) => tenantPoolProblems(pool, settings, providers)),
    ...rangeProblems(tenant, used),
    ...spanProblems(tenant, used),
    ...ifSet(["project"], project, dnsLabelRule),
    ...ifSet(["vclusterVersion"], vclusterVersion, vclusterVersionRule),
    ...ifSet(["kubernetesVersion"], kubernetesVersion, kubernetesVersionRule),
    ...eachEntry(["properties"], properties, (own, provider) =>
      names.includes(provider)
        ? propertyProblems(own)
        : problem([], "no pool of the tenant has this provider; correct the name, or remove it"),
    ),
    ...under(["values"], valueProblems(tenant.values)),
  ];
}
