import { randomBytes } from "node:crypto";
import { AWS, errors, warnings } from "../support/variables";

const AMI = "ami-0aaaabbbbccccdddd";
const POOL = { instance_types: ["m6i.large"], min_size: 0, max_size: 3 };
const pool = (settings: object) => ({ worker_count: 0, worker_pools: { p: { ...POOL, ...settings } } });
const nodes = (more: object) => ({ nodes: { "cp-01": { role: "control-plane" }, ...more } });
const many = (count: number, entry: (n: number) => [string, unknown]) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
const subnets = (count: number) => Array.from({ length: count }, (_, n) => `subnet-0000000${n}`);
const VPC = { vpc_id: "vpc-0000aaaa", private_subnet_ids: subnets(3), public_subnet_ids: subnets(3) };

test("the least file has no error and no warning", () => {
  expect([errors(AWS), warnings(AWS)]).toEqual([[], []]);
});

test.each<[object, string]>([
  // Names and types
  [{ cluster_nam: "x" }, "cluster_nam: unknown name; did you mean cluster_name?"],
  [pool({ spott: true }), "worker_pools.p.spott: unknown name; did you mean spot?"],
  [
    nodes({ "wn-01": { role: "worker", instanceType: "x" } }),
    "nodes.wn-01.instanceType: unknown name; did you mean instance_type?",
  ],
  [{ addons: { cillium: {} } }, "addons.cillium: unknown name; did you mean cilium?"],
  [{ addons: { cilium: { value: {} } } }, "addons.cilium.value: unknown name; did you mean values?"],
  [{ platform: "gcp" }, 'platform = "gcp": use one of '],
  [{ worker_count: "five" }, 'worker_count = "five": found a string; write a number'],
  [{ worker_count: "" }, 'worker_count = "": found a string; write a number'],
  [{ worker_count: 1.5 }, "worker_count = 1.5: use a whole number from 0 to 1000"],
  [{ enable_ssm: "yes" }, 'enable_ssm = "yes": found a string; write true or false'],
  [{ allowed_admin_cidrs: "10.0.0.0/8" }, "found a string; write a list"],
  [{ allowed_admin_cidrs: [null] }, "allowed_admin_cidrs[0]: found null; write text in quotes"],
  [{ cluster_name: "my_cluster" }, 'cluster_name = "my_cluster": use letters, digits and hyphens'],
  [{ cluster_name: "x".repeat(49) }, "has 49 characters; use at most 48"],
  [{ cluster_name: "enabled" }, "would make the autoscaler's discovery tag match every cluster"],
  [{ environment: "a.b" }, 'environment = "a.b": use 1 to 69 letters'],
  [{ aws_account_id: 12345678901 }, "write its 12 digits in quotes"],
  // Versions
  [{ talos_version: "1.12" }, 'talos_version = "1.12": not a full version'],
  [{ talos_version: "v1.9.5" }, "use a release of Talos 1.12, 1.13"],
  [{ kubernetes_version: 1.3 }, "kubernetes_version = 1.3: not a full version; write all three numbers in quotes"],
  [{ kubernetes_version: "1.36.1" }, 'kubernetes_version = "1.36.1": Talos 1.12 runs Kubernetes 1.30 to 1.35'],
  [{ talos_version: "1.13.9", kubernetes_version: "1.30.4" }, "Talos 1.13 runs Kubernetes 1.31 to 1.36"],
  // Network
  [{ region: "eu-west1" }, "not an AWS region"],
  [{ availability_zones: ["us-east-1a"] }, "availability_zones: us-east-1a is not in eu-west-1"],
  [{ availability_zones: ["euw1-az1"] }, 'availability_zones[0] = "euw1-az1": not an availability zone'],
  [{ availability_zones: [] }, "availability_zones: list at least one zone"],
  [{ vpc_cidr: "10.100.0.0/16" }, "service_cidr: 10.96.0.0/12 overlaps vpc_cidr (10.100.0.0/16)"],
  [{ pod_cidr: "10.0.0.0/14" }, "overlaps vpc_cidr (10.0.0.0/16)"],
  [{ service_cidr: "10.244.8.0/24" }, "overlaps pod_cidr"],
  [{ service_cidr: "172.0.0.0/8" }, "use a prefix length from /12 to /28"],
  [{ vpc_cidr: "10.0.0.0/8" }, "use a prefix length from /16 to /23"],
  [{ vpc_cidr: "169.254.0.0/16" }, "overlaps the reserved range"],
  [pool({ max_size: 300 }), "pod_cidr: 10.244.0.0/16 has room for 256 nodes, and the cluster can reach 303"],
  [{ vpc_cidr: "10.0.0.0/23", worker_count: 100 }, "the subnets hold 81 nodes"],
  [{ allowed_admin_cidrs: ["198.18.0.7"] }, "add a prefix length, as in 198.18.0.7/32"],
  [{ allowed_admin_cidrs: Object.keys(many(20, (n) => [`10.9.${n}.0/24`, 0])) }, "merge them into 19 or fewer"],
  [{ cluster_endpoint_host: "https://k8s.corp.net" }, "with no scheme or port"],
  [{ existing_vpc: VPC, vpc_cidr: "10.1.0.0/16" }, "existing_vpc has its own range"],
  [{ existing_vpc: { ...VPC, private_subnet_ids: subnets(2) } }, "2 subnets for 3 availability_zones"],
  [{ existing_vpc: { ...VPC, public_subnet_ids: null } }, "list them, or set nlb_internal = true"],
  [
    { health_check_interval: 10, health_check_timeout: 10 },
    "health_check_timeout = 10: must be shorter than the interval of 10 s",
  ],
  [{ healthy_threshold: 1 }, "healthy_threshold = 1: use a whole number from 2 to 10"],
  // Nodes and images
  [{ control_plane_count: 0 }, "control_plane_count = 0: use a whole number from 1 to 9"],
  [{ ...nodes({}), worker_count: 2 }, "worker_count = 2: the counts are shorthand for nodes"],
  [{ nodes: { a: { role: "worker" } } }, "nodes: there is no control plane"],
  [nodes({ Big_1: { role: "worker" } }), "nodes.Big_1: use up to 63 lower-case letters"],
  [nodes({ a: { role: "master" } }), 'nodes.a.role = "master": use one of "control-plane", "worker"'],
  [nodes({ a: { role: "worker", availability_zone: "eu-west-1d" } }), "eu-west-1d is not among the cluster's zones"],
  [
    nodes({ a: { role: "control-plane", instance_type: "m6g.medium" } }),
    'nodes.a.instance_type = "m6g.medium": too small',
  ],
  [{ control_plane_instance_type: "t3.micro" }, "a control-plane node needs 2 vCPU and 2 GiB"],
  [{ worker_instance_type: "t2.large" }, "Talos does not run on t2 instances"],
  [{ worker_instance_type: "t3-large" }, "not an EC2 instance type"],
  [{ talos_ami: "ami-xyz" }, 'write "ami-" and 8 or 17 hexadecimal digits'],
  [
    { talos_ami: AMI, worker_instance_type: "m7g.large" },
    "one image cannot boot both cp-01 (t3.large, amd64) and wn-01 (m7g.large, arm64)",
  ],
  [
    { root_volume_size: 15 },
    "root_volume_size = 15: a root volume must hold the Talos image and fit gp3; use a whole number from 20",
  ],
  [{ worker_volume_size: -1 }, "worker_volume_size = -1: use a whole number from 0 to 65536"],
  [{ talos_ami: AMI, talos_extensions: ["iscsi-tools"] }, "write its full name"],
  [{ remove_nodes: ["wn-05"] }, 'remove_nodes: "wn-05" is still declared'],
  [{ remove_nodes: ["wn-01/data"] }, 'remove_nodes: "wn-01/data" is still declared'],
  [{ rebuild_nodes: ["wn-06"] }, 'rebuild_nodes: "wn-06" is not a declared node'],
  // Pools
  [{ worker_pools: { p: POOL } }, "worker_count: must be stated once there are pools"],
  [pool({ min_size: 4 }), "worker_pools.p.max_size = 3: below the minimum of 4"],
  [pool({ max_size: null }), "worker_pools.p.max_size: missing; set it to a number"],
  [pool({ instance_types: [] }), "worker_pools.p.instance_types: list 1 to 40 types"],
  [pool({ instance_types: ["m5.large", "m5.large"] }), "m5.large is listed twice"],
  [pool({ instance_types: ["m5.large", "c5.large"] }), "differ in memory"],
  [pool({ availability_zones: ["eu-west-1f"] }), "worker_pools.p.availability_zones: eu-west-1f is not among"],
  [pool({ labels: { "node-role.kubernetes.io/worker": "" } }), "a worker may not give itself this label"],
  [pool({ labels: { team: "a b" } }), 'worker_pools.p.labels.team = "a b": Kubernetes refuses the value'],
  [pool({ labels: { [`${"a".repeat(40)}.io/${"b".repeat(60)}`]: "x" } }), "passes AWS's 128 characters"],
  [pool({ labels: many(45, (n) => [`l${n}`, "x"]) }), "its group would need 54 tags and AWS allows 50"],
  [pool({ taints: ["a=b:noschedule"] }), "write key=value:Effect or key:Effect"],
  [pool({ taints: ["a=b:NoSchedule", "a=b:NoExecute"] }), "one taint per key"],
  [
    { ...pool({}), enable_ccm: false },
    "enable_ccm = false: without the cloud controller the autoscaler recognises no node",
  ],
  [{ enable_ccm: false, enable_lb_controller: true }, "enable_lb_controller = true: it finds nodes by the ids"],
  [
    { cni: "flannel", addons: { cilium: { version: "1.19.5" } } },
    'addons.cilium: not installed, because cni is "flannel"',
  ],
  // Tags, patches and the backend
  [{ tags: { "aws:x": "y" } }, "depend on this key"],
  [{ tags: { KubernetesCluster: "y" } }, "depend on this key"],
  [{ tags: { environment: "y" } }, 'IAM takes this for the same key as "Environment"'],
  [{ tags: { a: "x".repeat(257) } }, "tags.a: AWS allows 256 characters"],
  [{ config_patches: ["- op: add\n  path: /machine"] }, "config_patches[0]: Talos cannot apply a JSON 6902 patch"],
  [{ worker_patches: ["machine:\n\tfoo: 1"] }, "worker_patches[0]: not valid YAML at its line 2"],
  [{ config_patches: ["@patch.yaml"] }, "config_patches[0]: "],
  [{ config_patches: [{ kubelet: {} }] }, 'Talos has no top-level key "kubelet"'],
  [{ config_patches: [{ machine: { network: { hostname: "a" } } }] }, "remove machine.network.hostname"],
  [{ config_patches: [7] }, "write a patch as YAML in a heredoc, or as a map"],
  [{ control_plane_patches: [{ machine: { env: { A: randomBytes(12000).toString("hex") } } }] }, "and EC2 takes 16384"],
  [{ backend: { s3: {} } }, "backend.s3.bucket: missing"],
  [{ backend: { s4: {} } }, "did you mean s3?"],
  [{ backend: { s3: { bucket: "b" }, gcs: {} } }, "name exactly one backend"],
])("refusal %#: %j", (variables, message) => {
  expect(errors({ ...AWS, ...variables })).toEqual([expect.stringContaining(message)]);
});

test.each<object>([
  { control_plane_instance_type: "m7g.large" },
  { root_volume_size: 11, talos_extensions: ["siderolabs/iscsi-tools"] },
  { talos_ami: AMI, root_volume_size: 11, talos_extensions: ["siderolabs/iscsi-tools"] },
  { enable_ccm: false },
  { ...pool({ min_size: 2, max_size: 2 }), enable_ccm: false },
  { existing_vpc: { ...VPC, public_subnet_ids: null }, nlb_internal: true },
  {
    worker_count: 4,
    remove_nodes: ["wn-05"],
    worker_volume_size: 0,
    tags: { Schedule: "never", Environment: "x", token: "yes" },
  },
  pool({ labels: { "node.kubernetes.io/lifecycle": "spot", n: 1, on: true }, taints: ["a:NoSchedule"] }),
  {
    addons: {
      cilium: { values: { existingSecret: "name", automountServiceAccountToken: true, tls: { secret: "name" } } },
    },
  },
])("accepted %#: %j", (variables) => {
  expect(errors({ ...AWS, ...variables })).toEqual([]);
});

test("one run reports problems of every kind, also within one pool", () => {
  const found = errors({
    ...AWS,
    ...pool({ spott: true, taints: ["x"], min_size: 9, availability_zones: ["eu-west-1f"] }),
    regoin: "x",
    talos_version: "latest",
    vpc_cidr: "10.244.0.0/16",
    worker_instance_type: "t2.large",
  });
  expect(found.map((line) => line.split(/[ :]/)[0]).sort()).toEqual([
    "pod_cidr",
    "regoin",
    "talos_version",
    "worker_instance_type",
    "worker_pools.p.availability_zones",
    "worker_pools.p.max_size",
    "worker_pools.p.spott",
    "worker_pools.p.taints[0]",
  ]);
});

test.each<[object, string]>([
  [{ control_plane_count: 1 }, "losing that machine loses etcd"],
  [{ control_plane_count: 4 }, "4 control planes survive no more failures than 3"],
  [{ allowed_admin_cidrs: ["0.0.0.0/0"] }, "the whole internet"],
  [{ allowed_admin_cidrs: [] }, "nobody may reach the cluster's APIs"],
  [{ allowed_admin_cidrs: ["198.51.100.8/29"] }, "is an example range"],
  [{ talos_ami: "ami-0123456789abcdef0" }, "this is an example id"],
  [{ cluster_endpoint_host: "k8s.example.com" }, "this is an example name"],
  [{ tags: { note: "a, b" } }, "only EC2 resources get this tag"],
  [{ backend: null }, "state is a local file"],
  [{ rebuild_nodes: ["wn-01"] }, "unguarded while listed"],
])("warning %#: %j", (variables, message) => {
  expect(warnings({ ...AWS, ...variables })).toEqual([expect.stringContaining(message)]);
});

describe("a secret is refused, and never echoed", () => {
  const SECRET = "hunter2hunter2";
  const pem = `-----BEGIN EC PRIVATE KEY-----\n${SECRET}`;

  test.each<[object, string]>([
    [{ aws_secret_access_key: SECRET }, "environment variable"],
    [{ backend: { s3: { bucket: "b", secret_key: SECRET } } }, "the backend's own environment variable"],
    [{ backend: { pg: { conn_str: SECRET } } }, "the backend's own environment variable"],
    [
      { backend: { http: { address: `https://me:${SECRET}@state.corp.net` } } },
      "the backend's own environment variable",
    ],
    [{ addons: { cilium: { values: { extraEnv: { DB_PASSWORD: SECRET } } } } }, "a Kubernetes Secret"],
    [{ addons: { cilium: { repository: `ftp://me:${SECRET}@charts.corp.net` } } }, "helm registry login"],
    [{ config_patches: [`machine:\n  token: ${SECRET}`] }, "TF_VAR_secret_config_patches"],
    [{ config_patches: [{ cluster: { secret: SECRET } }] }, "TF_VAR_secret_config_patches"],
    [
      { worker_patches: [`apiVersion: v1alpha1\nkind: RegistryAuthConfig\npassword: ${SECRET}`] },
      "TF_VAR_secret_config_patches",
    ],
    [{ config_patches: [`machine:\n  ca:\n    key: ${btoa(pem)}`] }, "TF_VAR_secret_config_patches"],
    [{ tags: { note: pem } }, "remove it"],
  ])("%#", (variables, fix) => {
    const found = errors({ ...AWS, ...variables });
    expect(found).toEqual([expect.stringMatching(new RegExp(`looks like a secret.*${fix}`))]);
    expect(found.join()).not.toContain(SECRET);
  });
});
