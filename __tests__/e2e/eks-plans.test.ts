import { Rig, shippedVariables, type Plan } from "./rig";
import { setDefaultsVersion } from "./support/older-cluster";

const EBS_POLICY = "aws_iam_role_policy_attachment.ebs_csi_role_service-role-AmazonEBSCSIDriverPolicy";

const text = (plan: Plan) => plan.output.replace(/\s+/g, " ");
const policyOf = ({ json }: Plan) =>
  json.resource_changes.find(({ address }: any) => address === EBS_POLICY).change.after.policy_arn;
/** What the pool's requirements rule out, by the label's last word. */
const excluded = ({ json }: Plan) =>
  Object.fromEntries(
    json.planned_values.outputs.requirements.value
      .filter(({ operator }: any) => operator === "NotIn")
      .map(({ key, values }: any) => [key.split("-").at(-1), values]),
  );

describe("plans for EKS", () => {
  let rig: Rig;

  beforeAll(async () => {
    rig = await Rig.start({ name: "eks", variables: shippedVariables("eks") });
    await rig.edit({ worker_pools: { p: { instance_categories: ["c", "m", "g", "inf"], limits: { cpu: 10 } } } });
    const value = "${local.node_pool_p_objects.pool.spec.template.spec.requirements}";
    rig.project.writeStackFile("test.tf.json", { output: { requirements: { value } } });
  });
  afterAll(() => rig?.stop());

  test("a new cluster on the shipped version gets no warning, the scoped EBS policy, and no stray accelerator", async () => {
    const plan = await rig.plan();
    expect(plan.error).toBeUndefined();
    expect(plan.output).not.toContain("Check block assertion failed");
    expect(policyOf(plan)).toBe("arn:aws:iam::aws:policy/AmazonEBSCSIDriverPolicyV2");
    expect(excluded(plan)).toMatchObject({ category: ["g", "inf"], family: ["g4ad"] });
  });

  test("extended support and an endpoint that nothing can reach yet are warnings", async () => {
    const plan = await rig.planEdit({ kubernetes_version: "1.34", allowed_admin_cidrs: ["10.9.0.0/16"] });
    expect(plan.error).toBeUndefined();
    expect(text(plan)).toMatch(/1\.34 is in EKS's extended support.*\$0\.60 an hour.*standard support: 1\.35, 1\.36\./);
    expect(Object.keys(plan.changes)).toContain(/-target=([\w.]+),/.exec(text(plan))?.[1]);
  });

  test("a new cluster on a version that has left support fails the plan", async () => {
    expect((await rig.planEdit({ kubernetes_version: "1.31" })).error).toContain(
      "EKS creates no cluster with Kubernetes 1.31 in this region. Change kubernetes_version. Versions in standard support: 1.35, 1.36.",
    );
  });

  test("an older cluster on that version still plans, and keeps its EBS policy and every node", async () => {
    await setDefaultsVersion(rig, null);
    rig.eks.clusters.add("demo-eks", { name: "demo-eks", version: "1.31" });
    const plan = await rig.planEdit({ kubernetes_version: "1.31" });
    expect(plan.error).toBeUndefined();
    expect(text(plan)).toContain("EKS does not offer Kubernetes 1.31");
    expect(policyOf(plan)).toBe("arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy");
    expect(excluded(plan)).toMatchObject({ category: [], family: [] });
  });

  test("the scoped policy attaches and reads back", async () => {
    await rig.edit({ kubernetes_version: "1.32", ebs_csi_volumes: "tagged" });
    await rig.apply([`-target=${EBS_POLICY}`]);
    const { error, changes } = await rig.plan([`-target=${EBS_POLICY}`]);
    expect([error, changes]).toEqual([undefined, {}]);
    expect(rig.aws.requests.filter(({ action }) => action === "AttachRolePolicy")).toMatchObject([
      { params: { PolicyArn: "arn:aws:iam::aws:policy/AmazonEBSCSIDriverPolicyV2" } },
    ]);
  });
});
