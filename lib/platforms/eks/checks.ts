import { overlaps } from "../../core/cidr";
import type { Claim } from "../../core/claims";
import { eachEntry, given, problem, under, warning, type Problem } from "../../core/problems";
import { hasToken } from "../../core/tokens";
import { autoNodesClaims, autoNodesProblems } from "../../features/auto-nodes/checks";
import { adminRangeWarnings, awsNameClaims, awsProblems } from "../../features/aws/checks";
import { clusterProblems, releaseProblems } from "../../features/cluster/checks";
import { delegatesPrefixes } from "../../modules/aws/eks/pod-limits";
import { eksAdminRangesRule, eksZonesRule, managedGroupProblems, SYSTEM_POOL } from "../../modules/aws/eks/rules";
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

export function eksProblems(spec: EksSpec): Problem[] {
  const { aws, systemNodes, autoNodes } = spec;
  return [
    ...clusterProblems(spec),
    ...awsProblems(spec),
    ...adminRangeWarnings(aws),
    ...problem(["aws", "availabilityZones"], eksZonesRule(aws.availabilityZones)),
    ...problem(["aws", "adminCidrs"], eksAdminRangesRule(aws.adminCidrs)),
    ...vpcRangeProblems(spec),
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
  ];
}

export function eksClaims(spec: EksSpec): Claim[] {
  return [
    ...awsNameClaims(spec, [SYSTEM_POOL, ...Object.keys(spec.groups)]),
    ...(spec.autoNodes ? autoNodesClaims(spec.autoNodes) : []),
  ];
}
