import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { TerraformStack, TerraformVariable, Testing } from "cdktf";
import { NodeProvider, type NodeProviderProps } from "../../../lib/modules/vcluster/node-provider";
import { VclusterPlatform, type VclusterPlatformProps } from "../../../lib/modules/vcluster/platform";
import { Tenant, type TenantProps } from "../../../lib/modules/vcluster/tenant";
import { Template } from "../../support/template";

interface Changes {
  platform?: Partial<VclusterPlatformProps>;
  provider?: (stack: TerraformStack) => Partial<NodeProviderProps>;
  tenant?: Partial<TenantProps>;
}

/** The three constructs in a stock stack that has only a Helm provider. */
function build(changes: Changes = {}) {
  const stack = new TerraformStack(Testing.app(), "own");
  new HelmProvider(stack, "helm", {});
  const platform = new VclusterPlatform(stack, "platform", { host: "vcluster.corp.test", ...changes.platform });
  const provider = new NodeProvider(stack, "provider", {
    platform,
    name: "gcp",
    cloud: "gcp",
    project: "my-project",
    region: "europe-west1",
    nodeTypes: { "e2-standard-2": { cpu: 2, memory: "8Gi" } },
    ...changes.provider?.(stack),
  });
  const pools = { main: { provider: "gcp", limits: { nodes: 3 } } };
  new Tenant(stack, "tenant", { platform, name: "a", providers: [provider], pools, ...changes.tenant });
  return Template.of(stack);
}

test("they need no provider but Helm, and bring random", () => {
  const template = build({ platform: { tlsSecret: "own-tls" } });
  expect(Object.keys(template.json.resource)).toEqual(["helm_release", "random_password", "terraform_data"]);
  expect(Object.keys(template.json.terraform.required_providers)).toEqual(["helm", "random"]);
  expect(Object.keys(template.json.variable)).toEqual(["gcp_google_credentials"]);
  expect(template.danglingReferences).toEqual([]);
  expect(template.values("vcluster-platform").tls).toEqual({ enabled: true, secret: "own-tls" });
});

test("credentials can be the caller's own tokens", () => {
  const template = build({
    provider: (stack) => {
      const key = new TerraformVariable(stack, "key", { sensitive: true });
      return { credentials: { values: { GOOGLE_CREDENTIALS: key.stringValue } } };
    },
  });
  expect(Object.keys(template.json.variable)).toEqual(["key"]);
  expect(JSON.stringify(template.all("helm_release").map((release) => release.set_sensitive))).toContain("var.key");
});

test.each<[Changes, string]>([
  [{ platform: { overrides: { version: "4.13.1" } } }, 'own/platform: overrides.version = "4.13.1": from 4.13'],
  [{ provider: () => ({ project: undefined }) }, "own/provider: project: missing"],
  [{ provider: () => ({ credentials: { values: {} } }) }, "values.GOOGLE_CREDENTIALS: missing"],
  [
    { provider: () => ({ credentials: { values: { GOOGLE_CREDENTIALS: "{ }" } } }) },
    "values.GOOGLE_CREDENTIALS: would be written into the synthesized output",
  ],
  [{ tenant: { providers: [] } }, 'own/tenant: pools.main.provider = "gcp": no such provider'],
  [{ tenant: { pools: { main: { provider: "gcp" } } } }, "own/tenant: pools.main.limits: missing"],
])("they check their own props: %#", (changes, message) => {
  expect(() => build(changes)).toThrow(message);
});
