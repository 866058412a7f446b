import { EKS } from "../support/eks";
import { HYBRID } from "../support/hybrid";
import { METAL, PROXMOX } from "../support/on-premises";
import { AWS, errors, warnings } from "../support/variables";

const CHART = { repository: "https://charts.corp.net", version: "1.2.3" };
const NOTE = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: note }\n";
const OIDC = { issuer_url: "https://login.corp.net", client_id: "kubernetes" };
const OMNI = { ...AWS, allowed_admin_cidrs: [], talos_management: "omni", omni_endpoint: "https://omni.corp.net" };
const MANUAL = { ...AWS, talos_management: "manual" };
const RECIPIENT = "age12e8wpykfya4457d4pct0x3djr68kgf3wrl7nlsdu7cpgx4jaw3js682wqr";
const DEFINITION = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.corp.net }
spec: { group: corp.net, names: { kind: Widget } }
---
apiVersion: corp.net/v1
kind: Widget
metadata: { name: one }
`;

const chart = (settings: object, name = "app") => ({ ...AWS, charts: { [name]: { ...CHART, ...settings } } });
const manifest = (content: unknown) => ({ ...AWS, manifests: { one: content } });
const account = (settings: object, key = "shop/api") => ({ ...AWS, service_accounts: { [key]: settings } });
const statement = (settings: object) =>
  account({ statements: [{ actions: ["s3:GetObject"], resources: ["*"], ...settings }] });
const backup = (etcd_backup: object, base: object = AWS) => ({ ...base, etcd_backup });
const addresses = (...load_balancer_addresses: string[]) => ({ ...PROXMOX, load_balancer_addresses });

test.each<[string, object]>([
  ['charts.app.version = "1.x": write an exact chart version', chart({ version: "1.x" })],
  ["charts.app.version: missing", chart({ version: undefined })],
  ['charts.app.repository = "bitnami": write an https:// or oci://', chart({ repository: "bitnami" })],
  ["end it before /app", chart({ repository: "oci://ghcr.io/corp/charts/app" })],
  ['charts.app.chart = "bitnami/redis": write only', chart({ chart: "bitnami/redis" })],
  ["charts.App: use up to 63 lower-case", chart({}, "App")],
  [
    'charts.app.depends_on[0] = "db": there is no such chart or manifest; use one of app',
    chart({ depends_on: ["db"] }),
  ],
  ["makes app wait for itself", chart({ depends_on: ["app"] })],
  ["for a place in a list, use secrets", chart({ secret_values: ["env[0].value"] })],
  ["TF_VAR_chart_app_a_b is also used", chart({ secret_values: ["a.b", "a-b"] })],
  ["list its path in the chart's secret_values", chart({ values: { auth: { password: "s3cr3t-Value-91" } } })],
  ["list only names here", chart({ secrets: { login: "hunter2" } })],
  ["cilium is one of this cluster's add-ons", chart({ chart: "cilium" })],
  ["need kube-system as it is", chart({ namespace: "kube-system", pod_security: "baseline" })],
  ["can take a snapshot of etcd", { ...chart({ namespace: "etcd-backup" }), etcd_backup: {} }],
  [
    'charts.b.pod_security = "privileged": charts.a makes the same namespace "restricted"',
    {
      ...AWS,
      charts: {
        a: { ...CHART, pod_security: "restricted" },
        b: { ...CHART, namespace: "a", pod_security: "privileged" },
      },
    },
  ],
  ["manifests.one: its object 1 is not a mapping", manifest("https://corp.net/install.yaml")],
  ["manifests.one: its object 2 has no metadata.name", manifest(`${NOTE}---\napiVersion: v1\nkind: Service\n`)],
  ["manifests.one: not valid YAML at its line 2", manifest("a: 1\na: 2\n")],
  ["manifests.one: holds no object", manifest("# nothing yet\n")],
  ["cannot install a Widget together with its definition", manifest(DEFINITION)],
  ["ConfigMap default/note is also used by manifests.a", { ...AWS, manifests: { a: NOTE, b: NOTE } }],
  [
    "with a chart's secrets",
    manifest("apiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData: { token: abcdef123456 }\n"),
  ],
  ["service_accounts.api: write the namespace and the name", account({}, "api")],
  ['service_accounts["shop/API"]: for the name, use lower-case', account({}, "shop/API")],
  ["Kubernetes creates this account", account({ create: true }, "shop/default")],
  ['actions[0] = "GetObject": not an action', statement({ actions: ["GetObject"] })],
  ['resources[0] = "my-bucket": not an ARN', statement({ resources: ["my-bucket"] })],
  ["conditions.Equals: not a condition operator", statement({ conditions: { Equals: { "aws:SourceVpc": "vpc-1" } } })],
  [
    "IAM takes 6144",
    statement({ resources: Array.from({ length: 400 }, (_, index) => `arn:aws:s3:::bucket-${index}`) }),
  ],
  ["not the ARN of a policy", account({ policy_arns: ["AmazonS3ReadOnlyAccess"] })],
  ["enable_issuer = false: the issuer is needed by service_accounts", { ...account({}), enable_issuer: false }],
  ["served by CloudFront", { ...account({}), region: "cn-north-1", availability_zones: ["cn-north-1a"] }],
  [
    "service-account-issuer: it follows the issuer",
    {
      ...account({}),
      control_plane_patches: [
        { cluster: { apiServer: { extraArgs: { "service-account-issuer": "https://a.corp.net" } } } },
      ],
    },
  ],
  ["enable_storage = true: the EBS driver finds instances", { ...AWS, enable_storage: true, enable_ccm: false }],
  ["enable_storage = true: volumes go on the nodes' data disks", { ...METAL, enable_storage: true }],
  [
    "enable_ecr = true: the kubelet of cp-01 would not start",
    { ...AWS, enable_ecr: true, talos_extensions: ["siderolabs/iscsi-tools"] },
  ],
  ["would not start", { ...OMNI, enable_ecr: true }],
  [
    "listed twice, and ECR's follows enable_ecr",
    {
      ...AWS,
      enable_ecr: true,
      config_patches: [
        { machine: { kubelet: { credentialProviderConfig: { providers: [{ name: "ecr-credential-provider" }] } } } },
      ],
    },
  ],
  ["write five fields", backup({ schedule: "0 0 * * * *" })],
  ["refuses the hour", backup({ schedule: "0 24 * * *" })],
  ["refuses the weekday", backup({ schedule: "0 0 * * 7" })],
  ["etcd_backup.retention_days = 0", backup({ retention_days: 0 })],
  ["its checksum fails", backup({ age_recipient: RECIPIENT.replace(/.$/, (last) => (last === "q" ? "p" : "q")) })],
  ["not an age public key", backup({ age_recipient: "ssh-ed25519" })],
  ["etcd_backup.bucket: missing; name the bucket at that endpoint", backup({ endpoint: "https://s3.corp.net" })],
  ["write only the bucket's name", backup({ bucket: "s3://backups" })],
  ["the bucket is made in eu-west-1", backup({ region: "us-east-1" })],
  ["or set region to have one made in AWS", backup({}, PROXMOX)],
  ["etcd_backup.region: missing", backup({ bucket: "backups" }, PROXMOX)],
  ["holds 192.168.30.30, which is the VIP", addresses("192.168.30.20-192.168.30.30")],
  ["holds 192.168.30.32, which is the address of cp-02", addresses("192.168.30.32/31")],
  ["holds 192.168.30.1, which is the gateway", addresses("192.168.30.1")],
  ["is not within the host addresses of 192.168.30.0/24", addresses("192.168.31.5")],
  ["is not within the host addresses", addresses("192.168.30.240/28")],
  ['[1] = "192.168.30.101": overlaps 192.168.30.100/30', addresses("192.168.30.100/30", "192.168.30.101")],
  ["ends before it begins", addresses("192.168.30.120-192.168.30.100")],
  ["write an address, a range", addresses("192.168.30.100-120")],
  ["does not install it", { ...addresses("192.168.30.99"), cni: "flannel" }],
  ['does not apply to platform "aws"', { ...AWS, load_balancer_addresses: [] }],
  ["write the https:// address", { ...AWS, oidc: { ...OIDC, issuer_url: "http://login.corp.net" } }],
  [
    "this is the discovery document",
    { ...EKS, oidc: { ...OIDC, issuer_url: "https://a.corp.net/.well-known/openid-configuration" } },
  ],
  [
    "oidc-client-id: it follows oidc",
    {
      ...AWS,
      oidc: OIDC,
      control_plane_patches: [{ cluster: { apiServer: { extraArgs: { "oidc-client-id": "other" } } } }],
    },
  ],
  [
    "authentication-config",
    {
      ...AWS,
      oidc: OIDC,
      control_plane_patches: [{ cluster: { apiServer: { extraArgs: { "authentication-config": "/var/a" } } } }],
    },
  ],
  ["etcd_backup: Omni backs up etcd itself", backup({}, OMNI)],
  ["service_accounts: Omni holds the keys", { ...OMNI, service_accounts: { "a/b": {} } }],
  ["oidc: people sign in to the cluster through Omni", { ...OMNI, oidc: OIDC }],
  ["charts: with talos_management", { ...MANUAL, charts: { app: CHART } }],
  ["enable_storage = true: with talos_management", { ...MANUAL, enable_storage: true }],
])("refuses with only: %s", (message, variables) => {
  expect(errors(variables)).toEqual([expect.stringContaining(message)]);
});

test.each<[string, object]>([
  ["set create = false here", { ...chart({}), service_accounts: { "app/app": {} } }],
  ["only a lifecycle rule expires backups", backup({ bucket: "backups", retention_days: 7 })],
  ["would cross the network unencrypted", backup({ bucket: "backups", endpoint: "http://nas.lan:9000" }, PROXMOX)],
  ["only if its talos_ami has", { ...AWS, enable_ecr: true, talos_ami: "ami-0aaaa1111bbbb2222" }],
  ["unset it afterwards", { ...account({}), allow_token_invalidation: true }],
  ["is put before each group for you", { ...AWS, oidc: { ...OIDC, admin_groups: ["oidc:admins"] } }],
  ["every EKS cluster has this", { ...EKS, enable_storage: false }],
])("warns with only: %s", (message, variables) => {
  expect(warnings(variables).filter((line) => !line.startsWith("backend"))).toEqual([expect.stringContaining(message)]);
});

test.each<[string, object]>([
  ...["@daily", "*/15 * * * *", "0 1-5,22 * JAN-jun mon", "5/10  0 ? * 0"].map((schedule): [string, object] => [
    schedule,
    backup({ schedule }),
  ]),
  ["an age recipient", backup({ age_recipient: RECIPIENT })],
  ["a region for backups alone", backup({}, { ...PROXMOX, region: "eu-west-1" })],
  ["names of secrets", chart({ secret_values: ["auth.password"], secrets: { password: ["token", "api-key"] } })],
  ["values as YAML text", chart({ values: "replicas: 2\n" })],
  [
    "a List, and one object as a map",
    {
      ...AWS,
      manifests: {
        a: "kind: List\nitems: []\n---\n" + NOTE,
        b: { apiVersion: "v1", kind: "Service", metadata: { name: "a" } },
      },
    },
  ],
  ["a chart in the place of an add-on", { ...chart({ chart: "cilium" }), addons: { cilium: { enabled: false } } }],
  ["a range with spaces", addresses("192.168.30.100 - 192.168.30.120")],
  ["storage for a site and its pools", { ...HYBRID, enable_storage: true }],
  ["what EKS always has", { ...EKS, enable_storage: true, enable_ecr: true }],
])("accepts with no warning: %s", (_, variables) => {
  expect(warnings(variables).filter((line) => !line.startsWith("backend"))).toEqual([]);
});
