import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, deployPolicies } from "../rig";
import { createKey } from "../rig/aws/account";
import { deployedWithoutRules, keyOf, lostIn, warningsOf } from "../support/company";
import { getJson } from "../support/karpenter";
import { clients, fixedNodes } from "../support/talos-aws";

describeUpstream("a deployed Talos cluster takes on a company's rules", () => {
  const { rig, audit, adopt } = deployedWithoutRules("company-talos", {
    autoscaler: "cluster-autoscaler",
    worker_pools: { general: { instance_types: ["m6i.large"], min_size: 1, max_size: 4 } },
  });
  const idsOfNodes = async () => Object.values(await fixedNodes(rig())).map(({ InstanceId }) => InstanceId);

  test("nothing is lost or restarted, and the plan names what keeps its old key", async () => {
    const [before, start] = [await idsOfNodes(), rig().aws.requests.length];
    await adopt();
    const plan = await rig().plan();
    expect(lostIn(plan)).toEqual([]);
    const warnings = warningsOf(plan).join();
    expect(warnings).toContain("The nodes of pool general have another key than kms_key_arn");
    expect(warnings).toContain("only when they are rebuilt, and keep their key until then: cp-01, db-01.");
    expect(warnings).toContain("only when they are rebuilt, which empties them: db-01/data.");
    await rig().apply(["rig.tfplan"]);
    expect(await idsOfNodes()).toEqual(before);
    expect(
      rig()
        .aws.requests.slice(start)
        .map(({ action }) => action),
    ).not.toContain("StopInstances");
    expect((await getJson(rig(), "storageclass", "gp3")).parameters.kmsKeyId).toBe(await keyOf(rig()));
    await checkPlanIsEmpty(rig());
  });

  test("a rebuilt node has the key, and leaves the warning", async () => {
    await rig().edit({ rebuild_nodes: ["db-01"] });
    await rig().apply(['-replace=aws_instance.compute_node["db-01"]']);
    await rig().edit({ rebuild_nodes: [] });
    expect(warningsOf(await rig().plan()).join()).toContain("keep their key until then: cp-01.");
  });

  test("the new file's policy allowed all of that", async () => {
    expect(await audit().denied(await deployPolicies(rig()))).toEqual([]);
    expect(audit().actions).toContain("iam:PutRolePermissionsBoundary");
  });

  test("another key replaces the storage class and the grant, and no machine", async () => {
    const key = await createKey(rig().aws);
    await rig().edit({ kms_key_arn: key });
    expect(lostIn(await rig().plan()).filter((address) => !address.startsWith("terraform_data."))).toEqual([
      "aws_kms_grant.auto_scaling_grant",
      "helm_release.ebs_csi_driver_class",
    ]);
    await rig().apply(["rig.tfplan"]);
    expect((await getJson(rig(), "storageclass", "gp3")).parameters.kmsKeyId).toBe(key);
  });

  test("false lifts the flags, and without a key the storage class is as it was", async () => {
    await rig().edit({ enable_termination_protection: false, kms_key_arn: undefined });
    expect(lostIn(await rig().plan()).filter((address) => /^aws_(instance|ebs|sqs)/.test(address))).toEqual([]);
    await rig().apply(["rig.tfplan"]);
    for (const InstanceId of await idsOfNodes()) {
      const flag = await clients(rig()).ec2.describeInstanceAttribute({
        InstanceId,
        Attribute: "disableApiTermination",
      });
      expect(flag.DisableApiTermination!.Value).toBe(false);
    }
    expect((await getJson(rig(), "storageclass", "gp3")).parameters).toEqual({ type: "gp3", encrypted: "true" });
    await checkPlanIsEmpty(rig());
  });

  test("enable_event_queues = false deletes the queues and nothing else", async () => {
    const plan = await rig().planEdit({ enable_event_queues: false, event_queue_name: undefined });
    expect(lostIn(plan)).toEqual(["aws_sqs_queue.sqs_events", "aws_sqs_queue.sqs_events_dlq"]);
  });
});
