import { EC2 } from "@aws-sdk/client-ec2";
import { IAM } from "@aws-sdk/client-iam";
import { setTimeout as sleep } from "node:timers/promises";
import { describeUpstream } from "../support/upstream";
import {
  checkNothingLeft,
  checkPlanIsEmpty,
  checkRequestsAreAllowed,
  DeployAudit,
  deployPolicies,
  inventory,
  must,
  Rig,
  shippedVariables,
} from "./rig";
import { byName, trippedGuards } from "./support/guards";
import {
  destroyedTooEarly,
  getJson,
  hasRealChart,
  KARPENTER_NEEDS,
  manifestOf,
  validateStrictly,
} from "./support/karpenter";
import { followManual, typeCommands, untilStatus } from "./support/operations";
import { realChanges } from "./support/plans";

describeUpstream("envs/eks.tfvars", () => {
  let rig: Rig, before: string[], outputs: any, audit: DeployAudit;
  beforeAll(async () => {
    rig = await Rig.start({ name: "eks", variables: shippedVariables("eks") });
    before = await inventory(rig.aws);
    audit = new DeployAudit(rig.aws);
    await rig.deploy();
    outputs = await rig.outputs();
  });
  afterAll(() => rig?.stop());

  const privateSubnets = async () => {
    const Filters = [{ Name: "tag:kubernetes.io/role/internal-elb", Values: ["1"] }];
    return (await new EC2(rig.aws.config).describeSubnets({ Filters })).Subnets!.map(({ SubnetId }) => SubnetId).sort();
  };

  test("the control plane is private but for the admin range, logs everything and encrypts secrets", async () => {
    const cluster = rig.eks.clusters.find("demo-eks");
    expect(cluster).toMatchObject({
      version: "1.36",
      accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: false },
      resourcesVpcConfig: { endpointPrivateAccess: true, publicAccessCidrs: ["203.0.113.10/32"] },
      encryptionConfig: [{ resources: ["secrets"], provider: { keyArn: expect.stringContaining(":key/") } }],
    });
    expect(cluster.logging.clusterLogging.find(({ enabled }: any) => enabled).types).toHaveLength(5);
    expect([...cluster.resourcesVpcConfig.subnetIds].sort()).toEqual(await privateSubnets());
  });

  test("clusters credentials gives a kubeconfig that works, and clusters status reads the cluster", async () => {
    const { stdout } = await typeCommands(rig, `${followManual("Fetch the credentials")[0]}kubectl get nodes\nenv`);
    expect([stdout.match(/ Ready /g)?.length, /^TALOSCONFIG/m.test(stdout)]).toEqual([2, false]);
    const { pools, nodes, etcd } = await untilStatus(rig);
    expect([nodes, etcd]).toEqual([[], undefined]);
    expect(pools).toContainEqual(expect.objectContaining({ name: "general", replacedBy: "Karpenter" }));
    expect(pools.at(-1)).toMatchObject({ name: "system", nodes: Array(2).fill({ ready: true, outdated: false }) });
  });

  test("the system nodes are the only managed group, and each controller has a role of its own", async () => {
    expect([...rig.eks.nodeGroups.values()]).toMatchObject([
      {
        nodegroupName: "system",
        instanceTypes: ["t3a.large"],
        scalingConfig: { minSize: 2, desiredSize: 2, maxSize: 3 },
      },
    ]);
    const roles = [...rig.eks.podIdentities.values()].map(({ serviceAccount, roleArn }) => [
      serviceAccount,
      roleArn.split("/")[1],
    ]);
    expect(Object.fromEntries(roles)).toEqual({
      karpenter: "demo-eks-karpenter-role",
      "ebs-csi-controller-sa": "demo-eks-ebs-csi-role",
      "aws-load-balancer-controller": "demo-eks-aws-load-balancer-controller-role",
    });
    for (const [release, name] of Object.entries({
      karpenter: "karpenter",
      lb_controller: "aws-load-balancer-controller",
    })) {
      if (!hasRealChart(rig, release)) continue;
      expect((await getJson(rig, "deployment", name)).spec.template.spec).toMatchObject({
        serviceAccountName: name,
        nodeSelector: rig.eks.nodeGroups.find("system").labels,
      });
      await must(validateStrictly(rig, await manifestOf(rig, name)));
    }
  });

  test("the default storage class is encrypted", async () => {
    expect((await getJson(rig, "storageclass")).items).toMatchObject([
      {
        metadata: { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
        provisioner: "ebs.csi.aws.com",
        parameters: { encrypted: "true" },
      },
    ]);
  });

  test("the pool's nodes go in the private subnets, with a role that may join", async () => {
    const { spec } = await getJson(rig, "ec2nodeclass", "general");
    expect(spec.subnetSelectorTerms.map(({ id }: any) => id).sort()).toEqual(await privateSubnets());
    expect(spec.securityGroupSelectorTerms).toEqual([
      { id: rig.eks.clusters.find("demo-eks").resourcesVpcConfig.clusterSecurityGroupId },
    ]);
    const { InstanceProfile } = await new IAM(rig.aws.config).getInstanceProfile({
      InstanceProfileName: spec.instanceProfile,
    });
    expect(InstanceProfile!.Roles![0]!.Arn).toBe(outputs.node_instance_role_arn);
    expect(rig.eks.accessEntries.find(outputs.node_instance_role_arn).type).toBe("EC2_LINUX");
    expect((await getJson(rig, "nodepool", "general")).spec).toMatchObject({
      limits: { cpu: 10 },
      disruption: { consolidateAfter: "30s" },
      template: { spec: { expireAfter: "720h", nodeClassRef: { name: "general" } } },
    });
  });

  test("Karpenter's CRDs accept the pool under strict validation, and reject wrong ones", async () => {
    const manifest = await manifestOf(rig, "karpenter-pool-general");
    await must(validateStrictly(rig, manifest));
    for (const [right, wrong, complaint] of [
      ["associatePublicIPAddress", "associatePublicIpAddress", "field not declared in schema"],
      ['"values":["2"]', '"values":["2","3"]', "must have a single positive integer value"],
      ["cdktf-clusters/pool", "karpenter.sh/pool", 'label domain "karpenter.sh" is restricted'],
      ["al2023@latest", "ubuntu@latest", "family is not supported"],
    ] as const) {
      expect(manifest).toContain(right);
      const { ok, output } = await validateStrictly(rig, manifest.replace(right, wrong));
      expect([ok, output]).toEqual([false, expect.stringContaining(complaint)]);
    }
  });

  test("the outputs name the cluster", () => {
    expect(outputs).toMatchObject({
      cluster_name: "demo-eks",
      cluster_endpoint: rig.eks.clusters.find("demo-eks").endpoint,
      aws_region: "eu-west-1",
      oidc_provider_url: expect.stringMatching(/^https:\/\/oidc\./),
      karpenter_controller_role_arn: expect.stringMatching(/:role\/demo-eks-karpenter-role$/),
      kubeconfig_command: "aws eks update-kubeconfig --name demo-eks --region eu-west-1",
    });
  });

  test("a second plan is empty", () => checkPlanIsEmpty(rig));

  test("a pool added and a pool removed touch only their own releases", async () => {
    const renamed = { worker_pools: { next: { instance_types: ["m7g.large"], max_size: 3 } } };
    expect(trippedGuards((await rig.planEdit(renamed)).error)).toEqual([
      byName("karpenter_guard", "general", "remove_pools"),
    ]);
    const plan = await rig.planEdit({ ...renamed, remove_pools: ["general"] });
    expect(realChanges(plan)).toEqual({
      "helm_release.node_pool_general": "delete",
      "helm_release.node_pool_next": "create",
    });
    // Three nodes of two vCPUs.
    expect(plan.output).toMatch(/"limits":\s+"cpu": 6\s+"nodes": 3/);
  });

  test("in Terraform's graph, all that Karpenter needs outlives the pool", async () => {
    const eks = [
      "cluster",
      "addon",
      "node_group",
      "access_entry",
      "access_policy_association",
      "pod_identity_association",
    ];
    const types = [...KARPENTER_NEEDS, "aws_sqs_queue", "aws_kms_key", ...eks.map((type) => `aws_eks_${type}`)];
    expect(await destroyedTooEarly(rig, "general", types)).toEqual([]);
  });

  test("destroy fails while protected", async () => {
    const { ok, output } = await rig.terraform(["destroy", "-auto-approve"]);
    expect([ok, output]).toEqual([
      false,
      expect.stringMatching(/cluster_guard\["cluster"\] has\s+lifecycle.prevent_destroy/),
    ]);
    await getJson(rig, "nodepool", "general");
  });

  test("destroy deletes nothing in AWS until Karpenter lets the node class go, and then leaves nothing", async () => {
    const setFinalizers = (...finalizers: string[]) =>
      must(
        rig.kubectl([
          "patch",
          "ec2nodeclass",
          "general",
          "--type=merge",
          "-p",
          JSON.stringify({ metadata: { finalizers } }),
        ]),
      );
    await setFinalizers("karpenter.k8s.aws/termination");
    await rig.edit({ enable_deletion_protection: false });
    const start = rig.aws.requests.length;
    let ended = false;
    const destroy = rig.destroy().finally(() => (ended = true));
    while (!ended && !(await getJson(rig, "ec2nodeclass", "general")).metadata.deletionTimestamp) await sleep(1000);
    // Long enough for anything that does not wait to show itself.
    await sleep(10_000);
    expect((await getJson(rig, "nodepool")).items).toEqual([]);
    const deletions = rig.aws.requests
      .slice(start)
      .filter(({ method, action }) => method === "DELETE" || /^(Delete|Detach|Disassociate|Remove|Revoke)/.test(action))
      .map(({ action, path }) => action || path);
    // Only managed groups' tags, which Karpenter does not read, are free to go.
    expect(deletions.filter((call) => call !== "DeleteTags")).toEqual([]);
    await setFinalizers();
    await destroy;
    expect(await checkNothingLeft(rig, before)).toEqual([]);
    expect(rig.eks.clusters.size).toBe(0);
  });

  test("clusters policy allows every request", async () => checkRequestsAreAllowed(audit, await deployPolicies(rig)));
});
