import { parse, stringify } from "yaml";
import { strayValues } from "../support/helm-values";
import type { Template } from "../support/template";
import { describeUpstream } from "../support/upstream";
import { shipped, synth } from "../support/variables";
import {
  CREATED_IN_AZURE,
  EVERY_SETTING,
  platformObjectErrors,
  valuesTextOf,
  vclusterYamlErrors,
  withAutoNodes,
} from "../support/vcluster";

let base: any, plain: Template, full: Template;
beforeAll(async () => {
  base = withAutoNodes(await shipped("auto-nodes"), { activated: true });
  plain = synth(base);
  full = synth(withAutoNodes(base, { ...EVERY_SETTING, ...CREATED_IN_AZURE }));
});

/** The objects of one kind in all of our small releases. */
const objects = (template: Template, kind: string): any[] =>
  Object.entries<object>(template.json.locals)
    .flatMap(([name, local]) => (name.endsWith("_objects") ? Object.values(local) : []))
    .filter((object) => object.kind === kind);

const named = (template: Template, kind: string, name: string) =>
  objects(template, kind).find(({ metadata }) => metadata.name === name);

const vclusterYaml = (template: Template, name: string) =>
  parse(valuesTextOf(named(template, "VirtualClusterInstance", name)));

describeUpstream("against upstream's schemas", () => {
  test("providers, instances and each vcluster.yaml pass", () => {
    const [providers, tenants] = ["NodeProvider", "VirtualClusterInstance"].map((kind) =>
      [plain, full].flatMap((template) => objects(template, kind)),
    ) as [any[], any[]];
    expect([providers.length, tenants.length]).toEqual([6, 4]);
    expect([...providers, ...tenants].flatMap(platformObjectErrors)).toEqual([]);
    expect(tenants.map(valuesTextOf).flatMap(vclusterYamlErrors)).toEqual([]);
  });

  test("location on a pool, as a published walkthrough has it, fails", () => {
    const values = vclusterYaml(plain, "team-a");
    values.privateNodes.autoNodes[0].dynamic[0].location = "eastus";
    expect(vclusterYamlErrors(stringify(values))).toEqual([
      "/privateNodes/autoNodes/0/dynamic/0 must NOT have additional properties location",
    ]);
  });

  test("an unknown key or a number for a quantity fails", () => {
    const provider = structuredClone(named(plain, "NodeProvider", "ms-azure"));
    provider.spec.terraform.nodeTemplate.git.subpath = "node";
    provider.spec.terraform.nodeTypes[0].resources.cpu = 2;
    expect(platformObjectErrors(provider)).toEqual([
      "/spec/terraform/nodeTemplate/git must NOT have additional properties subpath",
      "/spec/terraform/nodeTypes/0/resources/cpu must be string",
    ]);
  });

  test("the platform's chart knows our values", () => {
    // Its templates read these two, and its values file does not list them.
    const unlisted = ["config.loftHost", "nodeSelector"];
    expect(strayValues("vcluster-platform", plain.values("vcluster-platform"), unlisted)).toEqual([]);
  });
});

test.each([
  ["ms-azure", "azure", "v0.1.1", { location: "eastus", "resource-group": "rg-auto-nodes" }],
  ["aws-ec2", "aws", "v0.1.0", { region: "eu-west-1" }],
  ["gcp-compute", "gcp", "v0.1.1", { project: "demo-project", region: "europe-west1" }],
])("%s runs the official templates at a tag, with the properties that they read", (name, cloud, tag, properties) => {
  const { spec } = named(plain, "NodeProvider", name);
  const git = (subPath: string) => ({
    git: { repository: `https://github.com/loft-sh/vcluster-auto-nodes-${cloud}.git`, tag, subPath },
  });
  expect(spec.properties).toMatchObject(properties);
  expect(spec.terraform.nodeTemplate).toEqual(git("node"));
  expect(spec.terraform.nodeEnvironmentTemplate).toEqual({
    infrastructure: git("environment/infrastructure"),
    kubernetes: git("environment/kubernetes"),
  });
});

test("a type keeps the cloud's spelling in a property, and a repository of one's own gets no tag of ours", () => {
  expect(named(full, "NodeProvider", "ms-azure").spec.terraform.nodeTypes.at(-1)).toEqual({
    name: "standard-nc4as-t4-v3",
    displayName: "Standard_NC4as_T4_v3",
    resources: { cpu: "4", memory: "28Gi", "nvidia.com/gpu": "1" },
    properties: { "instance-type": "Standard_NC4as_T4_v3", generation: "3", disk: "ssd,hdd" },
    cost: 500,
    maxCapacity: 2,
  });
  expect(named(full, "NodeProvider", "gcp-compute").spec.terraform.nodeTemplate.git).toEqual({
    repository: "https://git.corp.test/nodes.git",
    commit: "0123456789abcdef0123456789abcdef01234567",
    subPath: "gcp/node",
    credentials: { secretName: "git", secretNamespace: "vcluster-platform", key: "login" },
  });
});

test("a tenant's pools are grouped by provider, and its own values are merged over ours", () => {
  const { privateNodes, networking, controlPlane } = vclusterYaml(full, "team-b");
  expect(privateNodes.autoNodes).toEqual([
    {
      provider: "aws-ec2",
      properties: { "vcluster.com/ccm-lb-enabled": "false" },
      static: [
        {
          name: "base",
          quantity: 2,
          nodeLabels: { tier: "on", "cdktf-clusters/pool": "base" },
          terminationGracePeriod: "5m",
        },
      ],
    },
    {
      provider: "ms-azure",
      dynamic: [
        {
          name: "gpu",
          nodeTypeSelector: [
            { property: "generation", operator: "Gt", values: ["2"] },
            { property: "disk", operator: "Exists" },
          ],
          limits: { nodes: "2" },
          nodeLabels: { "cdktf-clusters/pool": "gpu" },
          taints: [
            { key: "nvidia.com/gpu", effect: "NoSchedule" },
            { key: "team", value: "b", effect: "NoExecute" },
          ],
          weight: 10,
          expireAfter: "Never",
          disruption: { consolidationPolicy: "WhenEmpty", consolidateAfter: "10m" },
        },
      ],
    },
  ]);
  expect(networking).toEqual({ podCIDR: "10.65.0.0/16", serviceCIDR: "10.129.0.0/20" });
  expect(controlPlane.distro.k8s.image.tag).toBe("v1.34.1");
  expect(controlPlane.statefulSet.persistence.volumeClaim).toEqual({ size: "20Gi", storageClass: "gp3" });
});

test("every tenant's nodes have a route to its control plane, and to each other", () => {
  const routes = ["team-a", "team-b", "team-c"].map((name) => {
    const { privateNodes, controlPlane } = vclusterYaml(full, name);
    return [privateNodes.vpn.enabled, privateNodes.vpn.nodeToNode.enabled, controlPlane.service?.spec.type];
  });
  expect(routes).toEqual([
    [true, false, undefined],
    [true, true, undefined],
    [false, false, "LoadBalancer"],
  ]);
  const annotations = vclusterYaml(full, "team-c").controlPlane.service.annotations;
  expect(annotations["service.beta.kubernetes.io/aws-load-balancer-scheme"]).toBe("internet-facing");
  // Nodes must see the control plane's own certificate.
  expect(Object.keys(annotations).join()).not.toContain("ssl");
});

test("credentials are sensitive variables with no value, and reach Helm only as sensitive values", () => {
  const variables = Object.entries<any>(plain.json.variable);
  expect(variables.map(([name]) => name)).toEqual([
    ...["aws_ec2_aws_access_key_id", "aws_ec2_aws_secret_access_key", "gcp_compute_google_credentials"],
    ...["client_id", "client_secret", "subscription_id", "tenant_id"].map((key) => `ms_azure_arm_${key}`),
  ]);
  for (const [, variable] of variables) expect(variable).toMatchObject({ sensitive: true, default: "" });
  for (const template of [plain, full]) {
    const open = JSON.stringify([template.json.locals, template.all("helm_release").map(({ values }) => values)]);
    expect(open).not.toMatch(/var\.|random_password|azuread_/);
    expect(template.json.output.vcluster_admin_password.sensitive).toBe(true);
  }
});

test("create_credentials takes the place of the variables, with a role for the resource group alone", () => {
  expect(Object.keys(full.json.variable).filter((name) => name.startsWith("ms_azure"))).toEqual([]);
  const group = "${azurerm_resource_group.provider_ms-azure_azure.id}";
  expect(full.only("azurerm_resource_group")).toMatchObject({ name: "rg-auto-nodes", location: "eastus" });
  expect(full.only("azurerm_role_definition")).toMatchObject({ scope: group, assignable_scopes: [group] });
  expect(full.only("azurerm_role_assignment").scope).toBe(group);
  expect(full.only("azurerm_role_definition").permissions.actions.filter((a: string) => a.includes("*"))).toEqual([
    "Microsoft.Network/*/read",
  ]);
  expect(full.at("terraform_data.providers_guard").for_each["ms-azure:resource-group"]).toBe(group);
});

test("the Azure providers stay while the subscription is named, and are otherwise not asked for", () => {
  const required = (template: Template) => Object.keys(template.json.terraform.required_providers);
  expect(required(plain)).toEqual(["aws", "helm", "kubernetes", "random"]);
  const { azure_subscription_id } = CREATED_IN_AZURE;
  expect(required(synth(withAutoNodes(base, { azure_subscription_id })))).toContain("azurerm");
});

test("a certificate that is named is not looked up", () => {
  const arn = "arn:aws:acm:eu-west-1:111122223333:certificate/0a1b";
  const template = synth(withAutoNodes(base, { certificate_arn: arn }));
  expect(template.all("data.aws_acm_certificate")).toEqual([]);
  expect(Object.values(objects(template, "Service")[0].metadata.annotations)).toContain(arn);
});

test("the platform's guard is in a block that stays when auto_nodes goes", () => {
  const guarded = (template: Template) => template.at("terraform_data.system_guard").for_each;
  expect(guarded(plain)).toEqual({
    ...guarded(synth({ ...base, auto_nodes: null })),
    "vcluster-platform": "${helm_release.platform.name}",
  });
  const names = (template: Template) => template.at("terraform_data.platform_guard_while_protected").for_each;
  expect([names(plain), names(synth({ ...base, auto_nodes: null }))]).toEqual([{ "vcluster-platform": true }, {}]);
});

test("the addresses that hold state are a promise", () => {
  expect(full.addresses).toEqual(
    expect.arrayContaining([
      "random_password.platform_admin_password",
      "helm_release.platform",
      "helm_release.platform_endpoint",
      "helm_release.provider_ms-azure",
      "helm_release.provider_ms-azure_credentials",
      "helm_release.tenant_team-a",
      "azurerm_resource_group.provider_ms-azure_azure",
      "terraform_data.providers_guard",
      "terraform_data.tenants_guard",
      "terraform_data.tenant_team-a_pinned",
    ]),
  );
});

test("envs/auto-nodes.tfvars is a first deploy: the platform, with no provider, tenant or credential", async () => {
  const first = synth(await shipped("auto-nodes"));
  expect(first.release("vcluster-platform")).toBeDefined();
  expect(["NodeProvider", "VirtualClusterInstance"].flatMap((kind) => objects(first, kind))).toEqual([]);
  expect(Object.keys(first.json.variable ?? {})).toEqual([]);
});

test("Azure's Secret alone turns off the registration of resource providers, wherever its credentials come from", () => {
  for (const template of [plain, full]) {
    const releases = Object.entries(template.blocks("helm_release")).filter(([, release]) =>
      /ARM_RESOURCE_PROVIDER_REGISTRATIONS\W+none/.test(JSON.stringify(release)),
    );
    expect(releases.map(([name]) => name)).toEqual(["provider_ms-azure_credentials"]);
  }
});
