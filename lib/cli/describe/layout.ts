import { blocks, instances, referredTo, type Value } from "./blocks";

export interface FixedNode {
  readonly name: string;
  readonly role: string;
  /** A zone, a Proxmox host or the site. */
  readonly place: string;
  /** Equal for nodes that differ only in name. */
  readonly size: string;
}

export interface Pool {
  readonly name: string;
  readonly kind: string;
  readonly types: string;
  readonly spot: boolean;
  readonly min: number;
  /** Absent if only `limits` bound it. */
  readonly max?: number;
  readonly limits?: string;
  readonly zones: readonly string[];
  readonly volumeGiB?: number;
  readonly publicAddresses?: boolean;
  readonly ofTenant?: boolean;
}

export function fixedNodes(stack: Value, variables: Value): FixedNode[] {
  const placed = new Map(instances(stack, "terraform_data").filter(([, value]) => value.at("zone").raw));
  const inAws = instances(stack, "aws_instance").map(([name, node]) => ({
    name,
    role: node.at("role").text,
    place: placed.get(name)?.at("zone").text ?? variables.at("region").text,
    size: node.at("instance_type").text,
  }));
  if (inAws.length > 0) return inAws;
  const vms = new Map(instances(stack, "proxmox_virtual_environment_vm").filter(([, vm]) => vm.at("cores").raw));
  return variables.at("nodes").entries.map(([name, node]) => {
    const vm = vms.get(name);
    return {
      name,
      role: node.at("role").text,
      place: vm ? `Proxmox host ${vm.at("host").text}` : "Your site",
      size: vm ? `${vm.at("cores").text} cores, ${vm.at("memory").text} MiB` : "server",
    };
  });
}

const listed = (values: readonly Value[]): string => values.map(({ text }) => text).join(", ");

function launchSettings(template: Value): Pick<Pool, "volumeGiB" | "publicAddresses"> {
  return {
    volumeGiB: template.at("block_device_mappings", 0, "ebs", "volume_size").number,
    publicAddresses: template.at("network_interfaces", 0, "associate_public_ip_address").text === "true",
  };
}

function autoScalingGroups(stack: Value, variables: Value): Pool[] {
  return blocks(stack, "aws_autoscaling_group").map((group) => {
    const template = referredTo(stack, "aws_launch_template", group);
    const mixed = group.at("mixed_instances_policy");
    const overrides = mixed.at("launch_template", "override").items;
    return {
      name: group.at("name").text.replace(`${variables.at("cluster_name").text}-`, ""),
      kind: "Auto Scaling group",
      types: listed((overrides.length > 0 ? overrides : [template]).map((each) => each.at("instance_type"))),
      spot: mixed.at("instances_distribution", "on_demand_percentage_above_base_capacity").raw === 0,
      min: group.at("min_size").number,
      max: group.at("max_size").number,
      zones: group.at("vpc_zone_identifier").zones,
      ...launchSettings(template),
    };
  });
}

function managedNodeGroups(stack: Value, variables: Value): Pool[] {
  return blocks(stack, "aws_eks_node_group").map((group) => {
    const name = group.at("node_group_name").text;
    const own = variables.at("worker_pools", name, "availability_zones");
    return {
      name,
      kind: "managed node group",
      types: listed(group.at("instance_types").items),
      spot: group.at("capacity_type").text === "SPOT",
      min: group.at("scaling_config", "min_size").number,
      max: group.at("scaling_config", "max_size").number,
      zones: (own.raw ? own : variables.at("availability_zones")).zones,
      ...launchSettings(referredTo(stack, "aws_launch_template", group)),
    };
  });
}

const LIMIT_UNITS: Readonly<Record<string, string>> = { cpu: "vCPUs", memory: "of memory", "nvidia.com/gpu": "GPUs" };

function limitsOf(limits: Value): Pick<Pool, "max" | "limits"> {
  const others = limits.entries.filter(([name]) => name !== "nodes");
  return {
    max: limits.at("nodes").raw === undefined ? undefined : limits.at("nodes").number,
    limits: others.map(([name, most]) => `${most.text} ${LIMIT_UNITS[name] ?? name}`).join(", ") || undefined,
  };
}

function karpenterPools(stack: Value): Pool[] {
  return stack.at("locals").entries.flatMap(([, objects]) => {
    const ofKind = (kind: string): Value | undefined =>
      objects.entries.find(([, object]) => object.at("kind").text === kind)?.[1];
    const [pool, nodeClass] = [ofKind("NodePool"), ofKind("EC2NodeClass")];
    if (!pool || !nodeClass) return [];
    const requirements = pool.at("spec", "template", "spec", "requirements").items;
    const required = (key: string): string =>
      listed(
        requirements.filter((each) => each.at("key").text.endsWith(key)).flatMap((each) => each.at("values").items),
      );
    return {
      name: pool.at("metadata", "name").text,
      kind: "Karpenter",
      types: required("/instance-type") || `category ${required("/instance-category")}`,
      spot: required("/capacity-type").includes("spot"),
      min: 0,
      ...limitsOf(pool.at("spec", "limits")),
      zones: nodeClass.at("spec", "subnetSelectorTerms").zones,
      volumeGiB: nodeClass.at("spec", "blockDeviceMappings", 0, "ebs", "volumeSize").number,
    };
  });
}

/** These are in a chart's values, so the variables are easier to read than the stack. */
function tenantPools(variables: Value): Pool[] {
  return variables.at("auto_nodes", "tenants").entries.flatMap(([tenant, settings]) =>
    settings.at("pools").entries.map(([name, pool]) => ({
      name: `${tenant}/${name}`,
      kind: `tenant's VMs from ${pool.at("provider").text}`,
      types: listed(pool.at("node_types").items) || "the provider's types",
      spot: false,
      min: pool.at("quantity").number,
      ...limitsOf(pool.at("limits")),
      ...(pool.at("quantity").raw !== undefined && { max: pool.at("quantity").number }),
      zones: [],
      ofTenant: true,
    })),
  );
}

export function pools(stack: Value, variables: Value): Pool[] {
  return [
    ...managedNodeGroups(stack, variables),
    ...autoScalingGroups(stack, variables),
    ...karpenterPools(stack),
    ...tenantPools(variables),
  ];
}

/** A pool's upper bound in words. */
export function mostOf({ max, limits }: Pool): string {
  if (max === undefined) return limits ? `as many as fit ${limits}` : "no limit";
  return limits ? `${max}, within ${limits}` : String(max);
}
