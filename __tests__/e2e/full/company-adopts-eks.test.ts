import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, deployPolicies } from "../rig";
import { deployedWithoutRules, keyOf, lostIn, warningsOf } from "../support/company";
import { getJson } from "../support/karpenter";

describeUpstream("a deployed EKS cluster takes on a company's rules", () => {
  const { rig, audit, adopt } = deployedWithoutRules("company-eks");
  const secretsKey = () => rig().eks.clusters.find("company-eks").encryptionConfig[0].provider.keyArn;

  test("the role cannot plan until the cluster admits it", async () => {
    const assume_role_arn = "arn:aws:iam::111122223333:role/deploy";
    expect((await rig().planEdit({ assume_role_arn })).error).toMatch(/Unauthorized|credentials/);
    await rig().edit({ admin_role_arns: [assume_role_arn] });
    await rig().apply();
  });

  test("only the storage class is replaced, and the plan says that the secrets keep their key", async () => {
    const own = secretsKey();
    await adopt();
    const plan = await rig().plan();
    expect(lostIn(plan)).toEqual(["kubernetes_storage_class_v1.gp3"]);
    expect(warningsOf(plan).join()).toContain("stay encrypted with the key that it was created with");
    await rig().apply(["rig.tfplan"]);
    expect(secretsKey()).toBe(own);
    expect(rig().eks.clusters.find("company-eks").deletionProtection).toBe(true);
    expect((await getJson(rig(), "storageclass", "gp3")).parameters.kmsKeyId).toBe(await keyOf(rig()));
    await checkPlanIsEmpty(rig());
  });

  test("the new file's policy allowed all of that", async () => {
    expect(await audit().denied(await deployPolicies(rig()))).toEqual([]);
  });

  test("a dropped line does not delete the queues, and false does", async () => {
    expect((await rig().planEdit({ enable_event_queues: undefined })).error).toContain("enable_event_queues_is_false");
    const lost = lostIn(await rig().planEdit({ enable_event_queues: false }));
    expect(lost.filter((address) => address.startsWith("aws_"))).toHaveLength(2);
  });

  test("dropping the key keeps the cluster and its own key", async () => {
    const lost = lostIn(await rig().planEdit({ kms_key_arn: undefined }));
    expect(lost.filter((address) => !address.includes("ebs-csi-key"))).toEqual([
      "aws_kms_grant.auto_scaling_grant",
      "kubernetes_storage_class_v1.gp3",
    ]);
  });
});
