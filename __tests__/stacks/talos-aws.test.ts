import { parse } from "yaml";
import type { Template } from "../support/template";
import { AWS, synth } from "../support/variables";

const POOL = { instance_types: ["m6i.large"], min_size: 1, max_size: 3 };
const withPool = (settings: object, more = {}) =>
  synth({ ...AWS, ...more, worker_count: 0, worker_pools: { p: { ...POOL, ...settings } } });
const patchesOf = (template: Template, role: string) =>
  template.json.locals.talos_settings.patches[role].map((patch: string) => parse(patch));
const field = (instances: object, name: string) => Object.values(instances).map((instance) => instance[name]);
const standard = synth(AWS);

test("by default there are three control planes and five workers, taking the zones in turn", () => {
  const nodes = standard.only("aws_instance").for_each;
  expect(Object.keys(nodes)).toEqual(["cp-01", "cp-02", "cp-03", "wn-01", "wn-02", "wn-03", "wn-04", "wn-05"]);
  expect(field(nodes, "instance_type")).toEqual([...Array(3).fill("t3.large"), ...Array(5).fill("t3.xlarge")]);
  const zones = field(standard.at("terraform_data.compute_placement").for_each, "zone");
  expect(zones.map((zone) => zone.slice(-1)).join("")).toBe("abcabcab");
});

test("only workers have a data volume by default, and Talos mounts exactly those", () => {
  expect(field(standard.only("aws_ebs_volume").for_each, "size")).toEqual(Array(5).fill(200));
  const nodes = standard.at("data.talos_machine_configuration.talos_node").for_each;
  expect(nodes["cp-01"].patches).toEqual([]);
  expect(parse(nodes["wn-01"].patches[0])).toMatchObject({
    kind: "UserVolumeConfig",
    provisioning: { diskSelector: { match: "!system_disk && disk.size == 200u * GiB" } },
  });
});

test("each architecture gets its own image, by exact name", () => {
  const template = withPool({ instance_types: ["m7g.large"] });
  expect(template.all("data.aws_ami_ids").map(({ owners, filter }) => [...owners, ...filter[0].values])).toEqual([
    ["540036508848", "talos-v1.12.11-eu-west-1-amd64"],
    ["540036508848", "talos-v1.12.11-eu-west-1-arm64"],
    ["self", expect.stringMatching(/^talos-v1.12.11-37656798\w+-amd64$/)],
    ["self", expect.stringMatching(/^talos-v1.12.11-37656798\w+-arm64$/)],
  ]);
  expect(template.only("aws_launch_template").image_id).toMatch(/image_arm64.*image_imported-arm64/);
});

test("tags may override the schedule, and IAM gets only tags that it takes", () => {
  const template = withPool({}, { tags: { Schedule: "never", note: "${a}" } });
  const { tags, for_each: nodes } = template.only("aws_instance");
  expect(tags).toMatchObject({ Schedule: "${each.value.schedule}", note: "$${a}" });
  expect(nodes["cp-01"].schedule).toBe("never");
  expect(template.at("aws_iam_role.iam_worker").tags).toEqual({
    Cluster: "test",
    Environment: "dev",
    ManagedBy: "terraform",
    Project: "dev",
    Schedule: "never",
  });
  expect(JSON.stringify(withPool({}).blocks("aws_launch_template"))).not.toContain("Schedule");
});

test("the autoscaler owns a group's size, unless the file fixes it", () => {
  expect(withPool({}).only("aws_autoscaling_group")).not.toHaveProperty("desired_capacity");
  const fixed = withPool({ min_size: 3 });
  expect(fixed.only("aws_autoscaling_group").desired_capacity).toBe(3);
  expect(fixed.release("cluster-autoscaler")).toBeUndefined();
});

test.each([
  [{ spot: true }, 0],
  [{ instance_types: ["m6i.large", "m5.large"] }, 100],
])("the pool %j is %d%% on demand", (settings, share) => {
  const { instances_distribution } = withPool(settings).only("aws_autoscaling_group").mixed_instances_policy;
  expect(instances_distribution.on_demand_percentage_above_base_capacity).toBe(share);
});

test("a pool keeps to its zones, image, extensions and disk", () => {
  const own = {
    availability_zones: ["eu-west-1b"],
    talos_ami: "ami-0000aaaa",
    talos_extensions: ["siderolabs/qemu-guest-agent"],
    root_volume_size: 100,
  };
  const template = withPool(own);
  expect(template.only("aws_autoscaling_group").vpc_zone_identifier).toEqual([
    expect.stringContaining("private_eu-west-1b"),
  ]);
  expect(template.only("aws_launch_template")).toMatchObject({
    image_id: "ami-0000aaaa",
    block_device_mappings: [{ ebs: { volume_size: 100 } }],
  });
  expect(template.json.locals.talos_pool_p_patches.join()).toContain("aws-installer/ce4c9805");
  expect(template.only("talos_image_factory_schematic").schematic).toContain("siderolabs/qemu-guest-agent");
});

test("workloads run on control planes only when there is nowhere else", () => {
  const allows = (template: Template) =>
    patchesOf(template, "control-plane").some((patch: any) => patch.cluster?.allowSchedulingOnControlPlanes);
  expect([standard, withPool({ min_size: 0 }), synth({ ...AWS, worker_count: 0 })].map(allows)).toEqual([
    false,
    false,
    true,
  ]);
});

test("Flannel keeps Talos's own CNI and kube-proxy", () => {
  const template = synth({ ...AWS, cni: "flannel" });
  expect(JSON.stringify(patchesOf(template, "control-plane"))).not.toMatch(/cni|proxy/);
  expect(template.release("cilium")).toBeUndefined();
});

test("with a name of the user's own, nodes use it while Terraform connects to the load balancer", () => {
  const template = synth({ ...AWS, cluster_endpoint_host: "K8s.Corp.Net" });
  expect(template.json.output.kubernetes_api_endpoint.value).toBe("https://k8s.corp.net:6443");
  expect(template.json.provider.helm[0].kubernetes.host).toContain('"k8s.corp.net", aws_lb.nlb.dns_name');
  expect(patchesOf(template, "control-plane")).toContainEqual(
    expect.objectContaining({ cluster: { apiServer: { certSANs: ["${aws_lb.nlb.dns_name}", "k8s.corp.net"] } } }),
  );
});

test.each([
  ["1.12.11", "~> 0.10.1"],
  ["1.13.9", "~> 0.11.0"],
])("Talos %s uses the provider %s", (version, constraint) => {
  expect(synth({ ...AWS, talos_version: version }).json.terraform.required_providers.talos.version).toBe(constraint);
});

test("the stack has the documented outputs, and credentials are sensitive", () => {
  const outputs = Object.entries<any>(standard.json.output).map(([name, { sensitive }]) =>
    sensitive ? `${name}!` : name,
  );
  expect(outputs.join(" ")).toBe(
    "control_plane_private_ips deployment_summary kubeconfig! kubernetes_api_endpoint machine_secrets! nlb_dns_name " +
      "talos_ami_id talos_api_endpoint talos_worker_api_endpoint talosconfig! vpc_id worker_private_ips",
  );
});

test.each<[object, object]>([
  [{ backend: null }, { local: { path: "../../../terraform.test.tfstate" } }],
  [
    { aws_profile: "work" },
    {
      s3: {
        bucket: "state",
        key: "test/terraform.tfstate",
        encrypt: true,
        use_lockfile: true,
        region: "eu-west-1",
        profile: "work",
      },
    },
  ],
  [
    { backend: { s3: { bucket: "b", key: "k", region: "us-east-1" } } },
    { s3: { bucket: "b", key: "k", encrypt: true, use_lockfile: true, region: "us-east-1" } },
  ],
  [{ backend: { gcs: { bucket: "b", prefix: "p" } } }, { gcs: { bucket: "b", prefix: "p" } }],
])("the backend for %j", (variables, backend) => {
  expect(synth({ ...AWS, ...variables }).json.terraform.backend).toEqual(backend);
});
