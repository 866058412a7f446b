import { change, group, instance, karpenterObjects, karpenterPool, review, valuesOf } from "./plans";

const TAINT = { "k8s.io/cluster-autoscaler/node-template/taint/workload": "batch:NoSchedule" };

function nodeGroup(name: string, action = "keep", values: object = {}) {
  const usual = { node_group_name: name, cluster_name: "a", scaling_config: [{ desired_size: 2 }] };
  return change(`aws_eks_node_group.${name}`, action, { ...usual, ...values });
}

const bigger = { instance_type: "m6i.large" };
const crds = change("helm_release.crds", "delete", { name: "crds", chart: "karpenter-crd" });
const gone = group("a", "delete");

test.each<[string, object[]]>([
  ["every pool", [gone, group("b", "delete")]],
  ["a renamed pool", [gone, group("b", "create")]],
  ["the only pool that has nodes", [gone, group("b", "keep", 0)]],
  ["the last pool, though it is empty", [group("a", "delete", 0)]],
  ["a pool cut down to nothing", [group("a", "update", 2, { max_size: 0 })]],
  ["a change to Karpenter", [gone, karpenterPool("a", "create", { values: undefined })]],
  ["a change from Karpenter", [karpenterPool("a", "delete"), group("a", "create")]],
  ["the removal of Karpenter's CRDs", [karpenterPool("a"), crds]],
  ["every node group but the system's", [nodeGroup("system"), nodeGroup("general", "replace")]],
  ["a new type for every worker", [instance("wn-01", "update", bigger), instance("wn-02", "update", bigger)]],
  ["all but a stopped worker", [gone, instance("wn-01", "keep", {}, { instance_state: "stopped" })]],
  ["all but a tainted group", [gone, group("b", "keep", 2, {}, TAINT)]],
  ["all but a tainted node group", [gone, nodeGroup("b", "keep", { taint: [{ effect: "NO_SCHEDULE" }] })]],
  [
    "all but a tainted Karpenter pool",
    [gone, karpenterPool("b", "keep", {}, { template: { spec: { taints: [{ effect: "NoExecute" }] } } })],
  ],
  ["all but another cluster's pool", [gone, group("b", "keep", 2, {}, { Cluster: "b" })]],
  ["all but a group that is not a pool", [gone, change("aws_autoscaling_group.web", "keep", { desired_capacity: 2 })]],
])("%s is an outage", (_, changes) => {
  const { exitCode, sections } = review(changes);
  expect([exitCode, sections.Outage]).toEqual([2, [expect.stringMatching(/^Every worker/)]]);
});

test.each<[string, object[]]>([
  ["a pool beside a fixed worker", [gone, instance("wn-01")]],
  ["a pool beside another", [gone, group("b")]],
  ["a pool beside one of Karpenter's", [gone, karpenterPool("b")]],
  ["a tainted pool", [group("a"), group("b", "delete", 2, {}, TAINT)]],
  ["an empty pool that is renamed", [group("a", "delete", 0), group("b", "create")]],
  ["a pool that shrinks", [group("a", "update", 2, { max_size: 1 })]],
])("%s is no outage", (_, changes) => {
  expect(review(changes).exitCode).toBe(0);
});

test.each([
  ["delete", {}, "Removed", "Karpenter drains and terminates all its nodes"],
  ["replace", {}, "Replaced", "Karpenter drains and terminates all its nodes"],
  ["update", valuesOf(karpenterObjects("a", { limits: { cpu: 4 } })), "Changed", "Running nodes stay"],
  ["update", valuesOf(karpenterObjects("a", { template: { spec: {} } })), "Replaced", "its nodes that no longer match"],
  ["update", valuesOf(karpenterObjects("a", {}, { amiSelectorTerms: [] })), "Replaced", "its nodes"],
  ["update", { set_sensitive: [{ value: "SECRET" }] }, "Replaced", "its nodes"],
  ["update", { values: undefined }, "Replaced", "its nodes"],
])("a Karpenter pool, on %s with %j, is under %s", (action, edit, title, words) => {
  const { sections } = review([instance("wn-01"), karpenterPool("a", action, edit)]);
  expect(sections).toEqual({ [title]: [expect.stringMatching(`^Karpenter pool \`karpenter-pool-a\` .*${words}`)] });
});
