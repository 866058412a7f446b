import { EKS } from "@aws-sdk/client-eks";
import { KMS } from "@aws-sdk/client-kms";
import { describeUpstream } from "../../support/upstream";
import { deploysInCompanyAccount, keyOf, namedRules } from "../support/company";
import { getJson } from "../support/karpenter";
import { followManual, typeCommands } from "../support/operations";
import { clients } from "../support/talos-aws";

describeUpstream("EKS in a company's account", () => {
  deploysInCompanyAccount("company-eks", (rig) => {
    const cluster = () => rig().eks.clusters.find("company-eks");

    test("the secrets, the groups' volumes and the storage class have the key, and no other key is made", async () => {
      const [key, kms] = [await keyOf(rig()), new KMS(rig().aws.config)];
      expect(cluster().encryptionConfig).toMatchObject([{ provider: { keyArn: key } }]);
      expect((await kms.listKeys({})).Keys).toHaveLength(1);
      for (const { launchTemplate } of rig().eks.nodeGroups.values()) {
        const found = await clients(rig()).ec2.describeLaunchTemplateVersions({ LaunchTemplateId: launchTemplate.id });
        expect(found.LaunchTemplateVersions![0]!.LaunchTemplateData!.BlockDeviceMappings).toMatchObject([
          { Ebs: { Encrypted: true, KmsKeyId: key } },
        ]);
      }
      expect((await getJson(rig(), "storageclass", "gp3")).parameters.kmsKeyId).toBe(key);
    });

    test("Auto Scaling had its grant before any group was made", async () => {
      const { Grants } = await new KMS(rig().aws.config).listGrants({ KeyId: await keyOf(rig()) });
      expect(Grants).toMatchObject([{ GranteePrincipal: expect.stringMatching(/\/AWSServiceRoleForAutoScaling$/) }]);
      const order = rig().aws.requests.map(({ action, method, path }) => action || `${method} ${path}`);
      expect(order.indexOf("CreateGrant")).toBeLessThan(order.indexOf("POST /clusters/company-eks/node-groups"));
    });

    test("the endpoint's group and the nodes' have their rules", async () => {
      const { securityGroupIds, clusterSecurityGroupId } = cluster().resourcesVpcConfig;
      expect(await namedRules(rig(), securityGroupIds[0])).toEqual(["vpn tcp 443-443 192.168.8.0/24"]);
      expect(await namedRules(rig(), clusterSecurityGroupId)).toEqual(["ping icmp -1--1 10.20.0.0/16"]);
    });

    test("the role is the only administrator, and clusters credentials signs in as it", async () => {
      expect([...rig().eks.accessEntries.keys()]).toEqual(["arn:aws:iam::111122223333:role/deploy"]);
      const { stdout } = await typeCommands(rig(), `${followManual("Fetch the credentials")[0]}kubectl get nodes`);
      expect(stdout).toContain(" Ready ");
    });

    test("EKS refuses to delete the cluster", async () => {
      await expect(new EKS(rig().aws.config).deleteCluster({ name: "company-eks" })).rejects.toThrow("protection");
    });
  });
});
