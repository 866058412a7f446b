import { parse } from "yaml";
import * as steps from "../rig";
import { supplyConfigs } from "../rig/management";
import { byName } from "../support/guards";
import { realChanges } from "../support/plans";
import { clients, fixedNodes } from "../support/talos-aws";

const AWKWARD = "$HOME ${a} $${b} %{c} {{ .d }}";
const BATCH = "TF_VAR_worker_config_big_batch";
const NODES = { "cp-01": { role: "control-plane" }, "wn-01": { role: "worker", data_volume_size: 20 } };
const VARIABLES = {
  cluster_name: "hand",
  environment: "dev",
  talos_management: "manual",
  enable_kubespan: true,
  region: "eu-west-1",
  availability_zones: ["eu-west-1a"],
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  allowed_admin_cidrs: ["192.168.7.0/24"],
  config_patches: [{ machine: { nodeAnnotations: { note: AWKWARD } } }],
  nodes: NODES,
  worker_pools: {
    "big-batch": {
      instance_types: ["m5.large"],
      min_size: 1,
      max_size: 4,
      labels: { tier: "1", fast: "on" },
      taints: ["workload=batch:NoSchedule", "bare:NoExecute"],
    },
  },
};

describe('talos_management = "manual"', () => {
  let rig: steps.Rig;
  let before: string[];
  let configs: Record<string, string>;
  const group = async () => (await clients(rig).groups.describeAutoScalingGroups({})).AutoScalingGroups![0]!;
  const planWith = (config: string | undefined) => {
    rig.env[BATCH] = config;
    return rig.plan().finally(() => (rig.env[BATCH] = configs["big-batch.pool"]));
  };

  beforeAll(async () => {
    rig = await steps.Rig.start({ name: "manual", variables: JSON.stringify(VARIABLES) });
    before = await steps.inventory(rig.aws);
    await rig.deploy();
  });
  afterAll(() => rig?.stop());

  test("needs only AWS; fixed nodes boot with no config, and the pool launches nothing yet", async () => {
    expect(Object.keys(rig.stack.terraform.required_providers)).toEqual(["aws"]);
    expect((await steps.readUserData(rig.aws)).map(({ text }) => text)).toEqual(["", "", ""]);
    expect(await group()).toMatchObject({ MinSize: 0, MaxSize: 0, Instances: [] });
  });

  test("each node's endpoint leads to that node's Talos API alone, and only admins may use it", async () => {
    const { ec2, elb } = clients(rig);
    const [balancer] = (await elb.describeLoadBalancers({})).LoadBalancers!;
    const { Listeners } = await elb.describeListeners({ LoadBalancerArn: balancer!.LoadBalancerArn });
    const rules = (await ec2.describeSecurityGroupRules({})).SecurityGroupRules!;
    const admitting = (group: string, port: number) =>
      rules.filter(
        (rule) => rule.GroupId === group && !rule.IsEgress && rule.FromPort! <= port && port <= rule.ToPort!,
      );
    const endpoints = (await rig.outputs()).talos_node_endpoints;
    const nodes = await fixedNodes(rig);
    expect(endpoints).toEqual({ "cp-01": `${balancer!.DNSName}:50101`, "wn-01": `${balancer!.DNSName}:51001` });
    for (const [name, node] of Object.entries(nodes)) {
      const port = Number(endpoints[name].split(":")[1]);
      const { TargetGroupArn } = Listeners!.find(({ Port }) => Port === port)!.DefaultActions![0]!;
      const { TargetHealthDescriptions: targets } = await elb.describeTargetHealth({ TargetGroupArn });
      expect(targets!.map(({ Target }) => Target)).toEqual([{ Id: node.InstanceId, Port: 50000 }]);
      const [front] = balancer!.SecurityGroups!;
      expect(admitting(front!, port).map((rule) => rule.CidrIpv4)).toEqual(["192.168.7.0/24"]);
      const sources = admitting(node.SecurityGroups![0]!.GroupId!, 50000).map(
        (rule) => rule.ReferencedGroupInfo?.GroupId,
      );
      expect(sources).toContain(front);
    }
  });

  test("talconfig names the real addresses, and makes valid configs with the user's text as typed", async () => {
    const { talconfig, nlb_dns_name: host } = await rig.outputs();
    const nodes = await fixedNodes(rig);
    expect(parse(talconfig)).toMatchObject({
      endpoint: `https://${host}:6443`,
      additionalMachineCertSans: [host],
      nodes: [
        { hostname: "cp-01", controlPlane: true, ipAddress: nodes["cp-01"]!.PrivateIpAddress },
        { hostname: "wn-01", controlPlane: false, ipAddress: nodes["wn-01"]!.PrivateIpAddress },
        { hostname: "big-batch.pool", controlPlane: false },
      ],
    });
    configs = await supplyConfigs(rig);
    for (const config of Object.values(configs)) {
      expect(steps.configDocuments(config)[0]!.machine).toMatchObject({
        nodeAnnotations: { note: AWKWARD },
        network: { kubespan: { enabled: true } },
      });
    }
    expect(Object.keys(configs).filter((name) => configs[name]!.includes("UserVolumeConfig"))).toEqual(["wn-01"]);
  });

  test("a config that is not the pool's is refused, and not shown", async () => {
    expect((await planWith(configs["cp-01"])).error).toContain("whose machine.type is worker");
    const { error, output } = await planWith(configs["wn-01"]!.replace("auto: stable", "hostname: wn-01"));
    for (const lack of ["label tier=1", "label fast=on", "taint workload=batch:NoSchedule", "taint bare:NoExecute"]) {
      expect(error).toContain(`lacks the pool's ${lack}`);
    }
    expect(error).toContain("has a fixed hostname");
    expect(output).not.toContain(steps.configDocuments(configs["wn-01"]!)[0]!.machine.token);
  });

  test("with its config the pool launches labelled and tainted nodes, and a further plan is empty", async () => {
    await rig.apply();
    expect(await group()).toMatchObject({ MinSize: 1, MaxSize: 4, Instances: [expect.anything()] });
    const { text } = (await steps.readUserData(rig.aws)).find(({ kind }) => kind === "launch template")!;
    const { machine } = steps.configDocuments(text)[0]!;
    expect(machine.nodeLabels).toEqual({ "cdktf-clusters/pool": "big-batch", tier: "1", fast: "on" });
    expect(machine.kubelet.extraConfig.registerWithTaints).toHaveLength(2);
    await steps.checkPlanIsEmpty(rig);
  });

  test("forgetting the config afterwards fails the plan", async () => {
    expect((await planWith(undefined)).error).toContain(
      `would terminate because it was given no config. Set ${BATCH}.`,
    );
  });

  test("one more node and new versions touch no other node", async () => {
    const nodes = { "db-01": { role: "worker", data_volume_size: 0 }, ...NODES };
    expect(realChanges(await rig.planEdit({ nodes, kubernetes_version: "1.35.0" }))).toEqual({
      'aws_instance.compute_node["db-01"]': "create",
      'aws_lb_listener.nlb_node_listener["db-01"]': "create",
      'aws_lb_target_group.nlb_node["db-01"]': "create",
      'aws_lb_target_group_attachment.nlb_node_target["db-01"]': "create",
    });
  });

  test("nodes are guarded, and talos_management is pinned", async () => {
    expect((await rig.planEdit({ nodes: { "cp-01": NODES["cp-01"] } })).error).toContain(
      byName("compute_guard", "wn-01"),
    );
    const omni = { talos_management: "omni", omni_endpoint: "https://omni.example.com", allowed_admin_cidrs: [] };
    expect((await rig.planEdit(omni)).error).toContain('it was "manual" and is now "omni"');
  });

  test("a new label needs a new config, and a refresh gives the talconfig for it", async () => {
    await rig.edit({
      worker_pools: { "big-batch": { ...VARIABLES.worker_pools["big-batch"], labels: { tier: "2" } } },
    });
    expect((await rig.plan()).error).toContain("lacks the pool's label tier=2");
    rig.env[BATCH] = undefined;
    await rig.apply(["-refresh-only"]);
    expect((await rig.outputs()).talconfig).toContain('tier: "2"');
    expect(await group()).toMatchObject({ MinSize: 1, MaxSize: 4 });
  });

  test("a destroy needs no config, and leaves nothing", async () => {
    rig.env[BATCH] = undefined;
    await steps.unprotectAndDestroy(rig);
    await steps.checkNothingLeft(rig, before);
  });
});
