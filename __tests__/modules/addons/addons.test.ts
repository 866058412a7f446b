import Ajv from "ajv";
import { parse, parseAllDocuments } from "yaml";
import { strayValues } from "../../support/helm-values";
import { describeUpstream, readUpstream } from "../../support/upstream";
import { AWS, synth } from "../../support/variables";

const POOLED = {
  ...AWS,
  worker_count: 0,
  worker_pools: { p: { instance_types: ["t3.large"], min_size: 0, max_size: 3 } },
};
const [CCM, AUTOSCALER, LBC] = ["aws-cloud-controller-manager", "cluster-autoscaler", "aws-load-balancer-controller"];
const standard = synth(POOLED);

describeUpstream("against upstream's charts", () => {
  test.each<[string, string[]]>([
    ["cilium", ["operator.nodeSelector"]],
    // The chart's DaemonSet template reads this key, which its values.yaml omits.
    [CCM, ["hostNetworking"]],
    [AUTOSCALER, ["extraArgs"]],
    [LBC, []],
  ])("%s has every value that we set, at the version that we install", (chart, open) => {
    expect(strayValues(chart, standard.values(chart), open)).toEqual([]);
    expect(standard.release(chart).version).toBe(
      parseAllDocuments(readUpstream(`${chart}/Chart.yaml`))[0]!.get("version"),
    );
  });

  test("a misspelt or mistyped value would be noticed", () => {
    expect(strayValues(AUTOSCALER, { image: { tags: "x" }, hostNetwork: "true" })).toEqual([
      "image.tags",
      "hostNetwork (type)",
    ]);
  });

  test("Cilium's schema accepts our values", () => {
    const validate = new Ajv({ strict: false }).compile({
      ...JSON.parse(readUpstream("cilium/values.schema.json")),
      $schema: undefined,
    });
    expect([validate(standard.values("cilium")), validate.errors]).toEqual([true, null]);
  });
});

test("add-ons wait for the API, then for each other, their permissions and the groups", () => {
  expect(standard.release("cilium").depends_on).toEqual([
    "terraform_data.cluster_api_ready",
    "terraform_data.preflight",
  ]);
  expect(standard.release(CCM).depends_on).toEqual(
    expect.arrayContaining([
      "helm_release.cilium",
      "aws_iam_role_policy_attachment.iam_control-plane_cloud-controller_attachment",
    ]),
  );
  expect(standard.release(AUTOSCALER).depends_on).toEqual(
    expect.arrayContaining(["helm_release.cloud_controller", "aws_autoscaling_group.pool_p"]),
  );
  expect(standard.release(LBC).depends_on).toContain("helm_release.autoscaler");
});

test.each(["1.30.9", "1.33.0", "1.35.1"])("images are built for the minor of Kubernetes %s", (version) => {
  const template = synth({ ...POOLED, kubernetes_version: version });
  for (const chart of [CCM, AUTOSCALER]) expect(template.values(chart).image.tag).toContain(`v${version.slice(0, 5)}`);
});

const RECREATE = { type: "Recreate", rollingUpdate: null };

test.each([
  [AUTOSCALER, RECREATE],
  [LBC, { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }],
])(
  "%s reaches the control planes' role at a hop limit of 1, and can be updated on one node",
  (chart, updateStrategy) => {
    expect(standard.values(chart)).toMatchObject({
      hostNetwork: true,
      nodeSelector: { "node-role.kubernetes.io/control-plane": "" },
      tolerations: [{ key: "node-role.kubernetes.io/control-plane", operator: "Exists" }],
      updateStrategy,
    });
  },
);

test.each([
  [1, 1],
  [3, 2],
])("with %d control planes there are %d replicas", (count, replicas) => {
  const template = synth({ ...POOLED, control_plane_count: count });
  expect([template.values("cilium").operator.replicas, template.values(LBC).replicaCount]).toEqual([
    replicas,
    replicas,
  ]);
});

test("on one control plane, Helm waits for each add-on's only pod, and a check waits for the DaemonSets", () => {
  const template = synth({ ...POOLED, control_plane_count: 1, autoscaler: "karpenter" });
  const [cilium, balancer, karpenter] = ["cilium", LBC, "karpenter"].map((chart) => template.values(chart));
  expect([cilium.operator.updateStrategy, balancer.updateStrategy, karpenter.strategy]).toEqual(
    Array(3).fill(RECREATE),
  );
  expect(template.at("helm_release.pod_check")).toMatchObject({
    wait: true,
    depends_on: ["helm_release.cloud_controller"],
  });
  for (const without of [standard, synth({ ...POOLED, control_plane_count: 1, cni: "none" })]) {
    expect(without.addresses).not.toContain("helm_release.pod_check");
  }
});

test("a user's values follow ours, as typed", () => {
  const values = { podAnnotations: { a: "${b}", c: "on", d: "0755" }, affinity: null };
  const release = synth({
    ...AWS,
    addons: { cilium: { version: "1.19.5", repository: "oci://charts.corp.net/x", values } },
  }).release("cilium");
  expect(release).toMatchObject({ version: "1.19.5", repository: "oci://charts.corp.net/x" });
  expect(parse(release.values[1].replace("$${", "${"), { version: "1.1" })).toEqual(values);
  expect(release.values[1]).toContain("$${b}");
});

test.each<[object, string]>([
  [{ cni: "none" }, "cilium"],
  [{ addons: { cilium: { enabled: false } } }, "cilium"],
  [{ addons: { [CCM]: { enabled: false } } }, CCM],
])("with %j the deploy does not wait for pods that cannot start yet", (variables, absent) => {
  const template = synth({ ...POOLED, ...variables });
  expect(template.release(absent)).toBeUndefined();
  expect([standard.release(AUTOSCALER).wait, template.release(AUTOSCALER).wait]).toEqual([true, false]);
  expect(template.values(LBC).enableServiceMutatorWebhook).toBe(false);
  expect(template.all("aws_iam_policy")).toHaveLength(3);
});
