import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import fc from "fast-check";
import { parse } from "yaml";
import * as lib from "../../lib";
import { contains, EVERYWHERE, ipOf, without } from "../../lib/core/cidr";
import { EKS } from "../support/eks";
import { strayValues } from "../support/helm-values";
import { HYBRID } from "../support/hybrid";
import { ACCOUNT, policiesOf, simulate } from "../support/iam";
import { configOf } from "../support/machines";
import { METAL, PROXMOX } from "../support/on-premises";
import { Template } from "../support/template";
import { describeUpstream, readUpstream } from "../support/upstream";
import { AWS, synth } from "../support/variables";

const CHART = { repository: "https://charts.corp.net", version: "1.2.3" };
const OMNI = { ...AWS, allowed_admin_cidrs: [], talos_management: "omni", omni_endpoint: "https://omni.corp.net" };
const note = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n`;
const objectsIn = (release: any): any[] => Object.values(parse(release.values[0]).objects);

test("a file that asks for nothing gets no bucket, distribution, release or provider for it", () => {
  const { text, json } = synth(AWS);
  expect(text).not.toMatch(/aws_s3_|cloudfront|cloudformation|metrics-server|ebs-csi|rotate-server|oidc/);
  expect(Object.keys(json.terraform.required_providers).sort()).toEqual(["aws", "helm", "http", "talos"]);
});

test.each([
  [{ service_accounts: { "a/b": {} } }, true],
  [{ enable_storage: true }, true],
  [{ etcd_backup: {} }, true],
  [{ enable_issuer: true }, true],
  [
    {
      etcd_backup: { endpoint: "https://s3.corp.net", bucket: "backups" },
      enable_metrics_server: true,
      enable_ecr: true,
    },
    false,
  ],
])("%j has the issuer: %s", (settings, isOn) => {
  const template = synth({ ...AWS, ...settings });
  expect(template.all("aws_cloudfront_distribution").map(({ lifecycle }) => lifecycle.prevent_destroy)).toEqual(
    isOn ? [true] : [],
  );
  expect(template.danglingReferences).toEqual([]);
});

describe.each(Object.entries({ aws: AWS, eks: EKS, proxmox: PROXMOX, metal: METAL, hybrid: HYBRID, omni: OMNI }))(
  "on %s",
  (_, base) => {
    test("charts follow the add-ons and each other, and manifests follow the charts that do not wait for them", () => {
      const template = synth({
        ...base,
        enable_metrics_server: true,
        charts: { a: { ...CHART, depends_on: ["first"] }, b: { ...CHART, depends_on: ["a"] }, c: CHART },
        manifests: { first: note("first"), last: note("last"), early: { content: note("early"), depends_on: [] } },
      });
      const waits = (name: string) =>
        template
          .at(`helm_release.own_${name}`)
          .depends_on.flatMap((each: string) => /^helm_release\.own_(.*)/.exec(each)?.[1] ?? []);
      expect(["chart_a", "chart_b", "chart_c", "manifest_first", "manifest_last", "manifest_early"].map(waits)).toEqual(
        [["manifest_first"], ["chart_a"], [], ["chart_c"], ["chart_a", "chart_b", "chart_c"], []],
      );
      expect(template.at("helm_release.own_chart_c").depends_on).toContain("helm_release.namespaces");
      expect(template.at("helm_release.namespaces").depends_on).toContain("helm_release.metrics_server");
      expect(template.danglingReferences).toEqual([]);
    });
  },
);

test("a manifest keeps its empty maps, nulls and templates, and its Namespaces are kept with the charts'", () => {
  const spec = { podSelector: {}, nothing: null, text: "${a} %{b} {{ c }}", mode: "0644" };
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "app", labels: { team: "a" } } };
  const template = synth({
    ...AWS,
    charts: { app: { ...CHART, pod_security: "privileged" }, system: { ...CHART, namespace: "kube-system" } },
    manifests: { one: [namespace, { apiVersion: "corp.net/v1", kind: "Thing", metadata: { name: "a" }, spec }] },
  });
  expect(objectsIn(template.at("helm_release.own_manifest_one"))).toMatchObject([
    { spec: { ...spec, text: "$${a} %%{b} {{ c }}" } },
  ]);
  expect(objectsIn(template.at("helm_release.namespaces")).map(({ metadata }) => metadata)).toMatchObject([
    {
      name: "app",
      labels: { team: "a", "pod-security.kubernetes.io/enforce": "privileged" },
      annotations: { "helm.sh/resource-policy": "keep" },
    },
  ]);
});

test.each(Object.entries({ aws: AWS, proxmox: PROXMOX }))(
  "on %s no release races the API server's restart",
  (_, base) => {
    const template = synth({ ...base, oidc: { issuer_url: "https://login.corp.net", client_id: "k" } });
    expect(template.release("cilium").depends_on).toContain("null_resource.api_settings");
    expect(template.at("null_resource.api_settings").depends_on).toContain(
      "talos_machine_configuration_apply.cluster_config",
    );
  },
);

test("a chart's secrets are required, sensitive variables", () => {
  const { variable } = synth({
    ...EKS,
    charts: { "my-db": { ...CHART, secret_values: ["auth.password"], secrets: { tls: ["tls.key"] } } },
  }).json;
  expect(Object.keys(variable).sort()).toEqual(["chart_my_db_auth_password", "chart_my_db_tls_tls_key"]);
  for (const each of Object.values<any>(variable)) expect([each.sensitive, "default" in each]).toEqual([true, false]);
});

test("a chart cannot take the name of one of our releases", () => {
  const variables = { ...AWS, control_plane_count: 1, charts: { "pod-check": { ...CHART, namespace: "kube-system" } } };
  expect(() => synth(variables)).toThrow("already has a release of this name in kube-system");
});

test("accounts of similar names get their own roles, and a policy variable stays one", () => {
  const statements = [{ actions: ["s3:GetObject"], resources: ["arn:aws:s3:::a/${aws:PrincipalTag/team}/*"] }];
  const template = synth({
    ...AWS,
    service_accounts: { "a-b/c": { statements }, "a/b-c": {}, "a/b.c": {}, "a/default": {} },
  });
  expect(
    template
      .all("aws_iam_role")
      .map(({ name }) => name)
      .filter((name) => name.includes("."))
      .sort(),
  ).toEqual(["test-a-b.c", "test-a.b-c", "test-a.b.c", "test-a.default"]);
  expect(template.text).toContain("a/$${aws:PrincipalTag/team}/*");
  expect(
    Object.values<any>(template.json.locals.service_account_objects)
      .map(({ metadata }) => metadata.name)
      .sort(),
  ).toEqual(["b-c", "b.c", "c"]);
});

describe("the EBS driver", () => {
  const template = synth({ ...AWS, enable_storage: true });
  const arn = (type: string) => `arn:aws:ec2:eu-west-1:${ACCOUNT}:${type}/one`;
  const TAG = "aws:ResourceTag/ebs.csi.aws.com/cluster-name";

  test.each([
    ["ec2:CreateVolume", "volume", { "aws:RequestTag/CSIVolumeName": "IopsLimitDryRun" }, "Allowed"],
    ["ec2:CreateVolume", "volume", { "aws:RequestTag/CSIVolumeName": "pvc-1" }, "ImplicitlyDenied"],
    ["ec2:DeleteVolume", "volume", { [TAG]: "test" }, "Allowed"],
    ["ec2:DeleteVolume", "volume", { [TAG]: "other" }, "ImplicitlyDenied"],
    ["ec2:DetachVolume", "volume", { "aws:ResourceTag/Cluster": "test" }, "ImplicitlyDenied"],
    ["ec2:CreateSnapshot", "volume", { "aws:ResourceTag/Cluster": "test" }, "ImplicitlyDenied"],
    ["ec2:CreateSnapshot", "volume", { [TAG]: "test" }, "Allowed"],
    ["ec2:AttachVolume", "instance", { "aws:ResourceTag/Cluster": "test" }, "Allowed"],
    ["ec2:AttachVolume", "instance", { "aws:ResourceTag/Cluster": "other" }, "ImplicitlyDenied"],
    ["ec2:CreateTags", "volume", { "aws:ResourceTag/Cluster": "test" }, "ImplicitlyDenied"],
  ])("%s on a %s with %j is %s", async (action, type, context, verdict) => {
    expect(await simulate(policiesOf(template, "ebs_csi_controller_role"), action, arn(type), context)).toBe(verdict);
  });

  test.each(Object.entries({ hybrid: HYBRID, omni: OMNI }))(
    "has an access key on %s, whose policy fits a user",
    (_, base) => {
      const longest = {
        cluster_name: "c".repeat(48),
        region: "ap-southeast-2",
        availability_zones: ["ap-southeast-2a"],
      };
      const own = synth({ ...base, ...longest, enable_storage: true });
      expect(own.at("aws_iam_user_policy.ebs_csi_policy").policy.length).toBeLessThan(2048);
      expect(parse(own.release("aws-ebs-csi-driver").values[1]).awsAccessSecret.name).toBe("ebs-csi-aws-key");
    },
  );

  describeUpstream("against upstream", () => {
    test("our values are the chart's, and our actions are among those of AWS's policy", () => {
      for (const values of template.release("aws-ebs-csi-driver").values) {
        expect(strayValues("aws-ebs-csi-driver", parse(values), ["awsAccessSecret"])).toEqual([]);
      }
      const actionsOf = ({ Statement }: any): string[] => Statement.flatMap(({ Action }: any) => Action);
      const theirs = actionsOf(JSON.parse(readUpstream("aws-ebs-csi-driver/AmazonEBSCSIDriverPolicyV2.json")));
      expect(
        policiesOf(template, "ebs_csi_controller_role")
          .flatMap(actionsOf)
          .filter((action) => !theirs.includes(action)),
      ).toEqual([]);
    });

    test("Cilium's values for announcements are its chart's", () => {
      const values = synth({ ...PROXMOX, load_balancer_addresses: ["192.168.30.99"] }).values("cilium");
      expect([values.l2announcements, strayValues("cilium", values, ["operator.nodeSelector"])]).toEqual([
        { enabled: true },
        [],
      ]);
    });
  });
});

test("kubelet settings reach every node and pool, and the API's only the control planes", () => {
  const variables = {
    ...AWS,
    worker_count: 1,
    worker_pools: { extra: { instance_types: ["m6i.large"], min_size: 0, max_size: 1 } },
    enable_ecr: true,
    enable_metrics_server: true,
    etcd_backup: {},
    oidc: { issuer_url: "https://login.corp.net", client_id: "kubernetes" },
  };
  for (const user of ["cp-01", "wn-01", "pool extra"]) {
    const { machine, cluster } = configOf(variables, user);
    expect(machine.kubelet).toMatchObject({
      extraArgs: { "rotate-server-certificates": "true" },
      credentialProviderConfig: { kind: "CredentialProviderConfig" },
    });
    const ofApi = [
      machine.features.kubernetesTalosAPIAccess?.allowedRoles,
      cluster.apiServer?.extraArgs?.["oidc-groups-prefix"],
    ];
    expect(ofApi).toEqual(user === "cp-01" ? [["os:etcd:backup"], "oidc:"] : [undefined, undefined]);
  }
});

test("a range without its holes has exactly the other addresses", () => {
  const holes = ["10.96.0.0/12", "10.244.0.0/16", "192.168.30.0/24"];
  const ranges = without(EVERYWHERE, holes);
  const near = fc.tuple(
    fc.constantFrom(0x0a600000, 0x0a700000, 0x0af40000, 0xc0a81e00, 0xc0a81f00, 5, 0xfffffff0),
    fc.integer({ min: -5, max: 5 }),
  );
  const property = fc.property(near, ([base, offset]) => {
    const has = (range: string) => contains(range, `${ipOf(base + offset)}/32`);
    expect([...ranges, ...holes].filter(has)).toHaveLength(1);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the constructs work alone in a stack, and check their props", () => {
  const cluster = { clusterName: "own", environment: "dev", region: "eu-west-1" };
  const template = Template.alone((stack) => {
    new HelmProvider(stack, "helm");
    const identity = new lib.ServiceAccountIssuer(stack, "issuer", cluster);
    const bucket = new lib.BackupBucket(stack, "bucket", cluster).name;
    const statements = [lib.backupStatement({ ...cluster, bucket })];
    const role = new lib.ServiceAccountRole(stack, "role", {
      ...cluster,
      identity,
      namespace: "etcd-backup",
      serviceAccount: "etcd-backup",
      statements,
    });
    new lib.EtcdBackup(stack, "backup", { ...cluster, bucket, roleArn: role.resource.arn });
    new lib.ServiceAccounts(stack, "accounts", { ...cluster, identity, accounts: { "shop/api": { statements } } });
    new lib.Applications(stack, "own", { charts: { app: CHART } });
    new lib.LoadBalancerAddresses(stack, "addresses", { ranges: ["10.0.0.5"] });
    expect(() => new lib.EtcdBackup(stack, "bad", { ...cluster, bucket, schedule: "often" })).toThrow(
      /five fields[^]*roleArn or key/,
    );
    expect(() => new lib.Applications(stack, "worse", { charts: { a: { ...CHART, after: ["b"] } } })).toThrow(
      "no such chart",
    );
  });
  expect(template.danglingReferences).toEqual([]);
  expect(
    template
      .all("helm_release")
      .map(({ name }) => name)
      .sort(),
  ).toEqual([
    "app",
    "etcd-backup",
    "load-balancer-addresses",
    "namespaces",
    "pod-identity-webhook",
    "service-accounts",
  ]);
});
