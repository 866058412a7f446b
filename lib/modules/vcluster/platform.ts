import type { Release } from "@cdktf/provider-helm/lib/release";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { dnsNameRule } from "../../core/names";
import { problem } from "../../core/problems";
import { PLATFORM_ADMIN, PLATFORM_NAMESPACE, secretNameRule } from "../../core/vcluster/platform";
import type { Properties } from "../../core/vcluster/providers";
import { CHARTS, platformVersionRule } from "../../core/versions";
import { checkProps } from "../../terraform/props";
import { RandomPassword } from "../../terraform/providers/random";
import { Addon, type AddonProps } from "../addons/addon";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";

export interface VclusterPlatformProps extends Omit<AddonProps, "wait"> {
  /** The DNS name at which people, tenants and their nodes reach the platform. */
  readonly host: string;
  /**
   * For the Service of type LoadBalancer, which has port 443 alone. Without `tlsSecret` they must give the load
   * balancer a certificate for `host`.
   * @default none
   */
  readonly loadBalancerAnnotations?: Properties;
  /**
   * A Secret of type kubernetes.io/tls in the platform's namespace, which the pod then serves.
   * @default the pod serves a certificate that it signs itself
   */
  readonly tlsSecret?: string;
  /**
   * Selects nodes that no autoscaler takes away: a restart cuts short the VMs that the platform is making.
   * @default any node
   */
  readonly nodeSelector?: Properties;
}

const CHART = "vcluster-platform";
const ADMIN_SECRET = "vcluster-platform-admin";
export const ENDPOINT_SERVICE = "vcluster-platform-endpoint";

class PlatformChart extends Addon {
  constructor(scope: Construct, id: string, props: VclusterPlatformProps) {
    const values = {
      product: "vcluster-pro",
      admin: { username: PLATFORM_ADMIN, passwordSecretRef: { name: ADMIN_SECRET, key: "password" } },
      config: { loftHost: props.host },
      // Otherwise the login page is published under the vendor's loft.host.
      env: { DISABLE_LOFT_ROUTER: "true" },
      tls: props.tlsSecret && { enabled: true, secret: props.tlsSecret },
      nodeSelector: props.nodeSelector,
      // With one replica the chart's budget lets no node be drained, and so none be upgraded.
      podDisruptionBudget: { create: false },
    };
    super(scope, id, CHART, values, props);
    this.release.namespace = PLATFORM_NAMESPACE;
  }
}

/** The chart's own Service would publish the login page over plain HTTP as well. */
function endpointService(annotations?: Properties): KubernetesObject {
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: ENDPOINT_SERVICE, annotations },
    spec: {
      type: "LoadBalancer",
      selector: { app: "loft", release: CHART },
      ports: [{ name: "https", port: 443, targetPort: "https", protocol: "TCP" }],
    },
  };
}

/** vCluster Platform behind a load balancer, with a generated password. It needs a Helm provider. */
export class VclusterPlatform extends Construct {
  readonly host: string;
  readonly version: string;
  /** Of the user `admin`. */
  readonly password: RandomPassword;
  /** The password's Secret. It brings the namespace. */
  readonly admin: KubernetesObjects;
  readonly release: Release;
  readonly endpoint: KubernetesObjects;
  /** Exists once the platform runs and can be reached. What depends on it is destroyed while that holds. */
  readonly ready: ITerraformDependable;

  constructor(scope: Construct, id: string, props: VclusterPlatformProps) {
    super(scope, id);
    this.host = props.host;
    this.version = props.overrides?.version ?? CHARTS[CHART].version;
    checkProps(this, props, [
      ...problem(["host"], dnsNameRule(props.host)),
      ...problem(["overrides", "version"], platformVersionRule(this.version)),
      ...problem(["tlsSecret"], props.tlsSecret !== undefined && secretNameRule(props.tlsSecret)),
    ]);
    this.password = new RandomPassword(this, "admin_password", { length: 32, special: false });
    this.admin = new KubernetesObjects(this, "admin", {
      name: ADMIN_SECRET,
      namespace: PLATFORM_NAMESPACE,
      objects: { secret: { apiVersion: "v1", kind: "Secret", metadata: { name: ADMIN_SECRET } } },
      sensitiveFields: { secret: { stringData: { password: this.password.getStringAttribute("result") } } },
      dependsOn: props.dependsOn,
    });
    // Helm never deletes a namespace that it made this way, and this one holds the state of every VM.
    this.admin.release.createNamespace = true;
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
