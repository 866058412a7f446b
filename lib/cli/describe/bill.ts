import { sortedUnique } from "../../core/collections";
import { code } from "../review/markdown";
import { blocks, instances, type Value } from "./blocks";
import { mostOf, pools, type Pool } from "./layout";

/** What is billed, in Markdown, and how much of it there is with every pool at its least and at its most. */
export type Row = readonly [what: string, least: number | string, most: number | string];

const fixed = (what: string, amount: number, unit = ""): Row[] =>
  amount > 0 ? [[what, `${amount}${unit}`, `${amount}${unit}`]] : [];

const total = (values: readonly [string, Value][], key: string): number =>
  values.reduce((sum, [, value]) => sum + value.at(key).number, 0);

function ec2Rows(nodes: [string, Value][]): Row[] {
  const kinds = nodes.map(([, node]) => `${code(node.at("instance_type").text)} ${node.at("role").text} nodes`);
  return [
    ...sortedUnique(kinds).flatMap((kind) => fixed(`EC2: ${kind}`, kinds.filter((each) => each === kind).length)),
    ...fixed("EBS gp3: fixed nodes' system disks", total(nodes, "root_volume_size"), " GiB"),
  ];
}

function poolRows(pool: Pool): Row[] {
  const { min, max, volumeGiB } = pool;
  const name = `pool ${code(pool.name)}`;
  const rows: Row[] = [[`Nodes of ${name}: ${code(pool.types)}${pool.spot ? ", spot" : ""}`, min, mostOf(pool)]];
  if (volumeGiB) {
    const most = max === undefined ? `${volumeGiB} GiB for each node` : `${max * volumeGiB} GiB`;
    rows.push([`EBS gp3: system disks of ${name}`, `${min * volumeGiB} GiB`, most]);
  }
  if (pool.publicAddresses) rows.push([`Public IPv4 addresses of ${name}`, min, mostOf(pool)]);
  return rows;
}

function balancerRows(stack: Value, variables: Value): Row[] {
  const balancers = blocks(stack, "aws_lb");
  // The load balancer controller makes one for vCluster Platform.
  const forTenants = Number(variables.at("auto_nodes").raw !== undefined);
  const exposed = balancers.filter((balancer) => !balancer.at("internal").raw).length + forTenants;
  return [
    ...fixed("Network load balancers, and their traffic", balancers.length + forTenants),
    ...fixed("Public IPv4 addresses of load balancers", exposed * variables.at("availability_zones").items.length),
  ];
}

function proxmoxRows(vms: [string, Value][]): Row[] {
  return [
    ...fixed("Proxmox: cores", total(vms, "cores")),
    ...fixed("Proxmox: memory", total(vms, "memory"), " MiB"),
    ...fixed("Proxmox: disks", total(vms, "size"), " GiB"),
  ];
}

type Rows = (made: [string, Value][], stack: Value, variables: Value) => Row[];

const counted =
  (what: string): Rows =>
  (made) =>
    fixed(what, made.length);

const BILLED: Readonly<Record<string, Rows>> = {
  aws_eks_cluster: counted("EKS control planes"),
  aws_instance: ec2Rows,
  aws_ebs_volume: (made) => fixed("EBS gp3: data volumes", total(made, "size"), " GiB"),
  aws_lb: (_, stack, variables) => balancerRows(stack, variables),
  aws_nat_gateway: counted("NAT gateways, and their traffic"),
  aws_eip: counted("Elastic IP addresses"),
  aws_kms_key: counted("KMS keys"),
  aws_cloudwatch_log_group: counted("CloudWatch log groups, by size"),
  aws_sqs_queue: counted("SQS queues, by request"),
  proxmox_virtual_environment_vm: proxmoxRows,
};

/** Types that cost nothing by themselves. Groups' nodes are in the pools' rows. */
const FREE = new RegExp(
  [
    "^(talos|helm|kubernetes|terraform|null|random|tls|local|proxmox|azuread)_",
    "^azurerm_(resource_group|role_)",
    "^aws_(iam_|lb_|eks_|autoscaling_|launch_template|cloudwatch_event_|sqs_queue_policy|volume_attachment)",
    "^aws_(vpc$|vpc_security_group|(default_)?security_group|subnet|route$|route_table|internet_gateway)",
  ].join("|"),
);

export function billableRows(stack: Value, variables: Value): Row[] {
  const servers = variables.at("nodes").entries.filter(([, node]) => node.at("install_disk").raw);
  const unknown = stack.at("resource").entries.filter(([type]) => !(type in BILLED) && !FREE.test(type));
  return [
    ...fixed("Servers of your own", servers.length),
    ...Object.entries(BILLED).flatMap(([type, rows]) => rows(instances(stack, type), stack, variables)),
    ...pools(stack, variables).flatMap(poolRows),
    ...unknown.flatMap(([type]) => fixed(`${code(type)}, which may be billed`, instances(stack, type).length)),
  ];
}
