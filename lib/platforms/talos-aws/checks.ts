import { isDeepStrictEqual } from "node:util";
import { EVERYWHERE } from "../../core/cidr";
import type { Claim } from "../../core/claims";
import { isExampleHost } from "../../core/names";
import { namesWithRole, NODE_ROLES, nodeNameProblems, type NodeRole } from "../../core/nodes";
import { given, ifSet, problem, under, warning, type Problem } from "../../core/problems";
import { adminRangeWarnings, awsProblems, securityGroupProblems, talosVpcProblems } from "../../features/aws/checks";
import { awsNameClaims } from "../../features/aws/claims";
import { eventQueueClaims } from "../../features/aws/event-queues";
import { clusterProblems } from "../../features/cluster/checks";
import { userDataProblems } from "../../features/images/checks";
import { talosProblems } from "../../features/talos/checks";
import { allPatches, patchedConfigProblems } from "../../features/talos/patch-checks";
import { talosInstanceTypeRule } from "../../modules/aws/rules/instance-types";
import { healthCheckProblems, nodePortProblems } from "../../modules/aws/rules/load-balancer";
import { adminRangeCountRule } from "../../modules/aws/rules/network";
import { listedZoneRule } from "../../modules/aws/rules/regions";
import { metadataTagKeyRule } from "../../modules/aws/rules/tags";
import { adminRules, talosGroups } from "../../modules/aws/security-groups";
import { CONTROL_PLANES, omniPatchRule } from "../../modules/omni/rules";
import { talosAwsMachines } from "./machines";
import type { TalosAwsSpec } from "./resolve";
import { talosAwsWorkloadProblems } from "./workload-checks";

/** The name of Omni's machine set for the workers that are in no pool. */
export const FIXED_WORKERS = "fixed-workers";

function nodeProblems({ nodes, aws }: TalosAwsSpec): Problem[] {
  const each = Object.entries(nodes).flatMap(([name, { role, instanceType, availabilityZone }]) => [
    ...problem([name, "instanceType"], talosInstanceTypeRule(role)(instanceType)),
    ...given(
      ["availability_zones"],
      ifSet([name, "availabilityZone"], availabilityZone, listedZoneRule(aws.availabilityZones)),
    ),
  ]);
  return under(["nodes"], nodeNameProblems(nodes), each);
}

function loadBalancerProblems(spec: TalosAwsSpec): Problem[] {
  const {
    aws,
    talos,
    loadBalancer: { internal, crossZone, healthCheck },
  } = spec;
  const zones = aws.availabilityZones.length;
  const needsSubnets = aws.existingVpc?.publicSubnetIds.length === 0 && !internal;
  return [
    ...adminRangeWarnings(aws),
    ...problem(["aws", "adminCidrs"], adminRangeCountRule(aws.adminCidrs.length, zones)),
    ...given(
      ["nlb_internal"],
      problem(
        ["aws", "existingVpc", "publicSubnetIds"],
        needsSubnets && "a public load balancer needs public subnets; list them, or set nlb_internal = true",
      ),
    ),
    ...given(["health_check_interval"], under(["loadBalancer", "healthCheck"], healthCheckProblems(healthCheck))),
    ...warning(
      ["loadBalancer", "crossZone"],
      !crossZone &&
        talos.controlPlaneCount < zones &&
        "a zone with no control plane cannot answer; turn this on, or have a control plane in each zone",
    ),
  ];
}

function terraformProblems(spec: TalosAwsSpec): Problem[] {
  const { aws, autoscaler, loadBalancer } = spec;
  return [
    ...loadBalancerProblems(spec),
    ...NODE_ROLES.flatMap((role) => userDataProblems(spec, role)),
    ...warning(
      ["loadBalancer", "internal"],
      loadBalancer.internal &&
        !aws.existingVpc &&
        "Terraform must reach the load balancer, and nothing is connected to a new VPC; before the first deploy, apply with -target=terraform_data.network_ready and connect the VPC to your network",
    ),
    ...warning(
      ["aws", "existingVpc"],
      aws.existingVpc &&
        autoscaler === "karpenter" &&
        "Karpenter cannot choose how its nodes are named; if the VPC has a DHCP domain of its own, set the private subnets' hostname type to resource name",
    ),
  ];
}

function refuseKarpenter({ autoscaler }: TalosAwsSpec, why: string): Problem[] {
  return problem(["autoscaler"], autoscaler === "karpenter" && `${why}; use "cluster-autoscaler"`);
}

function sharedVolumeAdvice({ nodes }: TalosAwsSpec, role: NodeRole): string | false {
  const names = namesWithRole(nodes, role);
  const without = names.filter((name) => !nodes[name]?.hasDataVolume);
  return (
    without.length > 0 &&
    without.length < names.length &&
    `in Omni a role's nodes share their patches, so Talos will look in vain for a data volume on ${without.join(", ")}; give all of them one, or none`
  );
}

/** Omni configures a machine set as a whole, and which machine is which node is not known until it joins. */
function sharedSettingProblems({ nodes }: TalosAwsSpec, role: NodeRole): Problem[] {
  const [first = "", ...others] = namesWithRole(nodes, role);
  const valueOf = (name: string, setting: "labels" | "taints" | "patches"): unknown =>
    Object.entries(nodes[name]?.[setting] ?? {});
  return (["labels", "taints", "patches"] as const).flatMap((setting) => {
    const other = others.find((name) => !isDeepStrictEqual(valueOf(name, setting), valueOf(first, setting)));
    const fix = role === "worker" ? ", or use a pool whose min_size is its max_size" : "";
    return problem(
      ["nodes", other ?? "", setting],
      other &&
        `in Omni a role's nodes share their config, and ${first} has other ${setting}; give all of them the same${fix}`,
    );
  });
}

function omniProblems(spec: TalosAwsSpec): Problem[] {
  const { omniEndpoint: endpoint, identity, pools } = spec;
  return [
    ...warning(
      ["omniEndpoint"],
      endpoint && isExampleHost(new URL(endpoint).hostname) && "this is an example name; use your Omni's",
    ),
    ...refuseKarpenter(
      spec,
      "Omni needs instance tags in the metadata service, and EC2 then rejects Karpenter's tag keys",
    ),
    ...Object.keys(identity.tags ?? {}).flatMap((key) => problem(["identity", "tags", key], metadataTagKeyRule(key))),
    ...allPatches(spec).flatMap(({ patch, path }) => problem(path, omniPatchRule(patch))),
    ...NODE_ROLES.flatMap((role) => sharedSettingProblems(spec, role)),
    ...[CONTROL_PLANES, FIXED_WORKERS].flatMap((name) =>
      problem(["pools", name], name in pools && "fixed nodes have this name in Omni; choose another"),
    ),
    ...NODE_ROLES.flatMap((role) => warning(["nodes"], sharedVolumeAdvice(spec, role))),
  ];
}

const NO_ADDONS = 'talos_management = "manual" installs no add-on';

function manualProblems(spec: TalosAwsSpec): Problem[] {
  return [
    ...loadBalancerProblems(spec),
    ...refuseKarpenter(spec, `Karpenter's pools are objects in the cluster, and ${NO_ADDONS}`),
    ...Object.entries(spec.addons).flatMap(([name, { isCustomized }]) =>
      problem(["addons", name], isCustomized && `${NO_ADDONS}; remove these settings`),
    ),
    ...Object.entries(spec.pools).flatMap(([name, { scaleUpAt, spot, gpu }]) => [
      ...problem(["pools", name, "scaleUpAt"], scaleUpAt && `it needs placeholder pods, and ${NO_ADDONS}; remove this`),
      ...warning(["pools", name, "spot"], spot && `${NO_ADDONS}; install aws-node-termination-handler yourself`),
      ...warning(["pools", name, "instanceTypes"], gpu && `${NO_ADDONS}; install nvidia-device-plugin yourself`),
    ]),
    ...under(["fixedWorkerCount"], nodePortProblems(spec.nodes)),
    ...given(
      ["nlb_internal"],
      problem(
        ["aws", "adminCidrs"],
        spec.aws.adminCidrs.includes(EVERYWHERE) &&
          !spec.loadBalancer.internal &&
          `a node in maintenance mode obeys anyone, so ${EVERYWHERE} would give it and its AWS role away; list your own addresses`,
      ),
    ),
  ];
}

const BY_MANAGEMENT = { terraform: terraformProblems, omni: omniProblems, manual: manualProblems };

function ruleProblems({ aws, management, fixedWorkerCount }: TalosAwsSpec): Problem[] {
  const builtIn = adminRules({ ...aws, workerTalosApi: fixedWorkerCount > 0, portPerNode: management === "manual" });
  return given(["talos_management"], securityGroupProblems(aws, talosGroups(management !== "omni"), builtIn));
}

export function talosAwsProblems(spec: TalosAwsSpec): Problem[] {
  return [
    ...clusterProblems(spec),
    ...talosProblems(spec),
    ...awsProblems(spec),
    ...given(["talos_management"], BY_MANAGEMENT[spec.management](spec)),
    ...nodeProblems(spec),
    ...ruleProblems(spec),
    ...patchedConfigProblems(spec, () => talosAwsMachines(spec)),
    ...talosVpcProblems(spec),
    ...talosAwsWorkloadProblems(spec),
  ];
}

export function talosAwsClaims(spec: TalosAwsSpec): Claim[] {
  const { identity, omniEndpoint } = spec;
  return [
    ...awsNameClaims(spec, Object.keys(spec.pools)),
    ...eventQueueClaims(spec),
    ...(omniEndpoint
      ? [{ variable: "cluster_name", what: `the cluster ${identity.clusterName} in ${omniEndpoint}` }]
      : []),
  ];
}
