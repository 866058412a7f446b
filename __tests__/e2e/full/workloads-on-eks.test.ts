import { IAM } from "@aws-sdk/client-iam";
import { admits } from "../../support/iam";
import { checkNothingLeft, checkPlanIsEmpty, inventory, must, Rig, unprotectAndDestroy } from "../rig";
import { describeWith } from "../rig/programs";
import { SMALL_EKS } from "../support/clusters";
import { unhealthyWorkloads } from "../support/workloads";

describeWith({ charts: true }, "workloads on EKS", () => {
  let rig: Rig, before: string[];
  beforeAll(async () => {
    const variables = {
      ...SMALL_EKS,
      autoscaler: "cluster-autoscaler",
      enable_metrics_server: true,
      service_accounts: { "shop/api": { policy_arns: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"] } },
      oidc: { issuer_url: "https://login.corp.net", client_id: "kubernetes", admin_groups: ["platform"] },
      manifests: { note: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "note", namespace: "shop" } } },
    };
    rig = await Rig.start({ name: "eks", variables: JSON.stringify(variables) });
    before = await inventory(rig.aws);
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  test("the account's role trusts Pod Identity for that account of that cluster alone", async () => {
    const resource = rig.eks.roleOf({ metadata: { namespace: "shop" }, spec: { serviceAccountName: "api" } })!;
    const { Role } = await new IAM(rig.aws.config).getRole({ RoleName: resource.split("/").at(-1) });
    const own = {
      "eks-cluster-arn": rig.eks.clusters.find("small").arn,
      "kubernetes-namespace": "shop",
      "kubernetes-service-account": "api",
    };
    const assumes = (tags: object) => {
      const context = Object.fromEntries(
        Object.entries({ ...own, ...tags }).map(([key, value]) => [`aws:RequestTag/${key}`, value]),
      );
      return admits(
        JSON.parse(decodeURIComponent(Role!.AssumeRolePolicyDocument!)),
        "pods.eks.amazonaws.com",
        { action: "sts:AssumeRole", resource, context },
        rig.aws.account,
      );
    };
    expect(await Promise.all([{}, ...Object.keys(own).map((key) => ({ [key]: "other" }))].map(assumes))).toEqual([
      true,
      false,
      false,
      false,
    ]);
    await must(rig.kubectl(["get", "serviceaccount/api", "configmap/note", "--namespace=shop"]));
  });

  test("EKS has the provider with its prefixes, the plan is empty, and a destroy leaves nothing", async () => {
    expect(rig.eks.identityProviders.find("oidc")).toMatchObject({
      issuerUrl: "https://login.corp.net",
      usernamePrefix: "oidc:",
      groupsPrefix: "oidc:",
    });
    expect((await rig.outputs()).oidc_kubeconfig).toContain(rig.eks.clusters.find("small").certificateAuthority.data);
    expect(await unhealthyWorkloads(rig)).toEqual([]);
    await checkPlanIsEmpty(rig);
    await unprotectAndDestroy(rig);
    expect(await checkNothingLeft(rig, before)).toEqual([]);
  });
});
