import { Construct } from "constructs";
import { sortedEntries } from "../../core/collections";
import { problem } from "../../core/problems";
import { bareVersion, runsOnPlatformRule, VCLUSTER_VERSION } from "../../core/versions";
import { toYaml } from "../../core/yaml";
import { hcl, literal } from "../../terraform/expressions";
import { condition, EACH_KEY, EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { checkProps } from "../../terraform/props";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";
import { DELETION_SECONDS, type NodeProvider } from "./node-provider";
import type { VclusterPlatform } from "./platform";
import { MANAGEMENT_API, PLATFORM_ADMIN, PLATFORM_NAMESPACE } from "./rules/platform";
import { placeProperties } from "./rules/providers";
import { foundationOf, providersOf, tenantProblems, type TenantSettings } from "./rules/tenants";
import { vclusterYaml, type TenantHosting } from "./vcluster-yaml";

export interface TenantProps extends TenantSettings, TenantHosting, Dependent {
  readonly platform: VclusterPlatform;
  readonly name: string;
  /** The node providers. A provider that no pool names is ignored. */
  readonly providers: readonly NodeProvider[];
}

/** The platform's name for the cluster that it runs on. */
const HOST_CLUSTER = "loft-cluster";

function instance(props: TenantProps, version: string): KubernetesObject {
  return {
    apiVersion: MANAGEMENT_API,
    kind: "VirtualClusterInstance",
    metadata: { name: props.name, namespace: `p-${foundationOf(props).project}` },
    spec: {
      displayName: props.name,
      owner: { user: PLATFORM_ADMIN },
      clusterRef: { cluster: HOST_CLUSTER },
      template: {
        pro: { enabled: true },
        helmRelease: { chart: { version }, values: toYaml(vclusterYaml(props, props)) },
      },
    },
  };
}

/**
 * Returns the settings that cannot change. vCluster rejects a change to its VPN, and a change to the others would
 * disconnect the nodes or rebuild their network.
 */
function fixedSettings(props: TenantProps, providers: readonly NodeProvider[]): Record<string, string> {
  const { route, nodeToNodeVpn, podCidr, serviceCidr, project } = foundationOf(props);
  const places = providers.flatMap(({ props: provider }) =>
    sortedEntries({ cloud: provider.cloud, ...placeProperties(provider) })
      // The zone may change, because it applies only to new VMs.
      .filter(([property]) => property !== "zone")
      .map(([property, value]) => [`${property.replace("vcluster.com/", "")} of provider ${provider.name}`, value]),
  );
  const pools = sortedEntries(props.pools).map(([name, { provider }]) => [`provider of pool ${name}`, provider]);
  return {
    "platform host": props.platform.host,
    project,
    route,
    "node-to-node VPN": nodeToNodeVpn ? "on" : "off",
    "pod range": podCidr,
    "Service range": serviceCidr,
    ...Object.fromEntries([...places, ...pools]),
  };
}

/**
 * A tenant with private nodes. Destroying it waits until the platform has deleted it. Its providers and the platform
 * are destroyed only afterwards, because they delete its VMs.
 */
export class Tenant extends Construct {
  readonly objects: KubernetesObjects;

  constructor(scope: Construct, id: string, props: TenantProps) {
    super(scope, id);
    const { name, platform, dependsOn = [] } = props;
    const version = bareVersion(props.vclusterVersion ?? VCLUSTER_VERSION);
    const settings = Object.fromEntries(props.providers.map((provider) => [provider.props.name, provider.props]));
    checkProps(
      this,
      props,
      () => [
        ...tenantProblems(name, props, settings),
        ...problem(["vclusterVersion"], runsOnPlatformRule(platform.version)(version)),
      ],
      ["name", "pools.*.nodeTypes", "pools.*.selectors"],
    );
    const providers = props.providers.filter((provider) => providersOf(props).includes(provider.props.name));

    const pins = new Remembered(this, "pinned", EACH_VALUE, [
      condition(
        hcl`self.input == each.value`,
        `The ${EACH_KEY} cannot change for the deployed tenant ${name}: it was "${hcl`self.input`}" and is now "${EACH_VALUE}". ` +
          "Put the old value back, or declare a new tenant, provider or pool beside the old one.",
      ),
    ]);
    forEach(pins, literal(fixedSettings(props, providers)));
    this.objects = new KubernetesObjects(this, "Resource", {
      name: `tenant-${name}`,
      namespace: PLATFORM_NAMESPACE,
      objects: { instance: instance(props, version) },
      timeoutSeconds: DELETION_SECONDS,
      dependsOn: [pins, ...providers.map((provider) => provider.objects.release), ...dependsOn],
    });
  }
}
