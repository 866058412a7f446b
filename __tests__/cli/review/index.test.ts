import fc from "fast-check";
import { reviewPlan } from "../../../lib/cli/review";
import { change, config, instance, plan, review, vm } from "./plans";

const pool = { name: "batch", min_size: 0, max_size: 9, desired_capacity: 5, launch_template: [{ version: "1" }] };
const newTemplate = { launch_template: [{ version: "2" }] };

test.each([
  [
    "aws_ebs_volume",
    "delete",
    { size: 50, final_snapshot: true },
    {},
    "Lost",
    "(50 GiB) is destroyed. A final snapshot",
  ],
  ["aws_ebs_volume", "replace", {}, {}, "Lost", "No snapshot"],
  ["aws_ebs_volume", "update", { size: 50 }, { size: 80 }, "Changed", "`size` from 50 to 80"],
  ["talos_machine_secrets", "replace", {}, {}, "Lost", "certificate authorities"],
  ["talos_machine_secrets", "forget", {}, {}, "Lost", "leaves Terraform's state"],
  ["talos_machine_bootstrap", "replace", {}, {}, "Outage", "a second time"],
  ["aws_lb_listener", "delete", { port: 6443 }, {}, "Outage", "Kubernetes API"],
  ["aws_lb_listener", "delete", { port: 50001 }, {}, "Removed", "is destroyed"],
  ["aws_autoscaling_group", "delete", pool, {}, "Removed", "terminates 5 nodes"],
  ["aws_autoscaling_group", "update", pool, { max_size: 4 }, "Removed", "terminates 1 node,"],
  ["aws_autoscaling_group", "update", pool, newTemplate, "Changed", "Running nodes stay"],
  ["aws_autoscaling_group", "update", pool, { ...newTemplate, instance_refresh: [{}] }, "Replaced", "refresh"],
  ["aws_launch_template", "update", { image_id: "ami-1" }, { image_id: "ami-2" }, "Changed", "`ami-1` to `ami-2`"],
  ["helm_release", "update", { name: "a", version: "1" }, { version: "2" }, "Changed", "`version` from `1` to `2`"],
  ["helm_release", "delete", { name: "cni", chart: "cilium" }, {}, "Outage", "pods' network"],
  ["helm_release", "delete", { name: "a", chart: "/charts/karpenter-1.14.1.tgz" }, {}, "Removed", "Helm release `a`"],
  ["helm_release", "delete", { name: "a", chart: "postgresql" }, {}, "Not understood", "Helm release `a`"],
  ["aws_eks_addon", "delete", { addon_name: "vpc-cni" }, {}, "Outage", "pods' network"],
  ["aws_eks_addon", "delete", { addon_name: "vpc-cni", preserve: true }, {}, "Removed", "`vpc-cni`"],
  ["aws_eks_cluster", "replace", { name: "a" }, {}, "Lost", "Every Kubernetes object"],
  ["aws_eks_cluster", "update", { version: "1.33" }, { version: "1.34" }, "Changed", "upgrades"],
  ["aws_eks_node_group", "update", { version: "1.33" }, { version: "1.34" }, "Replaced", "in turn"],
  ["aws_eks_node_group", "delete", { node_group_name: "system" }, {}, "Outage", "CoreDNS"],
  ["aws_kms_key", "delete", {}, {}, "Lost", "no longer be read"],
  ["aws_instance", "delete", { tags: { Name: "bastion" } }, {}, "Lost", "`module.m.aws_instance.any` is destroyed"],
  ["acme_thing", "replace", {}, {}, "Not understood", "`module.m.acme_thing.any`"],
  ["acme_thing", "delete", {}, {}, "Not understood", "Check whether it holds data"],
  ["acme_thing", "forget", {}, {}, "Removed", "leaves Terraform's state"],
  ["aws_iam_role", "replace", {}, {}, "Replaced", "`module.m.aws_iam_role.any`"],
  ["aws_db_instance", "delete", {}, {}, "Lost", "database's data"],
  ["aws_db_instance", "update", { port: 1 }, { port: 2 }, "Changed", "`port`"],
  ["aws_sqs_queue", "replace", {}, {}, "Lost", "messages"],
  ["kubernetes_namespace_v1", "delete", {}, {}, "Lost", "volume claims"],
  ["aws_vpc", "replace", {}, {}, "Outage", "cut off"],
  ["acme_thing", "create", {}, {}, "Added", "1 `acme_thing`"],
])("%s, on %s of %j with %j, is under %s", (type, action, values, edit, title, words) => {
  const { exitCode, sections } = review([instance("wn-01"), change(`module.m.${type}.any`, action, values, edit)]);
  expect(sections).toEqual({ [title]: [expect.stringContaining(words)] });
  expect(exitCode).toBe(["Lost", "Outage", "Not understood"].includes(title) ? 2 : 0);
});

test("a destroyed load balancer is an outage, the Kubernetes API's a graver one, and the cause is named", () => {
  const { sections } = review([
    change("aws_lb.a", "replace", { arn: "a", name: "api" }, {}, { replace_paths: [["internal"]] }),
    change("aws_lb.b", "replace", { arn: "b", name: "web" }),
    change("aws_lb_listener.a", "keep", { port: 6443, load_balancer_arn: "a" }),
  ]);
  expect(sections.Outage).toEqual([
    expect.stringContaining("`api` is replaced for a change of `internal`. Its address is in every machine config"),
    expect.stringContaining("`web` is replaced. What it serves"),
  ]);
});

test("an empty plan says so, and data sources are no change", () => {
  const read = { ...change("http.a", "read"), mode: "data" };
  const empty = { markdown: "## Cluster review: no loss or outage\n\nNo resource changes.\n", exitCode: 0 };
  expect(reviewPlan(plan([read]))).toEqual(empty);
  expect(reviewPlan({ format_version: "1.2", planned_values: {} })).toEqual(empty);
});

test("what was deleted behind Terraform's back is named", () => {
  const { sections } = review([], { resource_drift: [instance("cp-01", "delete"), instance("cp-02", "update")] });
  expect(sections).toEqual({ "Already gone": ['`aws_instance.mine["cp-01"]` was deleted outside Terraform.'] });
});

describe.each(["create", "update", "replace", "delete"])("on %s", (action) => {
  test("no value is printed but the allowed ones", () => {
    const secrets = (text: string) => ({
      user_data: text,
      values: [text],
      input: text,
      data: { [text]: text },
      machine_configuration: `cluster:\n    clusterName: ${text}\n`,
    });
    const [before, after] = [secrets("SECRET1"), secrets("SECRET2")];
    const types = [
      "helm_release",
      "aws_launch_template",
      "terraform_data",
      "kubernetes_secret",
      "talos_machine_secrets",
    ];
    const { markdown } = review([
      ...[instance, vm, config].map((node, index) => node(`cp-0${index}`, action, after, before)),
      ...types.map((type) => change(`${type}.a`, action, before, after, { replace_paths: [["data", "SECRET1"]] })),
    ]);
    expect(markdown).toContain("cp-02");
    expect(markdown).not.toContain("SECRET");
  });

  test.each([[true], [{ name: true, version: true, tags: true }]])("nor an allowed one that is marked %j", (marks) => {
    const values = { name: "SECRET", version: "SECRET1", tags: { Name: "SECRET" } };
    const side = action === "delete" ? "before_sensitive" : "after_sensitive";
    const { markdown } = review([change("helm_release.a", action, values, { version: "SECRET2" }, { [side]: marks })]);
    expect(markdown).toContain("`helm_release.a`");
    expect(markdown).not.toContain("SECRET");
  });
});

test("a name never leaves its code span or its line", () => {
  const unit = fc.constantFrom("`", "``", "\n", "\r", " ", "\\", "# ", "<b>", "@all", "[a](b)", "\u202e", "x");
  const property = fc.property(fc.string({ unit, minLength: 1 }), (name) => {
    const { markdown } = review([change("helm_release.a", "delete", { name, chart: "karpenter" })]);
    expect(markdown).not.toMatch(/[\r\u202e]/);
    const outside = markdown.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/, "NAME");
    expect(outside.split("### Removed\n\n")[1]).toBe("- Helm release NAME is destroyed.\n");
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [null, "is not a plan"],
  [{ resource: {}, terraform: {} }, "is not a plan"],
  [{ version: 4, lineage: "a", resources: [] }, "is a state"],
  [{ format_version: "1.0", values: {} }, "is a state"],
  [plan([], { errored: true }), "a plan that failed"],
  [plan([], { format_version: "2.0" }), "format_version"],
  [plan([change("a.b", "explode")]), "resource_changes[0].change.actions"],
  [plan([{ address: "a.b" }]), "resource_changes[0].type"],
])("refuses %j", (json, words) => {
  expect(() => reviewPlan(json)).toThrow(words);
});

test.each([
  ["helm_release.tenant", "delete", { name: "tenant-a", namespace: "vcluster-platform" }, "Lost"],
  ["helm_release.other", "delete", { name: "tenant-a", namespace: "default" }, "Not understood"],
  ["azurerm_resource_group.nodes", "replace", {}, "Lost"],
  ["terraform_data.omni_cluster", "delete", {}, "Lost"],
  ['terraform_data.omni_cluster_workers["batch"]', "delete", {}, "Removed"],
  ["terraform_data.omni_cluster_sync", "replace", {}, "Restarted"],
])("%s, on %s, of a tenant or of Omni", (address, action, values, section) => {
  const { sections, exitCode } = review([change(address, action, values)]);
  expect([Object.keys(sections), exitCode]).toEqual([[section], ["Lost", "Not understood"].includes(section) ? 2 : 0]);
});
