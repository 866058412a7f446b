import type { Rig } from "../rig";
import { valuesOf } from "../rig/project";
import { byName, guardsHold, trippedGuards } from "./guards";
import { RECOVERY_PAGE } from "./lock-outs";
import { each, realChanges } from "./plans";
import { clients, fixedNodes } from "./talos-aws";

const LOCKED_OUT = ["-target=terraform_data.network_ready"];
const NO_CAPACITY =
  "<Response><Errors><Error><Code>VcpuLimitExceeded</Code><Message>No more vCPUs</Message></Error></Errors></Response>";

/** For a deployed envs/aws.tfvars. */
export function guardsHoldOnAws(rig: () => Rig) {
  const errorOf = async (edit: object, args?: string[]) => (await rig().planEdit(edit, args)).error;

  test("a worker with a data volume is added", async () => {
    await rig().edit({ worker_count: 1 });
    await rig().apply();
    expect(await fixedNodes(rig())).toHaveProperty("wn-01");
  });

  test("the command for a locked-out administrator changes access, and nothing that is pinned or in use", async () => {
    await rig().edit({ allowed_admin_cidrs: ["198.51.100.0/24"] });
    const changed = Object.keys(realChanges(await rig().plan(LOCKED_OUT)));
    expect(changed.filter((address) => !address.startsWith("aws_vpc_security_group_ingress_rule."))).toEqual([]);
    await rig().apply(["rig.tfplan"]);
    const admitted = async (range: string) => {
      const { SecurityGroupRules: rules } = await clients(rig()).ec2.describeSecurityGroupRules({});
      return rules!.filter(({ CidrIpv4 }) => CidrIpv4 === range).length;
    };
    expect(await admitted("198.51.100.0/24")).toBe(3);
    // Terraform leaves a removed rule out of a run with -target, so the next deploy closes the old address.
    await rig().apply();
    expect([await admitted("198.51.100.0/24"), await admitted("203.0.113.10/32")]).toEqual([3, 0]);
    const error = await errorOf({ vpc_cidr: "10.1.0.0/16", availability_zones: ["eu-west-1a"] }, LOCKED_OUT);
    expect(error).toContain('vpc_cidr cannot change on a deployed cluster: it was "10.0.0.0/16"');
    expect(error).toContain("Node cp-02 is in eu-west-1b, which is no longer listed");
  });

  test("a pool is renamed, or given to the other autoscaler, only if remove_pools names it", async () => {
    const { general, batch } = (await valuesOf(rig().variables)).worker_pools;
    const guard = (pool: string) => byName("groups_guard", pool, "remove_pools");
    const renamed = { worker_pools: { web: general, batch } };
    expect(trippedGuards(await errorOf(renamed))).toEqual([guard("general")]);
    const karpenter = {
      autoscaler: "karpenter",
      worker_pools: { general: { instance_types: ["m6i.large"], max_size: 3 } },
    };
    expect(trippedGuards(await errorOf({ ...karpenter, remove_pools: ["batch"] }))).toEqual([guard("general")]);
    expect(realChanges(await rig().planEdit({ ...renamed, remove_pools: ["general"] }))).toMatchObject({
      "aws_autoscaling_group.pool_general": "delete",
      "aws_autoscaling_group.pool_web": "create",
    });
  });

  test("another environment replaces no queue unless the command names it", async () => {
    const edit = { environment: "prod" };
    expect(await errorOf(edit)).toMatch(/The queue demo-events\S* would be deleted with its messages, to make prod-/);
    const queues = ["aws_sqs_queue.sqs_events", "aws_sqs_queue.sqs_events_dlq"];
    const plan = await rig().planEdit(
      edit,
      queues.map((queue) => `-replace=${queue}`),
    );
    expect(Object.keys(realChanges(plan)).filter((address) => plan.changes[address] === "replace")).toEqual(queues);
  });

  test("no volume shrinks", async () => {
    const error = await errorOf({ worker_volume_size: 100, root_volume_size: 40 });
    expect(error).toContain("would shrink the data volume of wn-01 from 200 to 100 GiB");
    expect(error).toContain("would shrink the root volume of cp-01 from 50 to 40 GiB, cp-02");
  });

  test("a control plane changes its type only while the others keep the quorum", async () => {
    const role = "control-plane";
    const nodes = { "cp-01": { role, instance_type: "m6i.large" }, "cp-02": { role }, "cp-03": { role } };
    const edit = { worker_count: undefined, nodes: { ...nodes, "wn-01": { role: "worker" } } };
    expect(realChanges(await rig().planEdit(edit))).toMatchObject({ 'aws_instance.compute_node["cp-01"]': "update" });
    const other = { InstanceIds: [(await fixedNodes(rig()))["cp-02"]!.InstanceId!] };
    await clients(rig()).ec2.stopInstances(other);
    const error = await errorOf(edit);
    await clients(rig()).ec2.startInstances(other);
    expect(error).toContain("may stop cp-01, which leaves 1 of 3 control planes running");
  });

  test("the manual's command replaces two dead control planes while Kubernetes is down", async () => {
    const targets = /tf apply (-target=aws_instance[^`]*)/.exec(RECOVERY_PAGE)![1]!.match(/-target=\S+/g)!;
    const [dead, nodes] = [["cp-02", "cp-03"], await fixedNodes(rig())];
    const stopped = { InstanceIds: dead.map((name) => nodes[name]!.InstanceId!) };
    await clients(rig()).ec2.stopInstances(stopped);
    const replace = dead.map((name) => `-replace=aws_instance.compute_node["${name}"]`);
    const plan = await rig().planEdit({ rebuild_nodes: dead }, [...targets, ...replace]);
    await clients(rig()).ec2.startInstances(stopped);
    expect(realChanges(plan)).toMatchObject(each("aws_instance.compute_node", dead, "replace"));
  });

  guardsHold(rig, {
    machine: "aws_instance.compute_node",
    volume: "aws_ebs_volume.ebs_data",
    guards: { node: "compute_guard", volume: "ebs_guard" },
    controlPlanes: (count) => ({ control_plane_count: count }),
    refuse: refuseInstance,
    running: async (of) => Object.keys(await fixedNodes(of)),
  });
}

/** Has EC2 refuse to launch a node, until the result is called. */
export function refuseInstance({ aws }: Rig, node: string) {
  aws.shims.unshift(async (request, next) =>
    request.action === "RunInstances" &&
    Object.values(request.params).some((value) => String(value).endsWith(`-${node}`))
      ? { status: 400, headers: {}, body: NO_CAPACITY }
      : next(request),
  );
  return () => void aws.shims.shift();
}
