import { must, type Rig } from "../rig";

export const getJson = async (rig: Rig, ...what: string[]) =>
  JSON.parse((await must(rig.kubectl(["get", ...what, "--namespace", "kube-system", "--output", "json"]))).stdout);

export const manifestOf = async (rig: Rig, release: string) =>
  (await must(rig.helm(["get", "manifest", release, "--namespace", "kube-system"]))).stdout;

/** Helm drops a field that the API server does not know. This refuses it. */
export const validateStrictly = (rig: Rig, manifest: string) =>
  rig.kubectl(
    ["apply", "--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "-f", "-"],
    manifest,
  );

export const hasRealChart = (rig: Rig, release: string) =>
  rig.charts.some((chart) => chart.release === release && chart.real);

/** Every block of the stack of these types, as an address. */
export const addressesOf = (rig: Rig, ...types: string[]) =>
  types.flatMap((type) => {
    expect(Object.keys(rig.stack.resource)).toContain(type);
    return Object.keys(rig.stack.resource[type]).map((name) => `${type}.${name}`);
  });

/** Of the blocks of `types`, those that Terraform may destroy before the pool's release has gone. */
export async function destroyedTooEarly(rig: Rig, pool: string, types: string[]) {
  const graph = await rig.graph();
  const release = `helm_release.node_pool_${pool}`;
  return addressesOf(rig, ...types).filter(
    (address) => !address.startsWith("helm_release.node_pool_") && !graph.dependsOn(release, address),
  );
}

/** What both kinds of cluster need for Karpenter to drain and terminate an instance. */
export const KARPENTER_NEEDS = [
  ...["helm_release", "aws_iam_role", "aws_iam_policy", "aws_iam_role_policy_attachment", "aws_iam_instance_profile"],
  ...["aws_nat_gateway", "aws_eip", "aws_internet_gateway", "aws_route", "aws_route_table_association", "aws_subnet"],
  ...["aws_security_group", "aws_sqs_queue_policy", "aws_cloudwatch_event_target"],
];
