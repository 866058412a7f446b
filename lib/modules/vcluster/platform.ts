import type { Release } from "@cdktf/provider-helm/lib/release";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { dnsNameRule } from "../../core/names";
import { eachField, problem, under } from "../../core/problems";
import { platformVersionRule } from "../../core/versions";
import { checkProps } from "../../terraform/props";
import { RandomPassword } from "../../terraform/providers/random";
import { HelmChart, type AddonProps, type Chart } from "../addons/chart";
import type { AddonDefinition } from "../addons/definition";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";
import { PLATFORM_ADMIN, PLATFORM_NAMESPACE, secretNameRule } from "./rules/platform";
import type { Properties } from "./rules/providers";

export interface VclusterPlatformProps extends Omit<AddonProps, "wait"> {
  /** The DNS name at which people, tenants and their nodes reach the platform. */
  readonly host: string;
  /**
   * The annotations of the Service of type LoadBalancer, which has only port 443. Without `tlsSecret`, they must give
   * the load balancer a certificate for `host`.
   * @default none
   */
  readonly loadBalancerAnnotations?: Properties;
  /**
   * A Secret of type kubernetes.io/tls in the platform's namespace, whose certificate the pod serves.
   * @default the pod serves a self-signed certificate
   */
  readonly tlsSecret?: string;
  /**
   * A selector for nodes that no autoscaler removes, because a restart of the platform interrupts VM creation.
   * @default any node
   */
  readonly nodeSelector?: Properties;
}

const CHART: Chart = { name: "vcluster-platform", repository: "https://charts.loft.sh", version: "4.11.2" };
const ADMIN_SECRET = "vcluster-platform-admin";
export const ENDPOINT_SERVICE = "vcluster-platform-endpoint";

class PlatformChart extends HelmChart {
  constructor(scope: Construct, id: string, props: VclusterPlatformProps) {
    const values = {
      product: "vcluster-pro",
      admin: { username: PLATFORM_ADMIN, passwordSecretRef: { name: ADMIN_SECRET, key: "password" } },
      config: { loftHost: props.host },
      // The Loft router would publish the login page under the vendor's domain, loft.host.
      env: { DISABLE_LOFT_ROUTER: "true" },
      tls: props.tlsSecret && { enabled: true, secret: props.tlsSecret },
      nodeSelector: props.nodeSelector,
      // With one replica, the chart's disruption budget would block node drains, and therefore node upgrades.
      podDisruptionBudget: { create: false },
    };
    super(scope, id, { ...props, chart: CHART, values: [values], namespace: PLATFORM_NAMESPACE });
  }
}

/** Returns an HTTPS-only Service. The chart's own Service would also publish the login page over plain HTTP. */
function endpointService(annotations?: Properties): KubernetesObject {
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: ENDPOINT_SERVICE, annotations },
    spec: {
      type: "LoadBalancer",
      selector: { app: "loft", release: CHART.name },
      ports: [{ name: "https", port: 443, targetPort: "https", protocol: "TCP" }],
    },
  };
}

/** vCluster Platform behind a load balancer, with a generated password. It needs a Helm provider. */
export class VclusterPlatform extends Construct {
  readonly host: string;
  readonly version: string;
  /** The password of the user `admin`. */
  readonly password: RandomPassword;
  /** The Secret that holds the password. Its release also creates the namespace. */
  readonly admin: KubernetesObjects;
  readonly release: Release;
  readonly endpoint: KubernetesObjects;
  /** A resource that exists while the platform runs and is reachable. Its dependents are destroyed before it. */
  readonly ready: ITerraformDependable;

  constructor(scope: Construct, id: string, props: VclusterPlatformProps) {
    super(scope, id);
    this.host = props.host;
    this.version = props.overrides?.version ?? CHART.version;
    checkProps(this, props, [
      ...problem(["host"], dnsNameRule(props.host)),
      ...problem(["overrides", "version"], platformVersionRule(this.version)),
      ...problem(["tlsSecret"], props.tlsSecret !== undefined && secretNameRule(props.tlsSecret)),
    ]);
    this.password = new RandomPassword(this, "admin_password", { length: 32, special: false });
    this.admin = new KubernetesObjects(this, "admin", {
      name: ADMIN_SECRET,
      namespace: PLATFORM_NAMESPACE,
      // The namespace must outlive every release, as it holds the state of every VM.
      createNamespace: true,
      objects: { secret: { apiVersion: "v1", kind: "Secret", metadata: { name: ADMIN_SECRET } } },
      sensitiveFields: { secret: { stringData: { password: this.password.getStringAttribute("result") } } },
      dependsOn: props.dependsOn,
    });
    this.release = new PlatformChart(this, "Resource", { ...props, dependsOn: [this.admin.release] }).release;
    this.endpoint = new KubernetesObjects(this, "endpoint", {
      name: ENDPOINT_SERVICE,
      namespace: PLATFORM_NAMESPACE,
      objects: { service: endpointService(props.loadBalancerAnnotations) },
      dependsOn: [this.release],
    });
    this.ready = this.endpoint.release;
  }
}

/** The add-on has no `install`, since `AutoNodes` installs the platform together with its providers and tenants. */
export const vclusterPlatform: AddonDefinition = {
  chart: CHART,
  stage: "workloads",
  runsOn: ({ system }) => system === "eks",
  enabledBy: "auto_nodes",
  whyOff: (_, requested) => !requested && "auto_nodes is not set",
  check({ addons }) {
    const { isOn, enabled, version = CHART.version } = addons[CHART.name] ?? {};
    const notOurs = "the stack must own the platform, to destroy it after its tenants; remove this, or auto_nodes";
    if (!isOn) return [];
    return under(
      ["addons", CHART.name],
      eachField({ enabled: enabled === false && notOurs, version: platformVersionRule(version) }),
    );
  },
};
