import { PROXMOX, vm } from "../../support/on-premises";
import { proxmoxOf } from "../rig/on-premises";
import { die } from "../rig/proxmox/errors";
import { SMALL_TALOS } from "./clusters";
import { VM } from "./proxmox";
import type { Model, Platform } from "./random-edits";
import { clients, fixedNodes, tagsOf } from "./talos-aws";

const shared = ({ environment, protection, remove, rebuild }: Model) => ({
  environment,
  enable_deletion_protection: protection,
  remove_nodes: remove,
  rebuild_nodes: rebuild,
  cni: "flannel",
});

const workersOf = ({ workers }: Model, node: (name: string) => object) =>
  Object.fromEntries(
    Object.entries(workers).map(([name, hasData]) => [name, { ...node(name), data_volume_size: hasData ? 10 : 0 }]),
  );

export const ON_PROXMOX: Platform = {
  machine: VM,
  hasPools: false,
  variables: (model) => ({
    ...PROXMOX,
    ...shared(model),
    nodes: { "cp-01": vm(31), ...workersOf(model, (name) => vm(33 + Number(name.slice(-1)))) },
  }),
  live: async (rig) =>
    Object.fromEntries(
      [...proxmoxOf(rig).vms.values()].map(({ serial, config }) => [
        serial,
        config.name!.replace("edits-", "").replace("-data", "/data"),
      ]),
    ),
  sabotage(rig, fails) {
    proxmoxOf(rig).duringTask = () => void (fails() && die("out of space"));
    return () => (proxmoxOf(rig).duringTask = undefined);
  },
};

const WRITES = /^(RunInstances|TerminateInstances|(Create|Attach|Detach|Delete)Volume|CreateAutoScalingGroup)$/;
const DENIED = "<Response><Errors><Error><Code>Blocked</Code><Message>Not now</Message></Error></Errors></Response>";

export const ON_AWS: Platform = {
  machine: "aws_instance.compute_node",
  hasPools: true,
  variables: (model) => ({
    ...SMALL_TALOS,
    ...shared(model),
    control_plane_count: undefined,
    worker_count: undefined,
    nodes: { "cp-01": { role: "control-plane" }, ...workersOf(model, () => ({ role: "worker" })) },
    worker_pools: Object.fromEntries(
      model.pools.map((name) => [name, { instance_types: ["m6i.large"], min_size: 0, max_size: 2 }]),
    ),
    remove_pools: model.removePools,
  }),
  async live(rig) {
    const { ec2, groups, sqs } = clients(rig);
    const volumes = (await ec2.describeVolumes({})).Volumes!.map(({ VolumeId, Tags }) => [VolumeId, tagsOf(Tags).Name]);
    return Object.fromEntries([
      ...Object.entries(await fixedNodes(rig)).map(([name, { InstanceId }]) => [InstanceId, name]),
      ...volumes.flatMap(([id, name]) => (name?.endsWith("-data") ? [[id, `${name.slice(6, -5)}/data`]] : [])),
      ...(await groups.describeAutoScalingGroups({})).AutoScalingGroups!.map((group) => [
        group.AutoScalingGroupARN,
        group.AutoScalingGroupName!.replace("small-", ""),
      ]),
      ...((await sqs.listQueues({})).QueueUrls ?? []).map((url) => [url, "queue"]),
      ...(await ec2.describeVpcs({})).Vpcs!.map(({ VpcId }) => [VpcId, "network"]),
    ]);
  },
  sabotage({ aws }, fails) {
    aws.shims.unshift(async (request, next) =>
      WRITES.test(request.action) && fails() ? { status: 400, headers: {}, body: DENIED } : next(request),
    );
    return () => void aws.shims.shift();
  },
};
