import { parse } from "yaml";
import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, configDocuments, must, Rig, validateConfig } from "../rig";
import {
  destroyedTooEarly,
  getJson,
  hasRealChart,
  KARPENTER_NEEDS,
  manifestOf,
  validateStrictly,
} from "../support/karpenter";
import { clusters, status, untilStatus } from "../support/operations";
import { realChanges } from "../support/plans";

const GENERAL = { instance_categories: ["c", "m"], min_generation: 6, limits: { cpu: 100, memory: "400Gi", gpu: 0 } };
const BATCH = {
  instance_types: ["m7g.large", "m7g.xlarge"],
  spot: true,
  min_size: 0,
  max_size: 20,
  labels: { workload: "batch", tier: "on" },
  taints: ["workload=batch:NoSchedule", "slow:NoExecute"],
  availability_zones: ["eu-west-1b"],
  consolidation_policy: "WhenEmpty",
  expire_after: "Never",
};
const AWKWARD = 'a "quote", a \\, ${this} and {{ that }}';
const VARIABLES = {
  cluster_name: "talos",
  environment: "talos",
  region: "eu-west-1",
  availability_zones: ["eu-west-1b", "eu-west-1c"],
  single_nat_gateway: true,
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  allowed_admin_cidrs: ["203.0.113.10/32"],
  tags: { Note: AWKWARD },
  control_plane_count: 1,
  worker_count: 0,
  autoscaler: "karpenter",
  worker_pools: { general: GENERAL, batch: BATCH },
};
const ARM_AMI = "ami-0aaaa1111bbbb2222";

describeUpstream("Karpenter on Talos", () => {
  let rig: Rig, token: string, deployed: string;
  beforeAll(async () => {
    const images = [{ id: ARM_AMI, architecture: "arm64" as const }];
    rig = await Rig.start({ name: "talos", variables: JSON.stringify(VARIABLES), images });
    deployed = (await rig.apply()).output;
    token = parse((await rig.outputs()).machine_secrets).trustdinfo.token;
  });
  afterAll(() => rig?.stop());

  test.each(["general", "batch"])("pool %s passes the CRDs, and boots a valid worker config", async (pool) => {
    await must(validateStrictly(rig, await manifestOf(rig, `karpenter-pool-${pool}`)));
    const { spec } = await getJson(rig, "ec2nodeclass", pool);
    expect(spec).toMatchObject({
      amiFamily: "Custom",
      instanceProfile: "talos-talos-node-role-profile",
      tags: { Note: AWKWARD },
    });
    await validateConfig(spec.userData, "cloud");
    // What synth allows for a config with no patches.
    expect(spec.userData.length).toBeLessThan(4000);

    const [{ machine }] = configDocuments(spec.userData) as any[];
    const { template } = (await getJson(rig, "nodepool", pool)).spec;
    expect(machine).toMatchObject({ type: "worker", token });
    expect(machine.nodeLabels).toEqual(template.metadata.labels);
    expect(machine.kubelet.extraConfig.registerWithTaints).toEqual([
      ...(template.spec.taints ?? []),
      { key: "karpenter.sh/unregistered", effect: "NoExecute" },
    ]);
  });

  test("a maximum size is a limit on nodes and on CPU, and stated zones narrow the subnets", async () => {
    expect((await getJson(rig, "nodepool", "batch")).spec.limits).toEqual({ nodes: 20, cpu: 80 });
    expect((await getJson(rig, "ec2nodeclass", "batch")).spec.subnetSelectorTerms).toHaveLength(1);
  });

  test("nothing calls EKS, and the controller shares no host port with another", async () => {
    expect(rig.aws.requests.filter(({ service }) => service === "eks")).toEqual([]);
    if (!hasRealChart(rig, "karpenter")) return;
    const { items } = await getJson(rig, "deployments,daemonsets");
    const pods = items.map(({ spec }: any) => spec.template.spec).filter(({ hostNetwork }: any) => hostNetwork);
    const ports = pods
      .flatMap(({ containers }: any) => containers[0].ports ?? [])
      .map(({ containerPort }: any) => containerPort);
    expect(ports).toEqual([...new Set(ports)]);
    const { spec } = (await getJson(rig, "deployment", "karpenter")).spec.template;
    expect(spec).toMatchObject({ hostNetwork: true, nodeSelector: { "node-role.kubernetes.io/control-plane": "" } });
    expect(spec.containers[0].env).toEqual(
      expect.arrayContaining([
        { name: "CLUSTER_ENDPOINT", value: (await rig.outputs()).kubernetes_api_endpoint },
        { name: "AWS_REGION", value: "eu-west-1" },
        { name: "INTERRUPTION_QUEUE", value: "talos-interruptions" },
      ]),
    );
  });

  test("the status tells a pool that waits for a deploy, and an upgrade leaves its nodes to Karpenter", async () => {
    expect((await untilStatus(rig)).pools).toMatchObject(
      Array(2).fill({ replacedBy: "Karpenter", needsDeploy: false }),
    );
    await rig.edit({ talos_version: "v1.12.12" });
    const [{ pools }, { stdout }] = [
      await status(rig),
      await clusters(rig, "upgrade", "--dry-run", "--allow-quorum-loss"),
    ];
    await rig.edit({ talos_version: VARIABLES.talos_version });
    expect(pools).toMatchObject(Array(2).fill({ needsDeploy: true }));
    expect(stdout).toMatch(/2\. Drain cp-01.*\nNext, deploy[^]*Karpenter then replaces/);
  });

  test("a second plan is empty", () => checkPlanIsEmpty(rig));

  test("a new zone reaches the pool that states none, in place, and no plan shows the join token", async () => {
    const plan = await rig.planEdit({ availability_zones: ["eu-west-1a", ...VARIABLES.availability_zones] });
    const changes = Object.entries(realChanges(plan));
    expect(changes.filter(([, action]) => action !== "create" && action !== "update")).toEqual([]);
    expect(changes.filter(([address]) => address.startsWith("helm_release."))).toEqual([
      ["helm_release.node_pool_general", "update"],
    ]);
    const encoded = plan.json.resource_changes.find(({ address }: any) => address === "helm_release.node_pool_general")
      .change.before.set_sensitive[0].value;
    expect(atob(encoded)).toContain(token);
    for (const secret of [token, encoded.slice(0, 80)]) expect(deployed + plan.output).not.toContain(secret);
  });

  test("an image of the wrong architecture fails the plan", async () => {
    const { error } = await rig.planEdit({
      worker_pools: { general: { ...GENERAL, talos_ami: ARM_AMI }, batch: BATCH },
    });
    expect(error).toContain("Pool general: its instances are x86_64 and its image is arm64");
  });

  test("in Terraform's graph, all that Karpenter needs outlives the pool", async () => {
    const types = [...KARPENTER_NEEDS, "aws_instance", "aws_lb", "aws_lb_listener", "aws_lb_target_group_attachment"];
    const rules = ["aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule"];
    expect(await destroyedTooEarly(rig, "general", [...types, ...rules])).toEqual([]);
  });
});
