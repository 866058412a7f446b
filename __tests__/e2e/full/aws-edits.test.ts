/** The table in docs/changing-a-cluster.md, as plans against one deployed cluster. */
import { describeUpstream } from "../../support/upstream";
import { configDocuments, Rig, type Plan } from "../rig";
import { byName } from "../support/guards";
import { changeOf, configOf, configs, each, realChanges, review } from "../support/plans";

const POOL = { instance_types: ["m6i.large"], min_size: 0, max_size: 4 };
const FIXED_POOL = { ...POOL, min_size: 1, max_size: 1 };
const VARIABLES = {
  cluster_name: "edits",
  environment: "edits",
  region: "eu-west-1",
  availability_zones: ["eu-west-1c", "eu-west-1b"],
  single_nat_gateway: true,
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  allowed_admin_cidrs: ["203.0.113.10/32"],
  worker_count: 2,
  worker_pools: { a: POOL, fixed: FIXED_POOL },
};
const NAMES = ["cp-01", "cp-02", "cp-03", "wn-01", "wn-02"];
const NODE = "aws_instance.compute_node";
const OWN_AMI = "ami-0aaaabbbbccccdddd";

/** The same nodes by name, with changes. `null` drops one. */
function nodes(changes: Record<string, object | null> = {}) {
  const all = [...new Set([...NAMES, ...Object.keys(changes)])].filter((name) => changes[name] !== null);
  const entries = all.map((name) => [
    name,
    { role: name.startsWith("cp") ? "control-plane" : "worker", ...changes[name] },
  ]);
  return { worker_count: undefined, nodes: Object.fromEntries(entries) };
}

const POOLS_UPDATED = Object.fromEntries(
  ["a", "fixed"]
    .flatMap((pool) => [`aws_launch_template.pool_${pool}_template`, `aws_autoscaling_group.pool_${pool}`])
    .map((address) => [address, "update"]),
);

const workerResources = (name: string, action: string) =>
  [
    NODE,
    "talos_machine_configuration_apply.cluster_config",
    "aws_ebs_volume.ebs_data",
    "aws_volume_attachment.ebs_attachment",
    "aws_lb_target_group_attachment.nlb_talos-workers_target",
  ].reduce((all, address) => ({ ...all, ...each(address, [name], action) }), {});

describeUpstream("editing a deployed cluster on AWS", () => {
  let rig: Rig;
  beforeAll(async () => {
    const images = [
      { id: OWN_AMI },
      { id: "ami-0aaaa1111bbbb2222", architecture: "arm64" as const },
      { talosVersion: "1.12.4" },
      { talosVersion: "1.13.9" },
    ];
    rig = await Rig.start({ name: "edits", variables: JSON.stringify(VARIABLES), images });
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  function expectHarmless(plan: Plan, changes: object) {
    expect(realChanges(plan)).toEqual(changes);
    expect(review(plan).exitCode).toBe(0);
  }

  test("nodes for counts, zones reordered and versions respelt change nothing", async () => {
    const edit = {
      ...nodes(),
      availability_zones: ["eu-west-1b", "eu-west-1c"],
      talos_version: "1.12.11",
      kubernetes_version: "v1.34.1",
    };
    const plan = await rig.planEdit(edit);
    expectHarmless(plan, {});
    expect(plan.changes).toEqual({});
  });

  test("a new image changes launch templates, and refreshes no instance", async () => {
    const plan = await rig.planEdit({ talos_ami: OWN_AMI });
    expectHarmless(plan, POOLS_UPDATED);
    expect(changeOf(plan, "aws_launch_template.pool_a_template").after.image_id).toBe(OWN_AMI);
    expect(changeOf(plan, "aws_autoscaling_group.pool_a").after.instance_refresh).toEqual([]);
  });

  test.each(["1.12.4", "1.13.9"])(
    "Talos %s keeps the secrets and the contract, and moves the installer",
    async (version) => {
      const plan = await rig.planEdit({ talos_version: version });
      expectHarmless(plan, { ...POOLS_UPDATED, ...configs(NAMES, "update") });
      const { before, after } = changeOf(plan, configOf("cp-01"));
      expect(after.machine_configuration).toBe(before.machine_configuration.replace(":v1.12.11", `:v${version}`));
      expect(after.resolved_apply_mode).toBe("auto");
      expect(changeOf(plan, "terraform_data.talos_secrets_contract").after.input).toBe("v1.12");
    },
  );

  describe("kubernetes_version", () => {
    afterEach(() => (rig.kubernetes.version = "v1.34.1"));

    test("ahead of the cluster fails the plan with the upgrade command, also beside other edits", async () => {
      const { error } = await rig.planEdit({
        kubernetes_version: "1.35.2",
        ...nodes({ "cp-04": {} }),
        allowed_admin_cidrs: ["198.51.100.0/24"],
      });
      expect(error).toContain("The cluster runs Kubernetes 1.34.1, but kubernetes_version is 1.35.2");
      expect(error).toMatch(/talosctl --talosconfig talosconfig --nodes \S+ upgrade-k8s --to 1.35.2/);
    });

    test("behind the cluster fails the plan, but not a destroy", async () => {
      rig.kubernetes.version = "v1.35.2";
      expect((await rig.plan()).error).toContain(
        "The cluster runs Kubernetes 1.35.2, but kubernetes_version is 1.34.1",
      );
      const destroy = await rig.planEdit({ enable_deletion_protection: false }, ["-destroy"]);
      expect(realChanges(destroy)).toMatchObject(each(NODE, NAMES, "delete"));
      expect(review(destroy).exitCode).toBe(2);
    });

    test("follows an upgrade", async () => {
      rig.kubernetes.version = "v1.35.2";
      const releases = { "helm_release.autoscaler": "update", "helm_release.cloud_controller": "update" };
      expectHarmless(await rig.planEdit({ kubernetes_version: "1.35.2" }), {
        ...POOLS_UPDATED,
        ...configs(NAMES, "update"),
        ...releases,
      });
    });
  });

  test("a zone added first is joined in place, and moves no node, volume or gateway", async () => {
    const plan = await rig.planEdit({ availability_zones: ["eu-west-1a", "eu-west-1b", "eu-west-1c"] });
    const others = Object.entries(realChanges(plan)).filter(
      ([address, action]) => !(action === "create" && address.includes("eu-west-1a")),
    );
    expect(Object.fromEntries(others)).toEqual({
      "aws_lb.nlb": "update",
      "aws_autoscaling_group.pool_a": "update",
      "aws_autoscaling_group.pool_fixed": "update",
    });
    expect(Object.keys(plan.changes).filter((address) => /nat|eip/.test(address))).toEqual([]);
    expect(review(plan).exitCode).toBe(0);
  });

  test("a zone in use cannot be dropped, nor a node moved or given another role", async () => {
    const dropped = await rig.planEdit({ availability_zones: ["eu-west-1c"] });
    expect(dropped.error).toContain("Node cp-01 is in eu-west-1b, which is no longer listed");
    expect(dropped.error).toContain("The single NAT gateway is in eu-west-1b");
    const { error } = await rig.planEdit(
      nodes({ "wn-01": { availability_zone: "eu-west-1c" }, "wn-02": { role: "control-plane" } }),
    );
    expect(error).toContain("Node wn-01 is in eu-west-1b and cannot move to eu-west-1c");
    expect(error).toContain("Node wn-02 is a worker node and cannot become a control-plane node");
  });

  test("one more node is only that node's resources", async () => {
    expectHarmless(await rig.planEdit({ worker_count: 3 }), workerResources("wn-03", "create"));
  });

  test("a pool added, one removed and a fixed one resized are only those pools' resources", async () => {
    const plan = await rig.planEdit({
      worker_pools: { b: POOL, fixed: { ...FIXED_POOL, min_size: 2, max_size: 2 } },
      remove_pools: ["a"],
    });
    expect(realChanges(plan)).toEqual({
      "aws_autoscaling_group.pool_a": "delete",
      "aws_launch_template.pool_a_template": "delete",
      "aws_autoscaling_group.pool_b": "create",
      "aws_launch_template.pool_b_template": "create",
      "aws_autoscaling_group.pool_fixed": "update",
      "helm_release.autoscaler": "update",
    });
    expect(changeOf(plan, "aws_autoscaling_group.pool_fixed").after.desired_capacity).toBe(2);
    expect(review(plan).markdown).toContain("edits-a");
  });

  test.each<[string, object, string]>([
    ["a count lowered to none", { worker_count: 0 }, byName("compute_guard", "wn-01")],
    ["another node than the one named", { worker_count: 0, remove_nodes: ["wn-02"] }, byName("compute_guard", "wn-01")],
    [
      "data volumes set to 0",
      { worker_volume_size: 0, remove_nodes: ["wn-02/data"] },
      byName("ebs_guard", "wn-01/data"),
    ],
  ])("%s fails while protected", async (_, edit, guard) => {
    const { error } = await rig.planEdit(edit);
    expect(error).toContain(`${guard} has lifecycle.prevent_destroy set`);
  });

  test("any node that remove_nodes names can go, and its volume leaves a snapshot", async () => {
    const plan = await rig.planEdit({ ...nodes({ "wn-01": null }), remove_nodes: ["wn-01"] });
    expect(realChanges(plan)).toEqual(workerResources("wn-01", "delete"));
    expect(changeOf(plan, 'aws_ebs_volume.ebs_data["wn-01"]').before.final_snapshot).toBe(true);
    expect(changeOf(plan, configOf("wn-01")).before.on_destroy).toBeNull();
    expect(review(plan)).toEqual({ exitCode: 2, markdown: expect.stringContaining("wn-01") });
  });

  test("a volume alone can go, and its node stops mounting it", async () => {
    const plan = await rig.planEdit({ ...nodes({ "wn-02": { data_volume_size: 0 } }), remove_nodes: ["wn-02/data"] });
    expect(realChanges(plan)).toEqual({
      'aws_ebs_volume.ebs_data["wn-02"]': "delete",
      'aws_volume_attachment.ebs_attachment["wn-02"]': "delete",
      [configOf("wn-02")]: "update",
    });
    expect(
      configDocuments(changeOf(plan, configOf("wn-02")).after.machine_configuration).map(({ kind }) => kind),
    ).not.toContain("UserVolumeConfig");
    expect(review(plan).exitCode).toBe(2);
  });

  test("with protection off the quorum goes only if that is allowed too, and the review calls it an outage", async () => {
    const edit = { control_plane_count: 1, enable_deletion_protection: false };
    expect((await rig.planEdit(edit)).error).toContain("This edit removes a control plane");
    expect(
      (await rig.planEdit({ ...edit, control_plane_count: undefined, ...nodes({ "cp-03": null }) })).error,
    ).toBeUndefined();
    const plan = await rig.planEdit({ ...edit, allow_quorum_loss: true });
    expect(realChanges(plan)).toMatchObject(each(NODE, ["cp-02", "cp-03"], "delete"));
    expect(review(plan)).toEqual({ exitCode: 2, markdown: expect.stringMatching(/outage/i) });
  });

  test("rebuild_nodes lets that node be replaced, and neither its volume nor another node", async () => {
    const replacing = (...addresses: string[]) =>
      rig.planEdit(
        { rebuild_nodes: ["wn-01"] },
        addresses.map((address) => `-replace=${address}`),
      );
    const { 'aws_ebs_volume.ebs_data["wn-01"]': volume, ...rest } = workerResources("wn-01", "replace") as Record<
      string,
      string
    >;
    const plan = await replacing(`${NODE}["wn-01"]`);
    expect([volume, realChanges(plan)]).toEqual(["replace", rest]);
    expect(review(plan).markdown).toContain("wn-01");
    const { error } = await replacing(`${NODE}["wn-02"]`, 'aws_ebs_volume.ebs_data["wn-01"]');
    expect(error).toContain('compute_guard["wn-02"] has lifecycle.prevent_destroy set');
    expect(error).toContain('ebs_guard["wn-01/data"] has lifecycle.prevent_destroy set');
  });

  test("one control plane's instance type is that node alone", async () => {
    const plan = await rig.planEdit(nodes({ "cp-01": { instance_type: "m6i.large" } }));
    expectHarmless(plan, { [`${NODE}["cp-01"]`]: "update" });
    expect(review(plan).markdown).toMatch(/restart/i);
  });

  test("control_plane_instance_type fails, and points to the node's own setting", async () => {
    const { error } = await rig.planEdit({ control_plane_instance_type: "m6i.large" });
    expect(error).toContain("may stop cp-01, cp-02, cp-03, which leaves 0 of 3");
    expect(error).toContain("Set instance_type on one control plane in nodes");
  });

  test("admin ranges are access rules only", async () => {
    const changes = Object.entries(realChanges(await rig.planEdit({ allowed_admin_cidrs: ["198.51.100.0/24"] })));
    expect(
      changes
        .map(
          ([address, action]) =>
            `${action} ${/^aws_vpc_security_group_ingress_rule\..*admin-(\d+)/.exec(address)?.[1]}`,
        )
        .sort(),
    ).toEqual([...Array(3).fill("create 198"), ...Array(3).fill("delete 203")]);
  });

  test.each<[Record<string, unknown>, Record<string, [string, string]>]>([
    [
      {
        cluster_name: "new",
        vpc_cidr: "10.1.0.0/16",
        pod_cidr: "10.200.0.0/16",
        service_cidr: "172.20.0.0/16",
        nlb_internal: true,
        cluster_endpoint_host: "k8s.corp.net",
        cni: "flannel",
      },
      {
        cluster_name: ["edits", "new"],
        vpc_cidr: ["10.0.0.0/16", "10.1.0.0/16"],
        pod_cidr: ["10.244.0.0/16", "10.200.0.0/16"],
        service_cidr: ["10.96.0.0/12", "172.20.0.0/16"],
        nlb_internal: ["false", "true"],
        cluster_endpoint_host: ["unset", "k8s.corp.net"],
        cni: ["cilium", "flannel"],
      },
    ],
    [
      {
        single_nat_gateway: false,
        existing_vpc: {
          vpc_id: "vpc-0000aaaa",
          private_subnet_ids: ["subnet-0000000a", "subnet-0000000b"],
          public_subnet_ids: ["subnet-0000000c", "subnet-0000000d"],
        },
      },
      { existing_vpc: ["unset", "vpc-0000aaaa"] },
    ],
    [{ region: "us-east-2", availability_zones: ["us-east-2a"] }, { region: ["eu-west-1", "us-east-2"] }],
    [{ talos_management: "manual" }, { talos_management: ["terraform", "manual"] }],
    [
      {
        platform: "eks",
        kubernetes_version: "1.34",
        talos_version: undefined,
        worker_count: undefined,
        worker_pools: undefined,
      },
      { platform: ["aws", "eks"] },
    ],
  ])("settings for life fail with their old and new value, even unprotected (%#)", async (edit, pins) => {
    const { error } = await rig.planEdit({ ...edit, enable_deletion_protection: false });
    for (const [name, [was, now]] of Object.entries(pins)) {
      expect(error).toContain(`${name} cannot change on a deployed cluster: it was "${was}" and is now "${now}"`);
    }
  });

  test("EC2 has the last word on types and images", async () => {
    const { error } = await rig.planEdit({
      ...nodes({
        "wn-03": { talos_ami: "ami-0aaaa1111bbbb2222" },
        "wn-04": { talos_ami: OWN_AMI, root_volume_size: 12 },
        "wn-05": { instance_type: "m3.medium" },
      }),
    });
    expect(error).toContain("Node wn-03: t3.xlarge cannot boot an arm64 image");
    expect(error).toContain("Node wn-04: a root volume of 12 GiB cannot hold its image of 20 GiB");
    expect(error).toContain("Node wn-05: m3.medium cannot be EBS-optimised");
    const pools = await rig.planEdit({
      worker_pools: { a: { ...POOL, instance_types: ["c5.large", "c5n.large"] }, fixed: FIXED_POOL },
    });
    expect(pools.error).toContain("Pool a mixes 2 vCPU with 4096 MiB and 2 vCPU with 5376 MiB");
  });
});
