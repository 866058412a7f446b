import type { Template } from "../../support/template";
import { AWS, synth, warnings } from "../../support/variables";

/** Who may open a connection to a group's port, read from the rules themselves. */
function sources(template: Template, group: string, port: number, protocol = "tcp") {
  return template
    .all("aws_vpc_security_group_ingress_rule")
    .filter((rule) => rule.security_group_id.includes(`network_sg_${group}.`))
    .filter(
      (rule) =>
        rule.ip_protocol === "-1" || (rule.ip_protocol === protocol && rule.from_port <= port && port <= rule.to_port),
    )
    .map((rule) =>
      rule.for_each ? "nat" : (rule.cidr_ipv4 ?? /network_sg_(.+)\.id/.exec(rule.referenced_security_group_id)![1]),
    )
    .sort();
}

const ADMIN = "192.168.7.0/24";
const VPC = { vpc_id: "vpc-0000aaaa", private_subnet_ids: ["subnet-0000000a"], public_subnet_ids: ["subnet-0000000b"] };
const standard = synth(AWS);

test.each([
  ["load-balancer", 6443, [ADMIN, "nat"]],
  ["load-balancer", 50000, [ADMIN]],
  ["load-balancer", 50002, [ADMIN]],
  ["load-balancer", 50001, []],
  ["control-plane", 6443, ["control-plane", "load-balancer", "worker"]],
  ["control-plane", 50000, ["control-plane", "load-balancer"]],
  ["control-plane", 50001, ["control-plane", "worker"]],
  ["control-plane", 10250, ["control-plane", "worker"]],
  ["control-plane", 2379, ["control-plane"]],
  ["control-plane", 9443, ["control-plane"]],
  ["worker", 50000, ["control-plane", "load-balancer", "worker"]],
  ["worker", 10250, ["control-plane", "worker"]],
])("%s port %d is open to %j", (group, port, expected) => {
  expect(sources(standard, group, port)).toEqual(expected);
});

test("workers may scrape the controllers that run, on the ports that their charts are given", () => {
  const pool = { instance_types: ["m6i.large"], min_size: 0, max_size: 3 };
  const pools = { ...AWS, worker_count: 0, worker_pools: { p: pool } };
  const karpenter = synth({ ...pools, autoscaler: "karpenter" });
  const karpenterPort = karpenter.values("karpenter").controller.metrics.port;
  const open = (template: Template) =>
    [8080, 8085, karpenterPort, 9963, 9964, 10258].filter((port) =>
      sources(template, "control-plane", port).includes("worker"),
    );
  expect(open(synth(pools))).toEqual([8080, 8085, 9963, 9964, 10258]);
  expect(open(karpenter)).toEqual([8080, karpenterPort, 9963, 9964, 10258]);
  expect(open(synth({ ...AWS, enable_ccm: false, cni: "flannel" }))).toEqual([]);
});

test("an internal load balancer in a new VPC gets a warning that names a target which exists", () => {
  const internal = { ...AWS, nlb_internal: true };
  const [advice = ""] = warnings(internal);
  expect(synth(internal).addresses).toContain(/^nlb_internal.* -target=(\S+) /.exec(advice)?.[1]);
  expect(warnings({ ...internal, availability_zones: ["eu-west-1a"], existing_vpc: VPC })).toEqual([]);
  expect(warnings({ ...internal, talos_management: "manual" }).join()).not.toContain("-target");
});

test("the overlay's port follows the CNI", () => {
  const flannel = synth({ ...AWS, cni: "flannel" });
  expect(sources(standard, "control-plane", 8472, "udp")).toContain("worker");
  expect(sources(flannel, "control-plane", 8472, "udp")).not.toContain("worker");
  expect(sources(flannel, "control-plane", 4789, "udp")).toContain("worker");
});

test("every rule has a description that AWS takes", () => {
  const rules = ["ingress", "egress"].flatMap((kind) => standard.all(`aws_vpc_security_group_${kind}_rule`));
  expect(rules.length).toBeGreaterThan(15);
  for (const { description } of rules) expect(description).toMatch(/^[\w .:/()#,@[\]+=&;{}!$*-]{1,255}$/);
});

test("with no admin range only the nodes reach the load balancer", () => {
  const closed = synth({ ...AWS, allowed_admin_cidrs: [] });
  expect(sources(closed, "load-balancer", 6443)).toEqual(["nat"]);
  expect(JSON.stringify(closed.blocks("aws_vpc_security_group_ingress_rule"))).not.toContain("0.0.0.0/0");
});

test("an internal load balancer is in the private subnets and admits the nodes' groups", () => {
  const internal = synth({ ...AWS, nlb_internal: true });
  expect(sources(internal, "load-balancer", 6443)).toEqual([ADMIN, "control-plane", "worker"]);
  expect(internal.only("aws_lb")).toMatchObject({
    internal: true,
    subnets: Array(3).fill(expect.stringContaining("private")),
  });
});

test("without fixed workers nothing forwards to workers", () => {
  const template = synth({ ...AWS, worker_count: 0 });
  expect(sources(template, "load-balancer", 50002)).toEqual([]);
  expect(template.all("aws_lb_listener").map(({ port }) => port)).toEqual([6443, 50000]);
  expect(template.json.output.talos_worker_api_endpoint.value).toBe("");
});

test("only the nodes' groups carry the cluster's tag, so each node has exactly one such group", () => {
  const tagged = standard.all("aws_security_group").filter(({ tags }) => tags["kubernetes.io/cluster/test"]);
  expect(tagged.map(({ name }) => name)).toEqual(["test-control-plane", "test-worker"]);
});

test("of an existing VPC nothing is owned", () => {
  const template = synth({ ...AWS, availability_zones: ["eu-west-1a"], existing_vpc: VPC });
  const owned = /^aws_(vpc|subnet|route\w*|nat_gateway|eip|internet_gateway|default_\w+|ec2_tag)\./;
  expect(standard.addresses.filter((address) => owned.test(address))).not.toEqual([]);
  expect(template.addresses.filter((address) => owned.test(address))).toEqual([]);
  expect(sources(template, "load-balancer", 6443)).toEqual([ADMIN, "nat"]);
  expect(template.danglingReferences).toEqual([]);
});
