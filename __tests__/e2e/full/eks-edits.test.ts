/** EKS under Cluster Autoscaler, and the table in docs/changing-a-cluster.md as plans against it. */
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { describeUpstream } from "../../support/upstream";
import { checkNothingLeft, checkPlanIsEmpty, inventory, must, Rig, type Plan } from "../rig";
import { byName, trippedGuards } from "../support/guards";
import { getJson, hasRealChart } from "../support/karpenter";
import { changeOf, each, realChanges, review } from "../support/plans";

const GENERAL = { instance_types: ["m6i.large"], min_size: 1, max_size: 5 };
const BATCH = {
  instance_types: ["m6i.xlarge", "m5.xlarge"],
  spot: true,
  min_size: 0,
  max_size: 20,
  labels: { workload: "batch" },
  taints: ["batch:NoSchedule"],
};
const VARIABLES = {
  platform: "eks",
  cluster_name: "edits",
  environment: "edits",
  region: "eu-west-1",
  availability_zones: ["eu-west-1c", "eu-west-1b"],
  single_nat_gateway: true,
  kubernetes_version: "1.34",
  allowed_admin_cidrs: ["203.0.113.10/32"],
  autoscaler: "cluster-autoscaler",
  worker_pools: { general: GENERAL, batch: BATCH },
};
const TEMPLATE = "k8s.io/cluster-autoscaler/node-template";
const GROUPS = ["system", "pool_general", "pool_batch"].map((name) => `aws_eks_node_group.${name}`);
const ADDONS = ["vpc-cni", "eks-pod-identity-agent", "kube-proxy", "coredns", "aws-ebs-csi-driver"];

const all = (addresses: string[], action: string) => Object.fromEntries(addresses.map((address) => [address, action]));
const sizeAfter = (plan: Plan, group: string) => changeOf(plan, `aws_eks_node_group.${group}`).after.scaling_config[0];

describeUpstream("editing a deployed EKS cluster", () => {
  let rig: Rig, before: string[];
  beforeAll(async () => {
    rig = await Rig.start({ name: "edits", variables: JSON.stringify(VARIABLES) });
    before = await inventory(rig.aws);
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  test("an empty group tells the autoscaler of its labels and taints", async () => {
    const group = rig.eks.nodeGroups.find("batch");
    expect(group).toMatchObject({
      capacityType: "SPOT",
      scalingConfig: { minSize: 0, desiredSize: 0, maxSize: 20 },
      labels: { workload: "batch", "cdktf-clusters/pool": "batch" },
      taints: [{ key: "batch", effect: "NO_SCHEDULE" }],
    });
    const { AutoScalingGroups } = await new AutoScaling(rig.aws.config).describeAutoScalingGroups({
      AutoScalingGroupNames: [group.resources.autoScalingGroups[0].name],
    });
    expect(Object.fromEntries(AutoScalingGroups![0]!.Tags!.map(({ Key, Value }) => [Key, Value]))).toMatchObject({
      [`${TEMPLATE}/label/workload`]: "batch",
      [`${TEMPLATE}/label/cdktf-clusters/pool`]: "batch",
      [`${TEMPLATE}/taint/batch`]: ":NoSchedule",
    });
    expect([...rig.eks.podIdentities.values()]).toContainEqual(
      expect.objectContaining({ serviceAccount: "cluster-autoscaler" }),
    );
    if (!hasRealChart(rig, "autoscaler")) return;
    expect((await getJson(rig, "deployment", "cluster-autoscaler")).spec.template.spec).toMatchObject({
      serviceAccountName: "cluster-autoscaler",
      nodeSelector: rig.eks.nodeGroups.find("system").labels,
    });
  });

  test("a resized group, new default add-ons, reordered zones and a respelt version change nothing", async () => {
    const AutoScalingGroupName = rig.eks.nodeGroups.find("batch").resources.autoScalingGroups[0].name;
    await new AutoScaling(rig.aws.config).setDesiredCapacity({ AutoScalingGroupName, DesiredCapacity: 7 });
    rig.eks.addonBuild++;
    await rig.edit({ availability_zones: ["eu-west-1b", "eu-west-1c"], kubernetes_version: "v1.34.1" });
    await checkPlanIsEmpty(rig);
  });

  test("a zone added, first in the list, only creates", async () => {
    const plan = await rig.planEdit({ availability_zones: ["eu-west-1a", ...VARIABLES.availability_zones] });
    const changes = Object.entries(realChanges(plan));
    expect(changes).toHaveLength(6);
    expect(changes.filter(([address, action]) => action !== "create" || !address.includes("eu-west-1a"))).toEqual([]);
  });

  test("a pool added and one removed touch their own resources, and new bounds move the size only as far as needed", async () => {
    const plan = await rig.planEdit({
      system_nodes: { min_size: 3 },
      worker_pools: { batch: { ...BATCH, max_size: 9 }, extra: GENERAL },
      remove_pools: ["general"],
    });
    const resources = ["cpu", "memory", "ephemeral-storage"].map((name) => `${TEMPLATE}/resources/${name}`);
    const tags = [`${TEMPLATE}/label/cdktf-clusters/pool`, ...resources];
    const pool = (name: string, action: string) => ({
      ...all([`aws_eks_node_group.pool_${name}`, `aws_launch_template.pool_${name}_template`], action),
      ...each(`aws_autoscaling_group_tag.pool_${name}_autoscaler_tag`, tags, action),
    });
    expect(realChanges(plan)).toEqual({
      ...pool("general", "delete"),
      ...pool("extra", "create"),
      ...all(["aws_eks_node_group.system", "aws_eks_node_group.pool_batch", "helm_release.autoscaler"], "update"),
    });
    expect(sizeAfter(plan, "system")).toEqual({ min_size: 3, desired_size: 3, max_size: 3 });
    expect(sizeAfter(plan, "pool_batch")).toEqual({ min_size: 0, desired_size: 7, max_size: 9 });
  });

  test("admin ranges and roles change access only", async () => {
    const role = "arn:aws:iam::123456789012:role/oncall";
    const plan = await rig.planEdit({
      allowed_admin_cidrs: ["198.51.100.0/24", "10.8.0.0/16"],
      admin_role_arns: [role],
    });
    expect(realChanges(plan)).toEqual({
      "aws_eks_cluster.cluster": "update",
      "aws_vpc_security_group_ingress_rule.cluster_admin-10-8-0-0-16": "create",
      ...each("aws_eks_access_entry.cluster_admin", [role], "create"),
      ...each("aws_eks_access_policy_association.cluster_admin_rights", [role], "create"),
    });
    const { before: was, after } = changeOf(plan, "aws_eks_cluster.cluster");
    expect(after).toEqual({ ...was, vpc_config: [{ ...was.vpc_config[0], public_access_cidrs: ["198.51.100.0/24"] }] });
    expect(review(plan).exitCode).toBe(0);
  });

  test("pinned settings fail with both values", async () => {
    const { error } = await rig.planEdit({
      cluster_name: "other",
      vpc_cidr: "10.9.0.0/16",
      service_cidr: "172.21.0.0/16",
    });
    for (const [name, was, now] of [
      ["cluster_name", "edits", "other"],
      ["vpc_cidr", "10.0.0.0/16", "10.9.0.0/16"],
      ["service_cidr", "172.20.0.0/16", "172.21.0.0/16"],
    ]) {
      expect(error).toContain(`${name} cannot change on a deployed cluster: it was "${was}" and is now "${now}"`);
    }
  });

  test("dropping a zone of the control plane fails", async () => {
    const { error } = await rig.planEdit({ availability_zones: ["eu-west-1a", "eu-west-1b"] });
    expect(error).toContain("The EKS control plane is in eu-west-1c, which is no longer listed");
  });

  test("the cluster cannot be replaced, nor the system nodes unless rebuild_nodes names them", async () => {
    expect((await rig.plan(["-replace=aws_eks_cluster.cluster"])).error).toMatch(
      /cluster_guard\["cluster"\] has lifecycle.prevent_destroy/,
    );
    const larger = { system_nodes: { instance_types: ["m6i.xlarge"] } };
    expect((await rig.planEdit(larger)).error).toMatch(/system_guard\["system"\] has lifecycle.prevent_destroy/);
    const changes = realChanges(await rig.planEdit({ ...larger, rebuild_nodes: ["system"] }));
    expect(changes["aws_eks_node_group.system"]).toBe("replace");
    expect(Object.keys(changes).filter((address) => !address.includes(".system"))).toEqual([]);
  });

  test("a pool's group is replaced only if remove_pools names it", async () => {
    const edit = { worker_pools: { general: { ...GENERAL, spot: true }, batch: BATCH } };
    expect(trippedGuards((await rig.planEdit(edit)).error)).toEqual([
      byName("groups_replacement_guard", "general", "remove_pools"),
    ]);
    const changes = realChanges(await rig.planEdit({ ...edit, remove_pools: ["general"] }));
    expect(changes["aws_eks_node_group.pool_general"]).toBe("replace");
  });

  test("skipping a minor version fails the plan", async () => {
    expect((await rig.planEdit({ kubernetes_version: "1.36" })).error).toContain(
      "runs Kubernetes 1.34 and cannot go to 1.36",
    );
  });

  test("raising the version is the upgrade: the control plane, the nodes and the add-ons, in place", async () => {
    await rig.edit({ kubernetes_version: "1.35" });
    const addons = ADDONS.map((name) => `aws_eks_addon.${name}`);
    expect(realChanges(await rig.plan())).toEqual(
      all(["aws_eks_cluster.cluster", ...GROUPS, ...addons, "helm_release.autoscaler"], "update"),
    );
    await must(rig.terraform(["apply", "rig.tfplan"]));
    const { clusters, nodeGroups } = rig.eks;
    expect([...clusters.values(), ...nodeGroups.values()].map(({ version }) => version)).toEqual(Array(4).fill("1.35"));
    expect(rig.eks.addons.find("kube-proxy").addonVersion).toBe("v1.35.0-eksbuild.2");
    expect(nodeGroups.find("batch").scalingConfig.desiredSize).toBe(7);
  });

  test("destroy leaves nothing, whatever version the file names", async () => {
    await rig.edit({ enable_deletion_protection: false, kubernetes_version: "1.33" });
    await rig.apply(["-destroy"]);
    expect(await checkNothingLeft(rig, before)).toEqual([]);
  });
});
