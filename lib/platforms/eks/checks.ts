import { overlaps } from "../../core/cidr";
import type { Claim } from "../../core/claims";
import { eachEntry, given, problem, under, warning, type Problem } from "../../core/problems";
import { hasToken } from "../../core/tokens";
import { autoNodesClaims, autoNodesProblems } from "../../features/auto-nodes/checks";
import { adminRangeWarnings, awsProblems, securityGroupProblems } from "../../features/aws/checks";
import { awsNameClaims } from "../../features/aws/claims";
import { eventQueueClaims } from "../../features/aws/event-queues";
import { clusterProblems, releaseProblems } from "../../features/cluster/checks";
import { delegatesPrefixes } from "../../modules/aws/eks/pod-limits";
import {
  EKS_GROUPS,
  eksAdminRangesRule,
  eksAdminRules,
  eksZonesRule,
  managedGroupProblems,
  SYSTEM_POOL,
} from "../../modules/aws/eks/rules";
import { addressesPerZone } from "../../modules/aws/rules/network";
import type { EksSpec } from "./resolve";

/** The approximate number of addresses that one large node reserves for its pods. */
const FEW_ADDRESSES = 250;

function vpcRangeProblems({ aws: { vpcCidr }, serviceCidr }: EksSpec): Problem[] {
  if (!vpcCidr || hasToken(vpcCidr)) return [];
  const overlap =
    overlaps(serviceCidr, vpcCidr) && `${serviceCidr} overlaps vpc_cidr (${vpcCidr}); change one of the two`;
  return [
    ...given(["vpc_cidr", "existing_vpc"], problem(["serviceCidr"], overlap)),
    ...warning(
      ["aws", "vpcCidr"],
      addressesPerZone(vpcCidr) < FEW_ADDRESSES &&
        `on EKS each pod takes an address, and a zone has ${addressesPerZone(vpcCidr)}; widen it before the first deploy`,
    ),
  ];
}

/** A tenant's VMs and their roles come from templates that vCluster Platform runs, which this stack cannot change. */
function tenantWarnings({ autoNodes, identity }: EksSpec): Problem[] {
  if (!Object.values(autoNodes?.providers ?? {}).some(({ cloud }) => cloud === "aws")) return [];
  const message = "does not reach what auto_nodes makes in AWS; set it in templates of your own";
  return (["permissionsBoundary", "kmsKeyArn"] as const).flatMap((name) =>
    warning(["identity", name], identity[name] && message),
  );
}

export function eksProblems(spec: EksSpec): Problem[] {
  const { aws, systemNodes, autoNodes } = spec;
  return [
    ...clusterProblems(spec),
    ...awsProblems(spec),
    ...adminRangeWarnings(aws),
    ...problem(["aws", "availabilityZones"], eksZonesRule(aws.availabilityZones)),
    ...problem(["aws", "adminCidrs"], eksAdminRangesRule(aws.adminCidrs)),
    ...vpcRangeProblems(spec),
    ...securityGroupProblems(aws, EKS_GROUPS, eksAdminRules(aws.adminCidrs)),
    ...under(["systemNodes"], managedGroupProblems(SYSTEM_POOL, systemNodes)),
    ...warning(
      ["systemNodes", "minSize"],
      systemNodes.minSize === 1 && "DNS and the autoscaler stop while the one node is down; use 2 or more",
    ),
    ...eachEntry(["pools"], spec.pools, ({ maxPods }) =>
      warning(
        ["maxPods"],
        maxPods !== undefined &&
          !delegatesPrefixes(spec.eksAddons["vpc-cni"]?.values) &&
          "pods beyond an instance's addresses never start; keep this within them, or set ENABLE_PREFIX_DELEGATION in the vpc-cni add-on's env",
      ),
    ),
    ...releaseProblems(spec, [SYSTEM_POOL]),
    ...(autoNodes ? autoNodesProblems(spec, autoNodes) : []),
    ...tenantWarnings(spec),
  ];
}

export function eksClaims(spec: EksSpec): Claim[] {
  return [
    ...awsNameClaims(spec, [SYSTEM_POOL, ...Object.keys(spec.groups)]),
    ...eventQueueClaims(spec),
    ...(spec.autoNodes ? autoNodesClaims(spec.autoNodes) : []),
  ];
}
