import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { BURST, POOL } from "../../support/hybrid";
import { METAL, server } from "../../support/on-premises";
import { describeUpstream } from "../../support/upstream";
import { checkNothingLeft, checkPlanIsEmpty, checkUserData, createExistingVpc, inventory, Rig } from "../rig";
import { checkNodeConfigs } from "../rig/on-premises";
import { byName, trippedGuards } from "../support/guards";
import { expectNoTrace, keyInCluster, releases } from "../support/hybrid";
import { readConfig } from "../support/on-premises";
import { changeOf, configs, realChanges, review } from "../support/plans";

const SITE = { ...METAL, nodes: { "cp-01": server(31), "wn-01": server(34) } };
const NODES = Object.keys(SITE.nodes);
const GROUP = "aws_autoscaling_group.pool_extra";
const TEMPLATE = "aws_launch_template.pool_extra_template";
const NO_AWS = { region: undefined, availability_zones: undefined };

describeUpstream("a bare-metal cluster that gains pools in AWS and loses them", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name: "edits", variables: JSON.stringify(SITE), images: [{ talosVersion: "1.12.10" }] });
    await rig.apply();
  });
  afterAll(() => rig?.stop());
  let account: string[];
  let calls: number;
  let otherVpc: Awaited<ReturnType<typeof createExistingVpc>>;

  test("KubeSpan is turned on without a reboot", async () => {
    await rig.edit({ enable_kubespan: true });
    await rig.apply();
    expect(rig.talos.calls.filter(({ rebooted, mode }) => rebooted || mode === "staged")).toEqual([]);
    const configs = Object.values(await checkNodeConfigs(rig)).map(readConfig);
    expect(configs.map(({ machine }) => machine.network.kubespan.enabled)).toEqual([true, true]);
    calls = rig.talos.calls.length;
  });

  test("a pool is only additions, and no machine hears of it", async () => {
    await rig.edit({ ...BURST, availability_zones: ["eu-west-1b"] });
    otherVpc = await createExistingVpc(rig.aws, ["eu-west-1b"]);
    account = await inventory(rig.aws);
    const plan = await rig.plan();
    expect(realChanges(plan)).toHaveProperty([GROUP]);
    expect(new Set(Object.values(plan.changes))).toEqual(new Set(["create"]));
    await rig.apply(["rig.tfplan"]);
    expect(rig.talos.calls).toHaveLength(calls);
    expect(await checkUserData(rig)).toHaveLength(1);
  });

  test("the autoscaler's resizing is no change", async () => {
    const group = { AutoScalingGroupName: "edits-extra", DesiredCapacity: 2 };
    await new AutoScaling(rig.aws.config).setDesiredCapacity(group);
    await checkPlanIsEmpty(rig);
  });

  test("a zone in front, a second pool and the site's address each change only their own resources", async () => {
    const plan = await rig.planEdit({
      availability_zones: ["eu-west-1a", "eu-west-1b"],
      worker_pools: { extra: POOL, more: POOL },
      site_cidrs: ["192.168.7.7/32"],
    });
    expect(realChanges(plan)).toEqual({
      "aws_subnet.burst_eu-west-1a": "create",
      "aws_route_table_association.burst_routes_eu-west-1a": "create",
      [GROUP]: "update",
      "aws_launch_template.pool_more_template": "create",
      "aws_autoscaling_group.pool_more": "create",
      "aws_vpc_security_group_ingress_rule.burst_kubespan_from_0-0-0-0-0": "delete",
      "aws_vpc_security_group_ingress_rule.burst_kubespan_from_192-168-7-7-32": "create",
      "helm_release.autoscaler": "update",
    });
  });

  test("a new Talos version changes the template and the configs, and replaces nothing", async () => {
    const plan = await rig.planEdit({ talos_version: "v1.12.10" });
    expect(realChanges(plan)).toEqual({ ...configs(NODES, "update"), [TEMPLATE]: "update", [GROUP]: "update" });
    expect(review(plan)).toMatchObject({ exitCode: 0, markdown: expect.stringContaining("Running nodes stay") });
  });

  test("Kubernetes is not upgraded, and the VPC cannot be swapped or renumbered", async () => {
    const { vpc_id, public_subnet_ids } = otherVpc;
    const existing_vpc = { vpc_id, public_subnet_ids };
    expect((await rig.planEdit({ kubernetes_version: "1.34.2" })).error).toContain("upgrade-k8s --to 1.34.2");
    const { error } = await rig.planEdit({ existing_vpc });
    expect(error).toContain(`existing_vpc cannot change on a deployed cluster: it was "unset" and is now "${vpc_id}"`);
    expect(error).toContain('vpc_cidr cannot change on a deployed cluster: it was "10.0.0.0/16" and is now "unset"');
  });

  test("the region cannot change, nor go together with the pools", async () => {
    const moved = await rig.planEdit({ region: "eu-west-2", availability_zones: ["eu-west-2b"] });
    expect(moved.error).toContain(
      'region cannot change on a deployed cluster: it was "eu-west-1" and is now "eu-west-2"',
    );
    const dropped = await rig.planEdit({ ...NO_AWS, worker_pools: undefined });
    expect(dropped.error).toContain("Provider configuration not present");
  });

  test("a replaced key reaches its Secret and restarts its controller, and the plan shows neither key", async () => {
    const old = await keyInCluster(rig, "cluster-autoscaler");
    const plan = await rig.plan(["-replace=aws_iam_access_key.cluster_autoscaler_key"]);
    expect(realChanges(plan)).toEqual({
      "aws_iam_access_key.cluster_autoscaler_key": "replace",
      "helm_release.cluster_autoscaler_secret": "update",
      "helm_release.autoscaler": "update",
    });
    const { output } = await rig.apply(["rig.tfplan"]);
    const renewed = await keyInCluster(rig, "cluster-autoscaler");
    expect(renewed.secret).not.toBe(old.secret);
    for (const { secret } of [old, renewed]) expectNoTrace(plan.output + review(plan).markdown + output, secret);
  });

  test("removing the pools, and then the region, leaves the site as it was", async () => {
    const { secret } = await keyInCluster(rig, "cloud-controller");
    await rig.edit({ worker_pools: undefined });
    expect(trippedGuards((await rig.plan()).error)).toEqual([byName("groups_guard", "extra", "remove_pools")]);
    await rig.edit({ remove_pools: ["extra"] });
    const plan = await rig.plan();
    expect(new Set(Object.values(plan.changes))).toEqual(new Set(["delete"]));
    expectNoTrace(plan.output, secret);
    const { output } = await rig.apply(["rig.tfplan"]);
    expect(output.indexOf("helm_release.cloud_controller_manager: Destroying")).toBeGreaterThan(
      output.indexOf(`${GROUP}: Destruction complete`),
    );
    expect(rig.talos.calls).toHaveLength(calls);
    expect(await releases(rig)).toEqual(["cilium", "pod-check"]);
    expect(await checkNothingLeft(rig, account)).toEqual([]);
    await rig.edit(NO_AWS);
    await checkPlanIsEmpty(rig);
  });

  test("pools may then return in another VPC", async () => {
    const { vpc_id, public_subnet_ids } = otherVpc;
    const existing_vpc = { vpc_id, public_subnet_ids };
    const plan = await rig.planEdit({ ...BURST, availability_zones: ["eu-west-1b"], existing_vpc });
    expect(Object.keys(realChanges(plan)).filter((address) => /^aws_(vpc|subnet|route)\./.test(address))).toEqual([]);
    expect(changeOf(plan, GROUP).after.vpc_zone_identifier).toEqual(public_subnet_ids);
  });
});
