import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { Construct } from "constructs";
import { createStack, defineEnvironment, type Connections } from "../../../lib";
import { newApp, stackInAws, synthApp } from "../../support/apps";
import { EKS } from "../../support/eks";
import { HYBRID } from "../../support/hybrid";
import { Template } from "../../support/template";
import { AWS } from "../../support/variables";

const DATABASE = { id: "sg-0aaaaaaaaaaaaaaaa" };

function cluster(variables: object = AWS, app = newApp()) {
  const stack: any = createStack(app, defineEnvironment("shop", { ...variables, cluster_name: "shop" } as any));
  return { app, stack, connections: (stack.connections ?? stack.burst.network.connections) as Connections };
}

/** The rules that a connection made, as `direction group <- or -> other group, protocol and ports`. */
function rulesIn(template: Template) {
  const short = (id: string) =>
    id.replace(
      /^\$\{.*?\.(?:outputs\.cross-stack-output-aws_\w+?(?=network|cluster|database))?|(\.?id(_\w+)?)?\}$/g,
      "",
    );
  return ["ingress", "egress"].flatMap((way) =>
    template
      .all(`aws_vpc_security_group_${way}_rule`)
      .filter(({ description }) => description.startsWith("From "))
      .map(
        (rule) =>
          `${way} ${short(rule.security_group_id)} ${short(rule.referenced_security_group_id)} ${rule.ip_protocol} ${rule.from_port}-${rule.to_port}`,
      ),
  );
}

test.each([
  ["Talos", AWS, ["network_sg_worker"]],
  ["Talos with no workers", { ...AWS, worker_count: 0 }, ["network_sg_control-plane", "network_sg_worker"]],
  ["EKS", EKS, ["cluster.vpc_config[0].cluster_security_group_"]],
  ["pools of a cluster on premises", HYBRID, ["burst_worker"]],
])("on %s, a database admits exactly the nodes that run pods", (_, variables, groups) => {
  const { stack, connections } = cluster(variables);
  expect(connections.allowTo(DATABASE, 5432)).toBe(connections.allowTo({ ...DATABASE }, 5432));
  expect(rulesIn(Template.of(stack))).toEqual(groups.map((group) => `ingress ${DATABASE.id} ${group} tcp 5432-5432`));
});

test("a group that may reach the nodes is also let out", () => {
  const { stack, connections } = cluster();
  connections.allowFrom(DATABASE, { protocol: "udp", port: 30000, lastPort: 32767 });
  connections.allowFrom(DATABASE, { protocol: "all" });
  expect(rulesIn(Template.of(stack))).toEqual([
    `ingress network_sg_worker ${DATABASE.id} -1 undefined-undefined`,
    `ingress network_sg_worker ${DATABASE.id} udp 30000-32767`,
    `egress ${DATABASE.id} network_sg_worker -1 undefined-undefined`,
    `egress ${DATABASE.id} network_sg_worker udp 30000-32767`,
  ]);
});

test("the rule goes in the later of two stacks, so neither waits for the other's result", () => {
  const app = newApp();
  const earlier = new SecurityGroup(stackInAws(app, "earlier"), "cache", {});
  const { stack, connections } = cluster(AWS, app);
  const later = new SecurityGroup(stackInAws(app, "later"), "database", { vpcId: stack.network.vpcId });
  connections.allowTo(earlier, 6379);
  connections.allowTo(later, 5432);
  const stacks = Object.entries(synthApp(app)).map(([name, template]) => [
    name,
    template.after,
    rulesIn(template).map((rule) => rule.split(" ").at(-1)),
  ]);
  expect(stacks.sort()).toEqual([
    ["earlier", [], []],
    ["later", ["shop"], ["5432-5432"]],
    ["shop", ["earlier"], ["6379-6379"]],
  ]);
});

test("what cannot work is refused", () => {
  const { stack, connections } = cluster();
  const group = (scope: Construct, config = {}) => new SecurityGroup(scope, "db", config);
  const [first, twin] = [group(stack), group(new Construct(stack, "other"))];
  const inline = group(new Construct(stack, "inline"), { ingress: [{ fromPort: 1, toPort: 1, protocol: "tcp" }] });
  connections.allowTo(first, 5432);
  expect(() => connections.allowTo(twin, 5432)).toThrow(
    "name: another peer is also called db; pass a name for this one",
  );
  expect(connections.allowTo(twin, 5432, { name: "twin" })).toHaveLength(1);
  expect(() => connections.allowTo(inline, 1)).toThrow(
    "peer: has inline ingress rules, so each deploy would remove this one",
  );
  expect(() => connections.allowTo({ id: first.id }, 1)).toThrow("name: a token cannot be part of an address");
  expect(() => connections.allowTo({ id: "database" }, 1)).toThrow('peer.id = "database": not an id of this kind');
  expect(() => connections.allowTo(DATABASE, 70000)).toThrow("port = 70000: use a whole number from 0 to 65535");
  expect(() => connections.allowTo(DATABASE, { port: 9, lastPort: 8 })).toThrow("lastPort = 8: below the first port");
  expect(() => connections.allowTo(DATABASE, { protocol: "icmp", port: 8 })).toThrow(
    'port = 8: the protocol "icmp" has no ports',
  );
  expect(() => connections.allowTo(DATABASE, {})).toThrow("port: missing");
});
