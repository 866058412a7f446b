import { loadEnvironments } from "../../lib/environments/load";
import { folderWith } from "../support/folders";
import { errors, shipped, synth, warnings } from "../support/variables";
import { CREATED_IN_AZURE, EVERY_SETTING, withAutoNodes } from "../support/vcluster";

let base: any;
beforeAll(async () => (base = withAutoNodes(await shipped("auto-nodes"), { activated: true })));

const AZURE = "providers.ms-azure";
const TENANT = "tenants.team-a";
const POOL = `${TENANT}.pools.az-cpu-nodes`;
const TYPE = `${AZURE}.node_types.Standard_D2s_v5`;
const SMALL = { cpu: 2, memory: "8Gi" };
const IN_AWS = { [`${TENANT}.pools.aws`]: { provider: "aws-ec2", quantity: 1 } };
const OWN = "https://git.corp.test/nodes.git";
const ARN = "arn:aws:acm:eu-west-1:111122223333:certificate/0a1b";

const refusal = (changes: Record<string, unknown>) => errors(withAutoNodes(base, changes));
const advice = (changes: Record<string, unknown>) =>
  warnings(withAutoNodes(base, changes)).filter((line) => line.startsWith("auto_nodes"));

describe("one wrong setting gives one line, which names it", () => {
  test.each<[string, unknown, string]>([
    ["host", "https://vcluster.corp.test", "not a DNS name"],
    ["host", "vcluster", "with its domain"],
    ["certificate_arn", "0a1b", "not the ARN"],
    ["certificate_arn", ARN.replace("eu-west-1", "us-east-1"), "only a certificate in eu-west-1"],
    ["azure_subscription_id", "production", "not a subscription id"],
    [`${AZURE}.cloud`, "Azure", 'use one of "azure"'],
    [`${AZURE}.location`, undefined, "missing"],
    [`${AZURE}.location`, "eu-west-1", "not an Azure location"],
    [`${AZURE}.resource_group`, "a,b", "use up to 90"],
    [`${AZURE}.resourcegroup`, "rg", "resource_group"],
    [`${AZURE}.region`, "eastus", "does not apply to Azure"],
    [`${AZURE}.vpc_cidr`, "10.5.0.0/24", "from /16 to /20"],
    [`${AZURE}.properties.location`, "westus", "the provider's own settings"],
    [`${AZURE}.templates.tag`, "v0.2.0", "need platform 4.13"],
    [`${AZURE}.templates.branch`, "main", "use a tag"],
    [`${AZURE}.templates.commit`, "6a1b3c0", "all 40 digits"],
    [`${AZURE}.templates.path`, "azure", "a repository of your own"],
    [`${AZURE}.templates`, { repository: OWN }, "missing a tag, commit or branch"],
    [`${AZURE}.templates`, { repository: OWN, tag: "v1", branch: "main" }, "keep one"],
    [`${AZURE}.node_types.D2s_v5`, SMALL, "not an Azure VM size"],
    [`${AZURE}.node_types.Standard_D2ps_v5`, SMALL, "an Arm type"],
    [`${AZURE}.node_types.Standard_D2s_v5x`, { cpu: 2 }, "missing"],
    [`${AZURE}.node_types.Standard_D2s_v5_${"x".repeat(40)}`, SMALL, "too long for a node label"],
    [`${TYPE}.cpu`, 0.5, "whole number"],
    [`${TYPE}.memory`, 8, "with its unit"],
    [`${TYPE}.memory`, "8Mi", "512Mi or more"],
    [`${TYPE}.max_nodes`, 0, "whole number from 1"],
    [`${TYPE}.properties.disk`, "ssd, hdd", "Kubernetes refuses the value"],
    ["providers.aws-ec2.node_types", {}, "list a type"],
    ["providers.aws-ec2.create_credentials", true, "only Azure's"],
    ["providers.gcp-compute.zone", "us-east1-b", "not in europe-west1"],
    ["providers.gcp-compute.node_types.t2a-standard-2", SMALL, "an Arm type"],
    [`${POOL}.provider`, "azure", "no such provider; declare it, or use aws-ec2, gcp-compute, ms-azure"],
    [`${POOL}.provider`, "constructor", "no such provider"],
    [`${POOL}.location`, "eastus", "set it on the provider"],
    [`${POOL}.node_types`, ["standard_d2s_v5"], "has no type standard_d2s_v5; add it there, or use Standard_D2s_v5"],
    [`${POOL}.node_types`, [], "list a type"],
    [`${POOL}.limits`, undefined, "the bill has no bound"],
    [`${POOL}.limits`, {}, "the bill has no bound"],
    [`${POOL}.limits`, { cpu: 1 }, "no node would come"],
    [`${POOL}.limits`, { memory: "8G" }, "no node would come"],
    [`${POOL}.limits.memory`, "200", "with its unit"],
    [`${POOL}.limits.nodes`, -1, "whole number"],
    [`${POOL}.weight`, 101, "from 1 to 100"],
    [`${POOL}.expire_after`, "30d", '"720h"'],
    [`${POOL}.taints`, ["gpu"], "key=value:Effect"],
    [`${POOL}.labels.tier`, "a b", "Kubernetes refuses the value"],
    [`${POOL}.selectors`, [{ property: "disk", operator: "NotExists" }], '"DoesNotExist"'],
    [`${POOL}.selectors`, [{ property: "disk" }], "In needs a value"],
    [`${POOL}.selectors`, [{ property: "disk", operator: "Exists", values: ["ssd"] }], "takes no values"],
    [`${POOL}.selectors`, [{ property: "disk", operator: "Gt", values: [1, 2] }], "one whole number"],
    [`${POOL}.selectors`, [{ property: "disk", values: ["ssd"] }], "no node type of the pool meets them all"],
    [`${TENANT}.pools`, {}, "add one"],
    [`${TENANT}.pod_cidr`, "10.5.0.0/17", "overlaps the network of provider ms-azure (10.5.0.0/16)"],
    [`${TENANT}.pod_cidr`, "100.64.0.0/16", "overlaps the VPN's range"],
    [`${TENANT}.service_cidr`, "10.64.8.0/24", "overlaps the pods' range"],
    [`${TENANT}.service_cidr`, "nonsense", "not an IPv4 range"],
    [`${TENANT}.vcluster_version`, "0.29.0", "use a release of vCluster 0.36, 0.37"],
    [`${TENANT}.vcluster_version`, "0.37.0", "upgrade the platform first"],
    [`${TENANT}.kubernetes_version`, "1.34", "all three numbers"],
    [`${TENANT}.properties.aws-ec2`, { a: "b" }, "no pool of the tenant has this provider"],
    [`${TENANT}.properties.ms-azure`, { "vcluster.com/csi-enabled": "no" }, "write true or false"],
    [`${TENANT}.values.privateNodes.vpn`, { enabled: false }, "the tenant's own settings"],
    [`${TENANT}.values.sync`, { toHost: {} }, "does not offer this with private nodes"],
    ["remove_tenants", ["team-a"], "still declared"],
    ["remove_tenants", ["team-a:ms-azure"], "still declared"],
    ["remove_tenants", ["team-a/ms-azure"], "is neither"],
    ["remove_tenants", ["team-a:gone"], "gone must outlive team-a's VMs there"],
    ["remove_providers", ["aws-ec2"], "still declared"],
  ])("%s = %j", (path, value, message) => {
    const lines = refusal({ [path]: value });
    expect(lines).toEqual([expect.stringContaining(message)]);
    expect(lines[0]!.slice(0, `auto_nodes.${path}`.length)).toBe(`auto_nodes.${path}`);
  });
});

test.each<[string, Record<string, unknown>, string]>([
  ["limits on a static pool", { [`${POOL}.quantity`]: 2 }, "limits: a pool with a quantity is static"],
  ["networks that overlap", { ...IN_AWS, [`${AZURE}.vpc_cidr`]: "10.0.0.0/20" }, "the network of provider aws-ec2"],
  ["providers with no way to each other", { ...IN_AWS, [`${TENANT}.node_to_node_vpn`]: false }, "could not reach"],
  ["a load balancer beside the VPN", { ...IN_AWS, [`${TENANT}.route`]: "load-balancer" }, "route = "],
  ["types of one name", { [`${AZURE}.node_types.Standard_D2s-v5`]: SMALL }, "for one type"],
  ["no subscription", { [`${AZURE}.create_credentials`]: true }, "azure_subscription_id: missing"],
  ["two sources of credentials", { ...CREATED_IN_AZURE, [`${AZURE}.credentials_secret`]: "own" }, "remove one"],
  [
    "one Secret for two providers",
    { [`${AZURE}.credentials_secret`]: "own", "providers.aws-ec2.credentials_secret": "own" },
    "aws-ec2 has this Secret",
  ],
])("%s: refused", (_, changes, message) => {
  expect(refusal(changes)).toEqual([expect.stringContaining(message)]);
});

test.each<[object, string]>([
  [{ addons: { "vcluster-platform": { version: "4.13.0" } } }, "from 4.13 the platform silently drops"],
  [{ addons: { "vcluster-platform": { version: "v4.13.0-rc.1" } } }, "from 4.13"],
  [{ addons: { "vcluster-platform": { version: "5.0.0" } } }, "from 4.13"],
  [{ addons: { "vcluster-platform": { version: "4.4.0" } } }, "too old"],
  [{ addons: { "vcluster-platform": { enabled: false } } }, "must own the platform"],
  [{ addons: { "vcluster-platform": { version: "4.12.0" } }, auto_nodes: null }, "auto_nodes is not set"],
  [{ addons: { "aws-load-balancer-controller": { enabled: false } } }, "makes the load balancer"],
  [{ enable_lb_controller: false }, "makes the load balancer"],
  [
    { existing_vpc: { vpc_id: "vpc-0a1b2c3d", private_subnet_ids: ["subnet-0a1b2c3d", "subnet-1a1b2c3d"] } },
    "public_subnet_ids: missing",
  ],
])("%j is refused", (changes, message) => {
  expect(errors({ ...base, ...changes })).toEqual([expect.stringContaining(message)]);
});

test.each<[string, Record<string, unknown>]>([
  ["every setting", { ...EVERY_SETTING, ...CREATED_IN_AZURE, certificate_arn: ARN }],
  ["no providers or tenants", { providers: undefined, tenants: undefined }],
  ["a pool stopped by a limit of 0", { [`${POOL}.limits.cpu`]: 0 }],
  ["a built-in property", { [`${POOL}.selectors`]: [{ property: "kubernetes.io/os", values: ["linux"] }] }],
  [
    "a type that offers any value",
    { [`${TYPE}.properties.disk`]: "*", [`${POOL}.selectors`]: [{ property: "disk", values: ["ssd"] }] },
  ],
  [
    "Arm on templates of one's own",
    { [`${AZURE}.node_types.Standard_D2ps_v5`]: SMALL, [`${AZURE}.templates`]: { repository: OWN, tag: "v0.2.0" } },
  ],
  ["an overlap with a provider that the tenant does not use", { [`${TENANT}.pod_cidr`]: "10.10.0.0/16" }],
])("%s: accepted", (_, changes) => {
  expect(synth(withAutoNodes(base, changes)).danglingReferences).toEqual([]);
});

test("faults in several places are reported together, and none as the consequence of another", () => {
  const lines = refusal({
    host: "a b",
    [`${AZURE}.locaton`]: "eastus",
    "providers.aws-ec2.region": "ireland",
    "tenants.Team-B": { pools: { p: { provider: "gcp-compute" } } },
  });
  expect(lines.map((line) => line.split(/:| =/)[0]).sort()).toEqual([
    "auto_nodes.host",
    "auto_nodes.providers.aws-ec2.region",
    "auto_nodes.providers.ms-azure.locaton",
    "auto_nodes.tenants.Team-B",
    "auto_nodes.tenants.Team-B.pools.p.limits",
  ]);
});

test.each([
  [`${AZURE}.client_secret`, "hunter2"],
  [`${AZURE}.properties.ARM_CLIENT_SECRET`, "hunter2"],
  [`${AZURE}.credentials_secret`, "Q~hunter2"],
  [`${AZURE}.templates`, { repository: "https://hunter2@git.corp.test/nodes.git", tag: "v1" }],
  [`${TENANT}.values.registry.password`, "hunter2"],
])("a secret in %s is refused and not repeated", (path, value) => {
  const lines = refusal({ [path]: value });
  expect(lines).toHaveLength(1);
  expect(lines[0]).not.toContain("hunter2");
});

test("other spellings give the same bytes", () => {
  const respelt = withAutoNodes(base, {
    host: "VCluster.example.com.",
    activated: "true",
    [`${AZURE}.location`]: "East US",
    [`${TYPE}.cpu`]: "2",
    [`${TENANT}.route`]: "vpn",
    [`${TENANT}.vcluster_version`]: "v0.36.1",
    [`${POOL}.node_types`]: ["Standard_D8s_v5", "Standard_D2s_v5", "Standard_D4s_v5", "Standard_D2s_v5"],
  });
  respelt.auto_nodes.providers = Object.fromEntries(Object.entries(respelt.auto_nodes.providers).reverse());
  expect(synth(respelt).text).toBe(synth(base).text);
});

test("warnings cover the licence, the example host, and providers that would compete in a tenant", () => {
  expect(advice({ activated: undefined })).toEqual([
    expect.stringContaining("example name"),
    expect.stringContaining("first deploy"),
  ]);
  const settled = { host: "vcluster.corp.test", activated: true };
  expect(advice(settled)).toEqual([]);
  expect(advice({ ...settled, ...IN_AWS })).toEqual([
    expect.stringContaining("aws-ec2 and ms-azure would each make a load balancer"),
    expect.stringContaining("default StorageClass"),
  ]);
  const off = { "vcluster.com/ccm-lb-enabled": false, "vcluster.com/csi-enabled": false };
  expect(advice({ ...settled, ...IN_AWS, [`${TENANT}.properties.aws-ec2`]: off })).toEqual([]);
});

test("two environments may share neither a host nor a resource group that they make", async () => {
  const first = withAutoNodes(base, CREATED_IN_AZURE);
  const second = { ...first, cluster_name: "other", environment: "other" };
  const folder = folderWith({ "a.tfvars.json": JSON.stringify(first), "b.tfvars.json": JSON.stringify(second) });
  const { message } = await loadEnvironments(folder).then(
    () => new Error("accepted"),
    (error) => error,
  );
  expect(message).toContain("also has the host name vcluster.example.com");
  expect(message).toContain("also has the resource group rg-auto-nodes");
});
