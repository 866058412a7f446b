import { isExampleRange, overlaps } from "../../core/cidr";
import type { Claim } from "../../core/claims";
import { asWarnings, eachEntry, eachItem, given, problem, under, warning, type Problem } from "../../core/problems";
import { hasToken, known } from "../../core/tokens";
import { siteRules } from "../../modules/aws/burst-network";
import { patchProblems } from "../../modules/talos/assembler";
import type { AwsClusterSpec, AwsSpec } from "../../spec/cluster";
import { awsProblems, securityGroupProblems, talosVpcProblems } from "../aws/checks";
import { awsNameClaims } from "../aws/claims";
import { eventQueueClaims, eventQueueOf } from "../aws/event-queues";
import { userDataProblems } from "../images/checks";
import type { OnPremisesSpec } from "../on-premises/resolve";
import { clusterRangeProblems } from "../talos/checks";
import { burstPatchAdvice, burstPatchRule } from "./patch-rules";

/** Returns the spec if the cluster has pools, and so a VPC and IAM users. `region` alone keeps only the provider. */
export function withPoolsInAws(spec: OnPremisesSpec): (OnPremisesSpec & AwsClusterSpec) | undefined {
  return spec.aws && Object.keys(spec.pools).length > 0 ? { ...spec, aws: spec.aws } : undefined;
}

/** Returns whether the backups have an IAM user, which needs `region` even if there are no pools. */
const backsUpToAws = ({ workloads }: OnPremisesSpec): boolean => workloads.etcdBackup?.needsKey === false;

/** Rejects an on-premises range that overlaps the pods, the Services or the pools' VPC. `what` names the range. */
export function siteRangeProblems(spec: OnPremisesSpec, cidr: string, what: string): Problem[] {
  const vpc = withPoolsInAws(spec)?.aws.vpcCidr;
  const overlap =
    vpc && !hasToken(vpc) && overlaps(vpc, cidr) && `${vpc} overlaps ${what} (${cidr}); give the VPC another range`;
  return [
    ...clusterRangeProblems(spec.talos, cidr, what),
    ...given(["existing_vpc"], problem(["aws", "vpcCidr"], overlap)),
  ];
}

function subnetProblems({ existingVpc: vpc }: AwsSpec): Problem[] {
  if (!vpc) return [];
  const [isPublic, isPrivate] = [vpc.publicSubnetIds, vpc.privateSubnetIds].map(({ length }) => length > 0);
  const advice = isPublic
    ? "the workers go in the public subnets; remove one of the two lists"
    : "the workers get no public address, so they must reach each of your nodes on UDP 51820; route or forward it";
  return [
    ...problem(["publicSubnetIds"], !isPublic && !isPrivate && "list one subnet in each zone"),
    ...warning(["privateSubnetIds"], isPrivate && advice),
  ];
}

function siteCidrAdvice(cidrs: readonly string[]): string[] {
  if (cidrs.length === 0)
    return ["your nodes cannot open a tunnel to a worker; list your site's addresses, or remove this"];
  return known(cidrs)
    .filter(isExampleRange)
    .map((cidr) => `${cidr} is an example range; replace it with your site's`);
}

function networkProblems(spec: OnPremisesSpec & AwsClusterSpec): Problem[] {
  return [
    ...awsProblems(spec),
    ...given(["existing_vpc"], under(["aws", "existingVpc"], subnetProblems(spec.aws))),
    ...talosVpcProblems(spec),
    ...securityGroupProblems(spec.aws, ["worker"], siteRules(spec.siteCidrs)),
    ...(spec.siteCidrs ? siteCidrAdvice(spec.siteCidrs) : []).flatMap((advice) => warning(["siteCidrs"], advice)),
  ];
}

export function burstProblems(spec: OnPremisesSpec): Problem[] {
  const { talos, pools, aws } = spec;
  if (Object.keys(pools).length === 0) {
    if (aws && (backsUpToAws(spec) || eventQueueOf(spec))) return awsProblems({ ...spec, aws });
    return warning(
      ["aws", "region"],
      aws && "nothing is made there without worker_pools; remove this once a deploy has removed them",
    );
  }
  const ofTalos = [
    ...problem(
      ["kubespan"],
      !talos.kubespan && "worker_pools are in AWS, and join only over KubeSpan; set this to true",
    ),
    ...patchProblems(talos, burstPatchRule, "worker"),
    ...asWarnings(patchProblems(talos, burstPatchAdvice, "worker")),
  ];
  return [
    ...under(["talos"], ofTalos),
    ...eachEntry(["pools"], pools, ({ patches }) => eachItem(["patches"], patches, burstPatchRule)),
    ...userDataProblems(spec, "worker"),
    ...(aws ? networkProblems({ ...spec, aws }) : []),
  ];
}

export function burstClaims(spec: OnPremisesSpec): Claim[] {
  const { aws, pools } = spec;
  const hasNames = withPoolsInAws(spec) || backsUpToAws(spec);
  return [...(aws && hasNames ? awsNameClaims({ ...spec, aws }, Object.keys(pools)) : []), ...eventQueueClaims(spec)];
}
