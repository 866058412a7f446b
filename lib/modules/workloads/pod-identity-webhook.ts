import { Construct } from "constructs";
import { mapValues, sortedUnique } from "../../core/collections";
import { IMAGES } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import type { Dependent } from "../../terraform/meta-arguments";
import { TlsPrivateKey, TlsSelfSignedCert } from "../../terraform/providers/tls";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";
import { ON_CONTROL_PLANES, replicasFor, RESTRICTED_CONTAINER, RESTRICTED_POD, spreadOut } from "../addons/pods";
import { STS_AUDIENCE } from "../aws/service-account-role";
import { splitAccount } from "./rules/service-accounts";

export interface PodIdentityWebhookProps extends Dependent {
  readonly region: string;
  /** The role of each service account, keyed `namespace/name`. */
  readonly roleArns: Readonly<Record<string, string>>;
  /** @default 2 or more */
  readonly controlPlaneCount?: number;
  /** Whether the deploy waits for the pods. @default true */
  readonly wait?: boolean;
}

/** The program reads its roles only from a ConfigMap of this name. */
export const WEBHOOK_NAME = "pod-identity-webhook";

const NAMESPACE = "kube-system";
const PORT = 8443;
const YEAR_HOURS = 365 * 24;

const metadata = { name: WEBHOOK_NAME };
const labels = { "app.kubernetes.io/name": WEBHOOK_NAME };

function accessTo(kind: "Role" | "ClusterRole", resource: string): Record<string, KubernetesObject> {
  const apiGroup = "rbac.authorization.k8s.io";
  const common = { apiVersion: `${apiGroup}/v1`, metadata };
  const subjects = [{ kind: "ServiceAccount", name: WEBHOOK_NAME, namespace: NAMESPACE }];
  return {
    [resource]: {
      ...common,
      kind,
      rules: [{ apiGroups: [""], resources: [resource], verbs: ["get", "list", "watch"] }],
    },
    [`${resource}-binding`]: { ...common, kind: `${kind}Binding`, roleRef: { apiGroup, kind, ...metadata }, subjects },
  };
}

function deployment({ region, controlPlaneCount = 2 }: PodIdentityWebhookProps, certificate: string): KubernetesObject {
  const container = {
    name: "webhook",
    image: IMAGES.podIdentityWebhook,
    command: ["/webhook"],
    args: [
      "--in-cluster=false",
      `--namespace=${NAMESPACE}`,
      "--watch-config-map",
      `--port=${PORT}`,
      "--tls-cert=/certificate/tls.crt",
      "--tls-key=/certificate/tls.key",
      `--aws-default-region=${region}`,
    ],
    readinessProbe: { httpGet: { path: "/healthz", port: PORT, scheme: "HTTPS" } },
    resources: { requests: { cpu: "10m", memory: "32Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts: [{ name: "certificate", mountPath: "/certificate", readOnly: true }],
  };
  const pod = {
    ...ON_CONTROL_PLANES,
    affinity: spreadOut(labels),
    priorityClassName: "system-cluster-critical",
    serviceAccountName: WEBHOOK_NAME,
    securityContext: RESTRICTED_POD,
    containers: [container],
    volumes: [{ name: "certificate", secret: { secretName: WEBHOOK_NAME } }],
  };
  const annotations = { "cdktf-clusters/certificate": `sha256-${hcl`sha256(${certificate})`}` };
  const template = { metadata: { labels, annotations }, spec: pod };
  const spec = { replicas: replicasFor(controlPlaneCount), selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata, spec };
}

/** Only the listed accounts' pods go to the webhook, so it can fail closed and still block no other pod. */
function configuration(accounts: readonly string[], certificate: string): KubernetesObject {
  const namespaces = sortedUnique(accounts.map((key) => splitAccount(key).namespace));
  const account = 'object.spec.?serviceAccountName.orValue("default")';
  const webhook = {
    name: "pod-identity.cdktf-clusters.dev",
    admissionReviewVersions: ["v1beta1"],
    sideEffects: "None",
    failurePolicy: "Fail",
    // Containers that a later webhook adds get the role too.
    reinvocationPolicy: "IfNeeded",
    clientConfig: {
      service: { ...metadata, namespace: NAMESPACE, path: "/mutate" },
      caBundle: hcl`base64encode(${certificate})`,
    },
    rules: [{ operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["pods"] }],
    namespaceSelector: {
      matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "In", values: namespaces }],
    },
    matchConditions: [
      { name: "has-role", expression: `(request.namespace + "/" + ${account}) in ${JSON.stringify(accounts)}` },
    ],
  };
  return {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "MutatingWebhookConfiguration",
    metadata,
    webhooks: [webhook],
  };
}

/** Runs AWS's webhook, which gives a pod the token and the variables with which an AWS SDK assumes its account's role. */
export class PodIdentityWebhook extends Construct {
  readonly objects: KubernetesObjects;

  constructor(scope: Construct, id: string, props: PodIdentityWebhookProps) {
    super(scope, id);
    const { roleArns, wait, dependsOn } = props;
    const key = hcl`${new TlsPrivateKey(this, "key", { algorithm: "ECDSA", ecdsa_curve: "P256" })}.private_key_pem`;
    const host = `${WEBHOOK_NAME}.${NAMESPACE}.svc`;
    const signed = new TlsSelfSignedCert(this, "certificate", {
      private_key_pem: key,
      subject: { common_name: host },
      dns_names: [host],
      allowed_uses: ["digital_signature", "server_auth"],
      validity_period_hours: 10 * YEAR_HOURS,
      early_renewal_hours: 5 * YEAR_HOURS,
    });
    const certificate = hcl`${signed}.cert_pem`;
    const roles = mapValues(roleArns, (RoleARN) => ({ RoleARN, Audience: STS_AUDIENCE, UseRegionalSTS: true }));
    const core = { apiVersion: "v1", metadata };
    this.objects = new KubernetesObjects(this, "Resource", {
      name: WEBHOOK_NAME,
      objects: {
        account: { ...core, kind: "ServiceAccount" },
        ...accessTo("ClusterRole", "serviceaccounts"),
        ...accessTo("Role", "configmaps"),
        roles: { ...core, kind: "ConfigMap", data: { config: JSON.stringify(roles) } },
        certificate: { ...core, kind: "Secret", type: "kubernetes.io/tls" },
        service: { ...core, kind: "Service", spec: { selector: labels, ports: [{ port: 443, targetPort: PORT }] } },
        deployment: deployment(props, certificate),
        webhook: configuration(Object.keys(roles), certificate),
      },
      sensitiveFields: { certificate: { stringData: { "tls.crt": certificate, "tls.key": key } } },
      wait,
      dependsOn,
    });
  }
}
