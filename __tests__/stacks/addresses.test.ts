/**
 * The addresses under which users' state holds things that cannot be made again without loss. No snapshot update
 * changes this file. An address here may change only together with a `moved` block from the old one.
 */
import type { Template } from "../support/template";
import { shipped, synth } from "../support/variables";

/** Every address, with the keys of blocks whose instances are written out, and those that a `moved` block leads from. */
function reachable(template: Template) {
  const instances = template.addresses.flatMap((address) => {
    const { for_each } = template.at(address);
    return typeof for_each === "object" ? Object.keys(for_each).map((key) => `${address}["${key}"]`) : [];
  });
  return [...template.addresses, ...instances, ...(template.json.moved ?? []).map(({ from }: any) => from)];
}

const keyed = (address: string, keys: string[]) => keys.map((key) => `${address}["${key}"]`);

const network = (zones: string[]) => [
  "aws_vpc.network_vpc",
  "aws_eip.network_vpc_nat_address",
  "aws_nat_gateway.network_vpc_nat",
  ...zones.flatMap((zone) => [`aws_subnet.network_vpc_private_${zone}`, `aws_subnet.network_vpc_public_${zone}`]),
];

const talosOnAws = (nodes: string[]) => [
  ...keyed("terraform_data.pinned", [
    "platform",
    "cluster_name",
    "region",
    "vpc_cidr",
    "existing_vpc",
    "talos_management",
  ]),
  ...keyed("terraform_data.pinned", ["pod_cidr", "service_cidr", "nlb_internal", "cluster_endpoint_host", "cni"]),
  ...["aws_instance.compute_node", "terraform_data.compute_placement", "terraform_data.compute_guard"].flatMap(
    (address) => keyed(address, nodes),
  ),
  "aws_ebs_volume.ebs_data",
  "terraform_data.ebs_guard",
  "aws_lb.nlb",
  "aws_security_group.network_sg_control-plane",
  "aws_security_group.network_sg_worker",
  "aws_security_group.network_sg_load-balancer",
  "aws_iam_role.iam_control-plane",
  "aws_iam_role.iam_worker",
  "aws_sqs_queue.sqs_events",
  "aws_sqs_queue.sqs_events_dlq",
  "talos_machine_secrets.talos_secrets",
  "terraform_data.talos_secrets_contract",
  "talos_machine_bootstrap.cluster_bootstrap",
  "helm_release.cilium",
  "helm_release.cloud_controller",
  "helm_release.lb_controller",
];

const THREE_ZONES = ["eu-west-1a", "eu-west-1b", "eu-west-1c"];

const EKS = [
  ...keyed("terraform_data.pinned", ["platform", "cluster_name", "region", "vpc_cidr", "existing_vpc", "service_cidr"]),
  ...keyed("terraform_data.cluster_guard", ["cluster", "secrets-key"]),
  "aws_eks_cluster.cluster",
  "aws_kms_key.cluster_secrets",
  "aws_iam_role.cluster_role",
  "aws_cloudwatch_log_group.cluster_logs",
  "aws_eks_access_entry.cluster_admin",
  "aws_eks_node_group.system",
  "aws_iam_role.node_role",
  "aws_iam_role.karpenter_node_role",
  "helm_release.karpenter_crds",
  "helm_release.karpenter",
  "kubernetes_storage_class_v1.gp3",
  "terraform_data.cluster_creator",
  "terraform_data.cluster_zones",
  "terraform_data.system_zones",
  'terraform_data.system_guard["system"]',
];

// on-premises.test.ts pins proxmox and metal, and the tests of Omni and Auto Nodes pin what is particular to them.
test.each([
  ["eks", [...network(THREE_ZONES), ...EKS, "helm_release.node_pool_general"]],
  ["auto-nodes", [...network(THREE_ZONES.slice(0, 2)), ...EKS]],
  [
    "omni",
    [
      ...network(THREE_ZONES),
      ...talosOnAws(["cp-01", "cp-02", "cp-03"]).filter(
        (address) => !/talos_(machine|secrets)|aws_lb|load-balancer/.test(address),
      ),
      "aws_autoscaling_group.pool_general",
    ],
  ],
  [
    "hybrid",
    [
      ...keyed("proxmox_virtual_environment_vm.vms_node", ["cp-01", "cp-02", "cp-03", "wn-01"]),
      'proxmox_virtual_environment_vm.vms_data["wn-01"]',
      "talos_machine_secrets.talos_secrets",
      "talos_machine_bootstrap.cluster_bootstrap",
      "aws_vpc.burst_vpc",
      "aws_security_group.burst_worker",
      "aws_autoscaling_group.pool_batch",
      "aws_autoscaling_group.pool_overflow",
      "aws_iam_user.cloud_controller",
      "aws_iam_user.cluster_autoscaler",
    ],
  ],
  [
    "aws",
    [
      ...network(THREE_ZONES),
      ...talosOnAws(["cp-01", "cp-02", "cp-03"]),
      "aws_autoscaling_group.pool_general",
      "aws_autoscaling_group.pool_batch",
      "aws_launch_template.pool_general_template",
      "aws_launch_template.pool_batch_template",
    ],
  ],
  [
    "af-south-1",
    [
      ...network(["af-south-1a"]),
      ...talosOnAws(["cp-01", "wn-01"]),
      'aws_ebs_volume.ebs_data["wn-01"]',
      'aws_volume_attachment.ebs_attachment["wn-01"]',
      'terraform_data.ebs_guard["wn-01/data"]',
    ],
  ],
])("%s keeps its stateful addresses", async (name, addresses) => {
  const present = reachable(synth(await shipped(name), name));
  expect(addresses.filter((address) => !present.includes(address))).toEqual([]);
});
