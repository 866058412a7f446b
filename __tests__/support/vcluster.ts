import Ajv, { type ValidateFunction } from "ajv";
import Ajv2020 from "ajv/dist/2020";
import { parse } from "yaml";
import { readUpstream } from "./upstream";

const OPTIONS = { allErrors: true, strict: false, validateFormats: false };

const complaints = (validate: ValidateFunction, value: unknown) =>
  validate(value)
    ? []
    : validate.errors!.map(({ instancePath, message, params }) =>
        `${instancePath} ${message} ${params.additionalProperty ?? ""}`.trim(),
      );

let chartSchema: ValidateFunction | undefined;

/** What the vCluster chart's own schema says against a vcluster.yaml. */
export function vclusterYamlErrors(text: string) {
  chartSchema ??= new Ajv2020(OPTIONS).compile(JSON.parse(readUpstream("vcluster/values.schema.json")));
  return complaints(chartSchema, parse(text, { version: "1.1" }));
}

let api: Ajv | undefined;

/** What the platform's OpenAPI says against an object. Upstream lets unknown keys pass, and then drops them. */
export function platformObjectErrors(object: any) {
  if (!api) {
    const { definitions } = JSON.parse(readUpstream("vcluster-platform/management-v1.swagger.json"));
    for (const definition of Object.values<any>(definitions)) {
      if (definition.properties) definition.additionalProperties = false;
    }
    api = new Ajv(OPTIONS).addSchema({ definitions }, "api");
  }
  expect(object.apiVersion).toBe("management.loft.sh/v1");
  const type = `com.github.loft-sh.api.v4.pkg.apis.management.v1.${object.kind}`;
  return complaints(api.getSchema(`api#/definitions/${type}`)!, object);
}

export const valuesTextOf = (instance: any): string => instance.spec.template.helmRelease.values;

/** A copy of the variables with changes inside `auto_nodes`, by path. `undefined` removes a setting. */
export function withAutoNodes(variables: any, changes: Record<string, unknown>) {
  const copy = JSON.parse(JSON.stringify(variables));
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split(".");
    const parent = keys.slice(0, -1).reduce((map, key) => (map[key] ??= {}), copy.auto_nodes);
    if (value === undefined) Reflect.deleteProperty(parent, keys.at(-1)!);
    else parent[keys.at(-1)!] = structuredClone(value);
  }
  return copy;
}

export const CREATED_IN_AZURE = {
  azure_subscription_id: "22222222-2222-2222-2222-222222222222",
  "providers.ms-azure.create_credentials": true,
};

/** Changes to envs/auto-nodes.tfvars that between them use every setting of a provider and a tenant. */
export const EVERY_SETTING = {
  "providers.ms-azure.node_types.Standard_NC4as_T4_v3": {
    cpu: 4,
    memory: "28Gi",
    gpu: 1,
    cost: 500,
    max_nodes: 2,
    properties: { generation: 3, disk: "ssd,hdd" },
  },
  "providers.aws-ec2.vpc_cidr": "10.20.0.0/16",
  "providers.aws-ec2.properties": { "vcluster.com/csi-enabled": false, note: 'a "${b}" %{c} \\' },
  "providers.gcp-compute.zone": "europe-west1-b",
  "providers.gcp-compute.templates": {
    repository: "https://git.corp.test/nodes.git",
    commit: "0123456789abcdef0123456789abcdef01234567",
    path: "gcp",
    login: { secret: "git", key: "login" },
  },
  "tenants.team-b": {
    pod_cidr: "10.65.0.0/16",
    service_cidr: "10.129.0.0/20",
    vcluster_version: "v0.36.0",
    kubernetes_version: "1.34.1",
    properties: { "aws-ec2": { "vcluster.com/ccm-lb-enabled": false } },
    values: { controlPlane: { statefulSet: { persistence: { volumeClaim: { size: "20Gi" } } } } },
    pools: {
      base: { provider: "aws-ec2", quantity: 2, labels: { tier: "on" }, termination_grace_period: "5m" },
      gpu: {
        provider: "ms-azure",
        selectors: [
          { property: "generation", operator: "Gt", values: [2] },
          { property: "disk", operator: "Exists" },
        ],
        limits: { nodes: 2 },
        taints: ["nvidia.com/gpu:NoSchedule", "team=b:NoExecute"],
        weight: 10,
        consolidation_policy: "WhenEmpty",
        consolidate_after: "10m",
        expire_after: "never",
      },
    },
  },
  "tenants.team-c": { route: "load-balancer", pools: { idle: { provider: "gcp-compute", quantity: 0 } } },
};
