import { S3 } from "@aws-sdk/client-s3";
import { describeUpstream } from "../../support/upstream";
import { until } from "../rig";
import { describeWith, findProgram } from "../rig/programs";
import { deploysInCompanyAccount, keyOf, namedRules } from "../support/company";
import { getJson } from "../support/karpenter";
import { inPool, Pool, quickAutoscalers, Workload } from "../support/scaling";
import { clients, fixedNodes } from "../support/talos-aws";
import { claimVolume, dropClaim, NEEDS_EBS_CONTROLLER, volumesOfDriver } from "../support/volumes";

describeUpstream("Talos in a company's account", () => {
  deploysInCompanyAccount(
    "company-talos",
    (rig) => {
      const aws = () => clients(rig());

      test("the nodes' volumes, the buckets, the pool and the storage class have the key", async () => {
        const key = await keyOf(rig());
        const { Volumes } = await aws().ec2.describeVolumes({});
        expect(Volumes!.map(({ KmsKeyId }) => KmsKeyId)).toEqual([key, key, key]);
        const s3 = new S3(rig().aws.config);
        const buckets = (await s3.listBuckets({})).Buckets!.filter(({ Name }) => Name !== "state");
        expect(buckets).toHaveLength(2);
        for (const { Name: Bucket } of buckets) {
          expect((await s3.getBucketEncryption({ Bucket })).ServerSideEncryptionConfiguration!.Rules).toMatchObject([
            { ApplyServerSideEncryptionByDefault: { SSEAlgorithm: "aws:kms", KMSMasterKeyID: key } },
          ]);
        }
        expect((await getJson(rig(), "ec2nodeclass", "general")).spec.blockDeviceMappings[0].ebs.kmsKeyID).toBe(key);
        expect((await getJson(rig(), "storageclass", "gp3")).parameters.kmsKeyId).toBe(key);
      });

      test("each group has its rules, the queues their name, and the database its schedule", async () => {
        const { SecurityGroups } = await aws().ec2.describeSecurityGroups({});
        const rulesOf = (group: string) =>
          namedRules(rig(), SecurityGroups!.find(({ GroupName }) => GroupName === `company-talos-${group}`)!.GroupId!);
        expect(await Promise.all(["load-balancer", "control-plane", "worker"].map(rulesOf))).toEqual([
          ["vpn tcp 6443-6443 192.168.8.0/24"],
          ["metrics tcp 9100-9101 10.20.0.0/16"],
          ["ping icmp -1--1 10.20.0.0/16", "ping icmp -1--1 10.21.0.0/16"],
        ]);
        const { QueueUrls } = await aws().sqs.listQueues({ QueueNamePrefix: "company-talos-events" });
        expect(QueueUrls).toHaveLength(2);
        expect((await fixedNodes(rig()))["db-01"]!.tags.Schedule).toBe("always-on");
      });

      test("AWS refuses to terminate a node or delete the load balancer", async () => {
        for (const { InstanceId } of Object.values(await fixedNodes(rig())))
          await expect(aws().ec2.terminateInstances({ InstanceIds: [InstanceId!] })).rejects.toThrow("disableApiTerm");
        const [{ LoadBalancerArn }] = (await aws().elb.describeLoadBalancers({})).LoadBalancers as any;
        await expect(aws().elb.deleteLoadBalancer({ LoadBalancerArn })).rejects.toThrow("deletion protection");
      });

      describeWith(NEEDS_EBS_CONTROLLER, "with the real EBS controller", () => {
        test("a claim gets a volume with the key, which the driver's role may use", async () => {
          await claimVolume(rig());
          expect(await volumesOfDriver(rig())).toMatchObject([{ KmsKeyId: await keyOf(rig()) }]);
          expect(rig().aws.iam.allowed).toContain("company-talos-kube-system.aws-ebs-csi-driver kms:CreateGrant");
          await dropClaim(rig());
        });
      });

      describeWith({ programs: ["karpenter"], charts: true }, "with the real Karpenter", () => {
        test("a pod gets a node with the key, which Karpenter's role may use", async () => {
          const [pool, web] = [new Pool(rig(), "general"), await Workload.create(rig(), "web", 500, inPool("general"))];
          await web.run(1);
          const templates = rig().aws.requests.filter(({ action }) => action === "CreateLaunchTemplate");
          expect(templates.at(-1)!.params["LaunchTemplateData.BlockDeviceMapping.1.Ebs.KmsKeyId"]).toBe(
            await keyOf(rig()),
          );
          const allowed = () => [...rig().aws.iam.allowed].map((entry) => entry.split(" ")[1]);
          await until("Karpenter's poll", () => allowed().includes("sqs:ReceiveMessage"));
          expect(allowed()).toEqual(expect.arrayContaining(["ec2:CreateFleet", "kms:CreateGrant", "kms:Decrypt"]));
          expect([pool.instances.length, [...rig().aws.iam.denied]]).toEqual([1, []]);
        });
      });

      test("a protected node is rebuilt and then removed, as the manual says", async () => {
        const before = (await fixedNodes(rig()))["db-01"]!.InstanceId;
        await rig().edit({ rebuild_nodes: ["db-01"] });
        await rig().apply(['-replace=aws_instance.compute_node["db-01"]']);
        const { InstanceId } = (await fixedNodes(rig()))["db-01"]!;
        expect(InstanceId).not.toBe(before);
        await expect(aws().ec2.terminateInstances({ InstanceIds: [InstanceId!] })).rejects.toThrow("disableApiTerm");

        const nodes = { "cp-01": { role: "control-plane" } };
        await rig().edit({ rebuild_nodes: [], nodes, remove_nodes: ["db-01", "db-01/data"] });
        await rig().apply();
        expect(Object.keys(await fixedNodes(rig()))).toEqual(["cp-01"]);
      });
    },
    findProgram("karpenter") && quickAutoscalers(),
  );
});
