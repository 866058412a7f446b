import { join } from "node:path";
import { loadEnvironmentFiles } from "../../lib/environments/load";
import { folderWith } from "../support/folders";
import { BURST, HYBRID, POOL, SITES, withPool } from "../support/hybrid";
import { METAL, PROXMOX, withNode } from "../support/on-premises";
import { AWS, errors, warnings } from "../support/variables";

const VPC = { vpc_id: "vpc-0a1b2c3d" };
const AMI = "ami-0a1b2c3d";
const ARM = { ...POOL, instance_types: ["m7g.large"] };
const controller = (settings: object) => ({ addons: { "aws-cloud-controller-manager": settings } });

describe.each(SITES)("on %s", (_, site) => {
  test("KubeSpan needs no pools, and a region and a pool need nothing else", () => {
    expect(warnings({ ...site, enable_kubespan: true })).toEqual([]);
    expect(warnings({ ...site, ...BURST })).toEqual([]);
  });

  test("pools without KubeSpan or a region are refused, along with their own faults", () => {
    expect(errors({ ...site, worker_pools: { extra: { ...POOL, min_size: 4 } } })).toEqual([
      "region: missing; worker_pools are in AWS, so name their region",
      "worker_pools.extra.max_size = 3: below the minimum of 4; raise it or lower the minimum",
      "enable_kubespan: worker_pools are in AWS, and join only over KubeSpan; set this to true",
    ]);
  });

  test("the VPC must be clear of the nodes' subnet", () => {
    expect(errors({ ...site, ...BURST, vpc_cidr: "192.168.0.0/16" })).toEqual([
      `vpc_cidr = "192.168.0.0/16": 192.168.0.0/16 overlaps the nodes' subnet (192.168.30.0/24); give the VPC another range`,
    ]);
  });
});

test("the default VPC must be clear of a management network, but only once there are pools", () => {
  const site = withNode(METAL, "wn-01", { management: { address: "10.0.5.4/24", mac_address: "02:00:00:00:34:03" } });
  expect(errors(site)).toEqual([]);
  expect(errors({ ...site, ...BURST })).toEqual([
    "vpc_cidr: 10.0.0.0/16 overlaps the management network (10.0.5.0/24); give the VPC another range",
  ]);
});

test.each<[object, RegExp]>([
  [{ region: "eu-west" }, /^region = "eu-west": /],
  [{ availability_zones: ["us-east-1a"] }, /^availability_zones: us-east-1a is not in eu-west-1/],
  [{ availability_zones: [] }, /^availability_zones: list at least one zone/],
  [withPool({ availability_zones: ["eu-west-1b"] }), /^worker_pools.extra.availability_zones: .*eu-west-1b/],
  [withPool({ max_size: null }), /^worker_pools.extra.max_size: missing/],
  [withPool({ limits: { cpu: 4 } }), /^worker_pools.extra.limits: unknown name/],
  [withPool({ instance_types: ["t2.large"] }), /^worker_pools.extra.instance_types\[0] = "t2.large"/],
  [withPool({ root_volume_size: 12 }), /^worker_pools.extra.root_volume_size = 12: a root volume must hold/],
  [withPool({ scale_up_at: { memory_percent: 99 } }), /^worker_pools.extra.scale_up_at.memory_percent = 99/],
  [{ ...withPool({ max_size: 13 }), pod_cidr: "10.244.0.0/20" }, /^pod_cidr.* room for 16 nodes.* can reach 17/],
  [{ ...withPool({ max_size: 28 }), vpc_cidr: "10.0.0.0/23" }, /^vpc_cidr.* hold 27 nodes.* can reach 28/],
  [{ vpc_cidr: "10.244.0.0/16" }, /^pod_cidr: 10.244.0.0\/16 overlaps vpc_cidr/],
  [
    { talos_ami: AMI, worker_pools: { a: POOL, b: ARM } },
    /^talos_ami.* both pool a \(m6i.large, amd64\) and pool b \(m7g.large, arm64\)/,
  ],
  [{ tags: { Name: "x" } }, /^tags.Name = "x": AWS or the cluster's controllers depend on this key/],
  [{ site_cidrs: ["192.168.7.7"] }, /^site_cidrs\[0].* add a prefix length/],
  [{ site_cidrs: Array.from({ length: 60 }, (_, n) => `192.168.7.${n}/32`) }, /^site_cidrs: 60 ranges do not fit/],
  [{ existing_vpc: VPC }, /^existing_vpc.public_subnet_ids: list one subnet in each zone/],
  [
    { existing_vpc: { ...VPC, public_subnet_ids: ["subnet-0a1b2c3d", "subnet-1a1b2c3d"] } },
    /^existing_vpc.public_subnet_ids: 2 subnets for 1 availability_zones;/,
  ],
  [
    { existing_vpc: { ...VPC, public_subnet_ids: ["subnet-0a1b2c3d"] }, vpc_cidr: "10.1.0.0/16" },
    /^vpc_cidr.* existing_vpc has its own range/,
  ],
  [
    { cni: "flannel", config_patches: [{ machine: { features: { kubePrism: { enabled: false } } } }] },
    /^config_patches\[0]: remove machine.features.kubePrism.enabled: workers in AWS could not find/,
  ],
  [
    { worker_patches: ["cluster: {discovery: {registries: {service: {disabled: true}}}}"] },
    /^worker_patches\[0]: remove cluster.discovery.registries.service.disabled/,
  ],
  [
    { worker_patches: [{ apiVersion: "v1alpha1", kind: "HostnameConfig", hostname: "w", auto: "off" }] },
    /^worker_patches\[0]: the cloud controller finds a worker in AWS by the name/,
  ],
  [controller({ values: { serviceAccountName: "other" } }), /serviceAccountName = "other": your own Nodes are kept/],
  [controller({ values: { namespace: "other" } }), /namespace = "other": your own Nodes are kept/],
  [{ ...withPool({ min_size: 3 }), addons: { "cluster-autoscaler": { version: "9.1.0" } } }, /no pool can grow/],
])("%j is refused", (edit, message) => {
  expect(errors({ ...HYBRID, ...edit })).toEqual([expect.stringMatching(message)]);
});

test("what serves only pools is refused without them, and what AWS alone forbids is not", () => {
  expect(errors({ ...PROXMOX, vpc_cidr: "10.1.0.0/16", ...controller({ version: "0.0.9" }) })).toEqual([
    'vpc_cidr = "10.1.0.0/16": applies only to pools in AWS; remove it, or set region',
    expect.stringContaining("not installed, because there are no worker_pools"),
  ]);
  const noKubePrism = { machine: { features: { kubePrism: { enabled: false } } } };
  expect(errors({ ...PROXMOX, cni: "flannel", tags: { Name: "x" }, worker_patches: [noKubePrism] })).toEqual([]);
});

test.each<[object, RegExp]>([
  [{ worker_pools: {}, vpc_cidr: "10.1.0.0/16" }, /^region.* nothing is made there without worker_pools/],
  [{ site_cidrs: [] }, /^site_cidrs: your nodes cannot open a tunnel/],
  [{ site_cidrs: ["203.0.113.7/32"] }, /^site_cidrs: 203.0.113.7\/32 is an example range/],
  [{ existing_vpc: { ...VPC, private_subnet_ids: ["subnet-0a1b2c3d"] } }, /the workers get no public address/],
  [
    { config_patches: [{ machine: { time: { servers: ["192.168.30.1"] } } }] },
    /^config_patches\[0]: machine.time.servers also applies to the workers in AWS/,
  ],
  [
    { worker_patches: ["apiVersion: v1alpha1\nkind: LinkConfig\nname: net0\nmtu: 9000"] },
    /^worker_patches\[0]: LinkConfig also applies/,
  ],
])("%j earns a warning", (edit, message) => {
  expect(warnings({ ...HYBRID, ...edit })).toEqual([expect.stringMatching(message)]);
});

test("pools claim the cluster's names in AWS, and a site without them does not", async () => {
  const load = (site: object) => {
    const aws = { ...AWS, cluster_name: PROXMOX.cluster_name };
    const files = { "a.tfvars.json": JSON.stringify(aws), "b.tfvars.json": JSON.stringify(site) };
    const folder = folderWith(files);
    return loadEnvironmentFiles(Object.keys(files).map((name) => join(folder, name)));
  };
  await expect(load(HYBRID)).rejects.toThrow("also has the AWS names that begin with edits");
  await expect(load(PROXMOX)).resolves.toHaveLength(2);
});
