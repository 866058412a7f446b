import { SqsQueue } from "@cdktf/provider-aws/lib/sqs-queue";
import { defineEnvironment, EksStack, HelmChart, LoadBalancer, Network, PodRole, Sqs } from "../../../lib";
import { newApp, printedBy, stackInAws, synthApp } from "../../support/apps";
import { EKS } from "../../support/eks";
import { Template } from "../../support/template";

const identity = { clusterName: "mine", environment: "dev" };
const docs = [{ Action: ["s3:GetObject"], Resource: "arn:aws:s3:::docs/*" }];

function eks() {
  const app = newApp();
  const stack = new EksStack(app, defineEnvironment("shop", { ...EKS, platform: "eks", cluster_name: "shop" }));
  const role = (name: string, scope: any = stack) => new PodRole(scope, name, { cluster: stack.cluster, name });
  return { app, stack, role };
}

test("the first role keeps a policy's name, and each further one puts its own before it, in any stack", () => {
  const { app, role } = eks();
  role("api").grant("docs", docs);
  role("web").grant("Docs", docs);
  role("jobs", stackInAws(app, "more")).grant("docs", docs);
  const names = Object.values(synthApp(app)).flatMap((template) =>
    template.all("aws_iam_policy").map(({ name }) => name),
  );
  expect(names.filter((name) => /docs/i.test(name)).sort()).toEqual(["shop-docs", "shop-jobs-docs", "shop-web-Docs"]);
});

test("a role cannot have two policies of one name, and attaches a managed one once", () => {
  const api = eks().role("api");
  api.grant("docs", docs);
  expect(() => api.grant("docs", docs)).toThrow('shop/api: name = "docs": the role already has a policy of this name');
  expect(api.grantPolicy("arn:aws:iam::aws:policy/ReadOnlyAccess")).toBe(api.grantManaged("ReadOnlyAccess"));
  expect(api.instanceProfile()).toBe(api.instanceProfile());
});

test("a role serves several service accounts, and the first keeps its address", () => {
  const { stack, role } = eks();
  const api = role("api");
  expect(api.associate("api", "shop")).toBe(api.associate("api", "shop"));
  api.associate("api", "staging");
  api.associate("cron.daily", "shop");
  const blocks = Object.entries(Template.of(stack).blocks("aws_eks_pod_identity_association"));
  expect(
    blocks
      .filter(([id]) => id.startsWith("api_"))
      .map(([id, block]) => `${id} ${block.namespace}/${block.service_account}`),
  ).toEqual([
    "api_association shop/api",
    "api_association_shop_cron__daily shop/cron.daily",
    "api_association_staging_api staging/api",
  ]);
});

test("a service account cannot have two roles, nor two releases one name", () => {
  const { stack, role } = eks();
  for (const name of ["first", "second"]) role(name).associate("api", "shop");
  new HelmChart(stack, "mine", { chart: { name: "karpenter", repository: "oci://r.corp.net", version: "1.0.0" } });
  expect(() => Template.of(stack)).toThrow(
    "shop/second/association: shop/first/association also makes the role association of api; give one of them another name\n" +
      "shop/mine/Resource: shop/karpenter/Resource also makes the Helm release karpenter; give one of them another name",
  );
});

test("a second Sqs needs a name", () => {
  const twice = (second: object) =>
    Template.alone((stack) => [new Sqs(stack, "a", identity), new Sqs(stack, "b", { ...identity, ...second })]);
  expect(() => twice({})).toThrow(
    "own/b/events: own/a/events also makes the queue dev-events; give one of them another name",
  );
  expect(
    twice({ name: "jobs" })
      .all("aws_sqs_queue")
      .map(({ name }) => name)
      .sort(),
  ).toEqual(["dev-events", "dev-events-dlq", "jobs", "jobs-dlq"]);
  expect(() => twice({ name: "a b" })).toThrow('own/b: name = "a b": use 1 to 76 letters');
});

test("one name is no collision in another VPC or region", () => {
  const template = Template.alone((stack) => {
    for (const id of ["a", "b"]) new Network(stack, id, { ...identity, availabilityZones: ["eu-west-1a"] });
    new Sqs(stack, "sqs", identity);
    new SqsQueue(stack, "far", { name: "dev-events", region: "us-east-1" });
  });
  expect([template.all("aws_security_group").length, template.all("aws_sqs_queue").length]).toEqual([6, 3]);
});

test("between stacks it is a warning, unless their providers tell them apart", () => {
  const app = newApp();
  new Sqs(stackInAws(app, "a"), "sqs", identity);
  new Sqs(stackInAws(app, "b"), "sqs", identity);
  new Sqs(stackInAws(app, "c", { profile: "other" }), "sqs", identity);
  new Sqs(stackInAws(app, "d", { region: "us-east-1" }), "sqs", identity);
  expect(printedBy(() => app.synth())).toEqual([
    expect.stringMatching(/^warning: b\/sqs\/events_dlq: a\/sqs\/events_dlq also makes the queue dev-events-dlq; /),
    expect.stringMatching(/^warning: b\/sqs\/events: a\/sqs\/events also makes the queue dev-events; /),
  ]);
});

test("a load balancer serves a role's nodes once", () => {
  const network = {
    vpcId: "vpc-1",
    internalLoadBalancer: true,
    loadBalancerSubnetIds: ["a"],
    loadBalancerSecurityGroupId: "b",
  };
  const api = new LoadBalancer(stackInAws(newApp(), "own"), "api", { ...identity, network });
  api.serve({ a: { role: "control-plane", instanceId: "i-1" } });
  api.serve({ b: { role: "worker", instanceId: "i-2" } });
  expect(() => api.serve({ c: { role: "worker", instanceId: "i-3" } })).toThrow(
    "own/api: already serves these nodes' ports; pass all",
  );
});
