import { isMap } from "../../core/collections";
import { valueAt } from "../../core/problems";
import type { Requirement } from "../../modules/addons/karpenter/requirements";
import type { Priced } from "../../spec/layout";
import type { PoolUse } from "../prices/pools";
import { fieldOf, objectsOf } from "./objects";
import type { Resource } from "./resource";

type Side = "before" | "after";

/** What a resource is billed for: amounts of items, or a pool. An amount that the plan does not know is NaN. */
export type Usage = [Priced, number][] | PoolUse | "unknown";

/** Returns an attribute on one side of the plan. */
type Read = (path: string) => unknown;

interface Context {
  readonly read: Read;
  /** Returns the attributes of the launch template that has this name. */
  readonly template: (name: unknown) => Read;
  /** Returns the number of the resource's subnets. If they are yet to be created, it is taken to have one in each zone. */
  readonly subnets: (path: string) => number;
}

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const amount = (value: unknown): number => (value === undefined || value === null ? NaN : Number(value));

function launched(template: Read): Pick<PoolUse, "volumeGiB" | "publicAddresses"> {
  return {
    volumeGiB: amount(template("block_device_mappings.0.ebs.0.volume_size")),
    publicAddresses: template("network_interfaces.0.associate_public_ip_address") === "true",
  };
}

function group({ read, template }: Context): PoolUse {
  const ofTemplate = template(read("name"));
  const mixed = listIn(read("mixed_instances_policy.0.launch_template.0.override")).map((each) =>
    valueAt(each, ["instance_type"]),
  );
  return {
    ...launched(ofTemplate),
    min: amount(read("min_size")),
    max: amount(read("max_size")),
    instanceTypes: (mixed.length > 0 ? mixed : [ofTemplate("instance_type")]).map(String),
    spot: read("mixed_instances_policy.0.instances_distribution.0.on_demand_percentage_above_base_capacity") === 0,
  };
}

const USAGES: Readonly<Record<string, (context: Context) => Usage | undefined>> = {
  aws_instance: ({ read }) => [
    [{ instanceType: String(read("instance_type")) }, 1],
    ["gp3", amount(read("root_block_device.0.volume_size"))],
  ],
  aws_ebs_volume: ({ read }) => (read("type") === "gp3" ? [["gp3", amount(read("size"))]] : "unknown"),
  aws_nat_gateway: () => [["natGateway", 1]],
  aws_eip: () => [["publicIpv4", 1]],
  aws_kms_key: () => [["kmsKey", 1]],
  aws_eks_cluster: () => [["eksCluster", 1]],
  aws_lb: ({ read, subnets }) =>
    read("load_balancer_type") === "network"
      ? [
          ["loadBalancer", 1],
          ["publicIpv4", read("internal") ? 0 : subnets("subnets")],
        ]
      : "unknown",
  aws_vpc_endpoint: ({ read, subnets }) =>
    read("vpc_endpoint_type") === "Interface" ? [["vpcEndpoint", subnets("subnet_ids")]] : undefined,
  aws_autoscaling_group: group,
  aws_eks_node_group: ({ read, template }) => ({
    ...launched(template(`${String(read("cluster_name"))}-${String(read("node_group_name"))}`)),
    min: amount(read("scaling_config.0.min_size")),
    max: amount(read("scaling_config.0.max_size")),
    instanceTypes: listIn(read("instance_types")).map(String),
    spot: read("capacity_type") === "SPOT",
  }),
};

function karpenterPool(release: Resource, side: Side): Usage | undefined {
  const objects = objectsOf(release, side);
  if (!objects) return String(release.value("name")).startsWith("karpenter-pool-") ? "unknown" : undefined;
  const [pool, nodeClass] = ["NodePool", "EC2NodeClass"].map((kind) => objects.find((each) => each.kind === kind));
  if (!pool) return undefined;
  const limit = (name: string): unknown => valueAt(pool, ["spec", "limits", name]) ?? undefined;
  const [max, cpu, gpu] = ["nodes", "cpu", "nvidia.com/gpu"].map((name) =>
    limit(name) === undefined ? undefined : Number(limit(name)),
  );
  return {
    min: 0,
    max,
    limits: { cpu, gpu, memory: limit("memory")?.toString() },
    requirements: listIn(fieldOf(pool, "spec.template.spec.requirements"))
      .filter(isMap)
      .map(({ key, operator, values }): Requirement => ({
        key: String(key),
        operator: String(operator),
        values: listIn(values).map(String),
      })),
    volumeGiB: Number.parseFloat(String(fieldOf(nodeClass, "spec.blockDeviceMappings.0.ebs.volumeSize"))),
  };
}

function zonesIn(all: readonly Resource[], side: Side): number {
  return new Set(all.flatMap((each) => (each.type === "aws_subnet" && each[side]("availability_zone")) || [])).size;
}

/** Returns what a resource is billed for before or after the apply. One that only leaves the state is still billed. */
export function usageOf(resource: Resource, when: Side, all: readonly Resource[]): Usage | undefined {
  if (resource.action === (when === "before" ? "create" : "delete")) return undefined;
  const side = resource.action === "forget" ? "before" : when;
  if (resource.type === "helm_release") return karpenterPool(resource, side);
  const template = (name: unknown): Read => {
    const found = all.find((each) => each.type === "aws_launch_template" && each[side]("name") === name);
    return (path) => found?.[side](path);
  };
  const subnets = (path: string): number => listIn(resource[side](path)).length || zonesIn(all, side) || NaN;
  const usage = valueAt(USAGES, [resource.type]) as (typeof USAGES)[string] | undefined;
  return usage?.({ read: (path) => resource[side](path), template, subnets });
}
