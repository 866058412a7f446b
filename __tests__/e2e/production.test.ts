import { IAM } from "@aws-sdk/client-iam";
import { S3 } from "@aws-sdk/client-s3";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeUpstream } from "../support/upstream";
import { checkNothingLeft, checkPlanIsEmpty, checkUserData, inventory, must, Rig, run, shippedVariables } from "./rig";
import { mayAssume, published, verifiedClaims } from "./rig/aws/iam/web-identity";
import { containerOf, tokenOf } from "./rig/controllers/container";
import { describeWith } from "./rig/programs";
import type { Values } from "./rig/stand-in/values";
import { CHECKOUT } from "./rig/tools";
import { tagsOf } from "./support/talos-aws";
import { claimVolume, dropClaim, NEEDS_EBS_CONTROLLER, volumesOfDriver } from "./support/volumes";
import {
  approves,
  download,
  objectsAt,
  PAUSE,
  readyPodsIn,
  restoredKeys,
  runBackup,
  unhealthyWorkloads,
} from "./support/workloads";

const STS = "sts.amazonaws.com";

describeUpstream("envs/production.tfvars", () => {
  let rig: Rig, before: string[], outputs: Values, s3: S3;
  beforeAll(async () => {
    rig = await Rig.start({ name: "production", variables: shippedVariables("production") });
    s3 = new S3(rig.aws.config);
    before = await inventory(rig.aws);
    await rig.deploy();
    outputs = await rig.outputs();
  });
  afterAll(() => rig?.stop());

  const call = (method: string, path: string, body?: object) => rig.kubelets.api.call(method, path, body);
  const token = (account: string, audience?: string) =>
    tokenOf(rig.kubelets.api, ...(account.split("/") as [string, string]), audience);
  const backupBucket = () => new URL(outputs.etcd_backup_url).hostname;

  /** Reads or writes S3 as a program with this container's environment and files would. */
  async function s3As({ env, files }: Values) {
    const body = new URLSearchParams({
      Action: "AssumeRoleWithWebIdentity",
      RoleArn: env.AWS_ROLE_ARN,
      WebIdentityToken: files[env.AWS_WEB_IDENTITY_TOKEN_FILE],
    });
    const answer = await (await fetch(rig.aws.config.endpoint, { method: "POST", body })).text();
    const [, accessKeyId] = /<AccessKeyId>(\w+)/.exec(answer) ?? [answer];
    expect([answer, accessKeyId]).toEqual([answer, expect.any(String)]);
    return new S3({ ...rig.aws.config, credentials: { accessKeyId: accessKeyId!, secretAccessKey: "rig" } });
  }

  test("every config is valid, and no node rebooted", async () => {
    await checkUserData(rig);
    expect(rig.talos.calls.filter(({ call, rebooted }) => rebooted || call === "reboot")).toEqual([]);
    expect(rig.talos.calls.filter(({ call }) => call === "apply")).toHaveLength(4);
  });

  test("a token verifies against the published documents, and opens only its own account's role", async () => {
    const role = outputs.service_account_role_arns["shop/api"];
    const own = await token("shop/api", STS);
    expect(await verifiedClaims(rig.aws, own)).toMatchObject({
      iss: outputs.issuer_url,
      sub: "system:serviceaccount:shop:api",
    });
    expect(await mayAssume(rig.aws, own, role)).toBe(true);
    for (const other of ["shop/default", "etcd-backup/etcd-backup"]) {
      expect(await mayAssume(rig.aws, await token(other, STS), role)).toBe(false);
    }
    expect(await mayAssume(rig.aws, own, role.replace("shop.api", "etcd-backup.etcd-backup"))).toBe(false);
    await expect(mayAssume(rig.aws, await token("shop/api"), role)).rejects.toThrow("audience");
    const forged = own.replace(/\.[^.]+\./, `.${(await token("shop/default", STS)).split(".")[1]}.`);
    await expect(verifiedClaims(rig.aws, forged)).rejects.toThrow("does not verify");
  });

  test("both buckets are private and versioned, and CloudFront reads only the two documents", async () => {
    const buckets = (await s3.listBuckets({})).Buckets!.map(({ Name }) => Name!);
    expect(buckets).toHaveLength(2);
    for (const Bucket of buckets) {
      expect(Object.values((await s3.getPublicAccessBlock({ Bucket })).PublicAccessBlockConfiguration!)).toEqual(
        Array(4).fill(true),
      );
      expect((await s3.getBucketVersioning({ Bucket })).Status).toBe("Enabled");
    }
    await expect(published(rig.aws, `${outputs.issuer_url}/other`)).rejects.toThrow("403");
    const Bucket = backupBucket();
    expect((await s3.getBucketEncryption({ Bucket })).ServerSideEncryptionConfiguration!.Rules).toHaveLength(1);
    expect((await s3.getBucketLifecycleConfiguration({ Bucket })).Rules).toMatchObject([{ Expiration: { Days: 30 } }]);
  });

  test("the nodes' roles may pull from ECR, and have neither the driver's nor the job's permissions", async () => {
    for (const role of ["control-plane", "node"]) {
      const { AttachedPolicies } = await new IAM(rig.aws.config).listAttachedRolePolicies({
        RoleName: `demo-production-talos-${role}-role`,
      });
      const names = AttachedPolicies!.map(({ PolicyName }) => PolicyName);
      expect(names).toContain("AmazonEC2ContainerRegistryPullOnly");
      expect(names.join()).not.toMatch(/ebs|backup|shop/);
    }
  });

  describeWith({ charts: true }, "with the real charts", () => {
    test("every workload runs, within its namespace's Pod Security level", async () => {
      expect(await unhealthyWorkloads(rig)).toEqual([]);
      expect(readyPodsIn(rig, "cert-manager")).toHaveLength(3);
    });
  });

  describeWith({ goPrograms: ["amazon-eks-pod-identity-webhook"] }, "with the real webhook", () => {
    const pod = (name: string, serviceAccountName?: string) =>
      call("POST", "/api/v1/namespaces/shop/pods", {
        metadata: { name },
        spec: { serviceAccountName, containers: [PAUSE] },
      });

    test("a pod with only serviceAccountName may do what its statements say, and no more", async () => {
      await s3.createBucket({ Bucket: "example-documents" });
      await s3.putObject({ Bucket: "example-documents", Key: "a", Body: "text" });
      const container = await containerOf(rig.kubelets.api, await pod("api", "api"));
      expect(container.env).toMatchObject({ AWS_REGION: "eu-west-1", AWS_STS_REGIONAL_ENDPOINTS: "regional" });
      const own = await s3As(container);
      expect(await (await own.getObject({ Bucket: "example-documents", Key: "a" })).Body!.transformToString()).toBe(
        "text",
      );
      await expect(own.deleteObject({ Bucket: "example-documents", Key: "a" })).rejects.toMatchObject({
        $metadata: { httpStatusCode: 403 },
      });
      rig.aws.iam.denied.clear();
      await s3.deleteObject({ Bucket: "example-documents", Key: "a" });
      await s3.deleteBucket({ Bucket: "example-documents" });
      expect((await pod("other")).spec.containers[0].env).toBeUndefined();
    });
  });

  describeWith({ programs: ["kubelet-csr-approver"], charts: true }, "with the real approver", () => {
    test("a node gets a certificate for its own name and address, and for nothing of the API server's", async () => {
      const { metadata, status } = rig.kubelets.nodes[0]!;
      const address = status.addresses.find(({ type }: Values) => type === "InternalIP").address;
      expect(await approves(rig, metadata.name, [`DNS:${metadata.name}`, `IP:${address}`])).toBe(true);
      for (const stolen of ["DNS:kubernetes.default.svc", `DNS:${outputs.nlb_dns_name}`, "IP:10.96.0.1"]) {
        expect([stolen, await approves(rig, metadata.name, [`DNS:${metadata.name}`, stolen])]).toEqual([stolen, false]);
      }
    });
  });

  describeWith({ programs: ["talos-backup"] }, "with the real talos-backup", () => {
    let container: Values;

    test("a snapshot reaches the bucket, and etcd restores from it", async () => {
      await must(rig.kubectl(["create", "configmap", "before-the-backup"]));
      ({ container } = await runBackup(rig));
      const keys = await objectsAt(rig, outputs.etcd_backup_url);
      expect(keys).toEqual([expect.stringMatching(/^demo-production\/demo-production-.*\.snap$/)]);
      const file = await download(rig, outputs.etcd_backup_url, keys[0]!);
      expect(await restoredKeys(file, "/registry/configmaps/default/")).toContain(
        "/registry/configmaps/default/before-the-backup",
      );
      expect(rig.controllers.refusals).toEqual([]);
    });

    test("the job can do nothing else in S3 or in Talos", async () => {
      const [own, Bucket, [Key]] = [
        await s3As(container),
        backupBucket(),
        await objectsAt(rig, outputs.etcd_backup_url),
      ];
      const attempts = [
        () => own.getObject({ Bucket, Key }),
        () => own.deleteObject({ Bucket, Key }),
        () => own.listObjectsV2({ Bucket }),
        () => own.putObject({ Bucket, Key: "elsewhere/a", Body: "" }),
      ];
      for (const attempt of attempts)
        await expect(attempt()).rejects.toMatchObject({ $metadata: { httpStatusCode: 403 } });
      rig.aws.iam.denied.clear();
      const file = join(rig.project.dir, "job-talosconfig");
      writeFileSync(file, container.files["/var/run/secrets/talos.dev/config"]);
      const node = Object.values<string>(outputs.control_plane_private_ips)[0]!;
      const { output } = await run("talosctl", ["--talosconfig", file, "--nodes", node, "kubeconfig", "-"]);
      expect(output).toContain("not authorized");
      expect(Object.keys(container.files).join()).not.toContain("kubernetes.io/serviceaccount");
    });
  });

  describeWith(NEEDS_EBS_CONTROLLER, "with the real EBS controller", () => {
    test("a claim waits for its pod, then gets an encrypted gp3 volume in that zone, which goes with it", async () => {
      const pod = await claimVolume(rig);
      const zone = rig.kubelets.nodes.find(({ metadata }) => metadata.name === pod.spec.nodeName)!.metadata.labels[
        "topology.kubernetes.io/zone"
      ];
      expect(await volumesOfDriver(rig)).toMatchObject([
        { Size: 7, VolumeType: "gp3", Encrypted: true, AvailabilityZone: zone },
      ]);
      expect(tagsOf((await volumesOfDriver(rig))[0]!.Tags)).toMatchObject({
        "kubernetes.io/cluster/demo-production": "owned",
      });
      expect(await call("GET", "/apis/storage.k8s.io/v1/storageclasses/gp3")).toMatchObject({
        allowVolumeExpansion: true,
        volumeBindingMode: "WaitForFirstConsumer",
      });
      expect(rig.aws.iam.allowed).toContain("demo-production-kube-system.aws-ebs-csi-driver ec2:CreateVolume");

      await dropClaim(rig);
      expect(rig.controllers.refusals).toEqual([]);
    });
  });

  test("a second plan is empty", () => checkPlanIsEmpty(rig));

  test("the bucket and its backups outlive the cluster, until a sweep names the bucket", async () => {
    const Bucket = backupBucket();
    await s3.putObject({ Bucket, Key: "demo-production/last.snap", Body: "snapshot" });
    const stored = await objectsAt(rig, outputs.etcd_backup_url);
    await rig.edit({ enable_deletion_protection: false });
    await rig.destroy();
    expect(await checkNothingLeft(rig, before)).toEqual([expect.stringMatching(/^snap-/), Bucket]);
    expect(await objectsAt(rig, outputs.etcd_backup_url)).toEqual(stored);
    await expect(s3.getBucketLifecycleConfiguration({ Bucket })).rejects.toThrow(/does not exist/);
    expect((await s3.getPublicAccessBlock({ Bucket })).PublicAccessBlockConfiguration!.BlockPublicPolicy).toBe(true);

    const sweep = (...args: string[]) =>
      run(process.execPath, ["loader/clusters.js", "sweep", "production", ...args], {
        cwd: CHECKOUT,
        env: rig.aws.env,
      });
    expect((await must(sweep("--delete"))).output).toContain(
      `Keeping backup bucket ${Bucket}: to delete it and its backups, add --bucket ${Bucket}`,
    );
    expect(await sweep("--delete", "--bucket", "someone-elses")).toMatchObject({
      code: 1,
      output: expect.stringContaining(`name ${Bucket}`),
    });
    await must(sweep("--bucket", Bucket));
    expect(await objectsAt(rig, outputs.etcd_backup_url)).toEqual(stored);
    await must(sweep("--delete", "--bucket", Bucket));
    expect((await s3.listBuckets({})).Buckets ?? []).toEqual([]);
  });
});
