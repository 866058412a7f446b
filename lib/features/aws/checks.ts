import { EVERYWHERE, isExampleRange } from "../../core/cidr";
import { eachEntry, given, ifSet, problem, under, warning, type Problem } from "../../core/problems";
import { hasToken, isListToken, known } from "../../core/tokens";
import { placeOf } from "../../modules/aws/rules/account";
import { groupZoneProblems } from "../../modules/aws/rules/groups";
import { isExampleId } from "../../modules/aws/rules/ids";
import { ingressProblems, ingressWarnings, type IngressRule, type RuleGroup } from "../../modules/aws/rules/ingress";
import { addressesPerZone } from "../../modules/aws/rules/network";
import { partitionOf, regionOf } from "../../modules/aws/rules/regions";
import { isPortableTag, tagProblems, type ClusterIdentity } from "../../modules/aws/rules/tags";
import { mostPoolNodes } from "../../modules/pools/pool";
import type { AwsClusterSpec, AwsSpec, TalosClusterSpec } from "../../spec/cluster";
import { clusterRangeProblems } from "../talos/checks";
import { accountOf } from "./claims";
import { eventQueueWarnings } from "./event-queues";

export function exampleIdAdvice(id: string | undefined): string | undefined {
  return id && isExampleId(id) ? "this is an example id; replace it with your own" : undefined;
}

function tagAdvice(key: string, value: string): string | undefined {
  return isPortableTag(value, key)
    ? undefined
    : "only EC2 resources get this tag; for IAM, SQS and load balancers too, use letters, digits, spaces and _.:/=+-@";
}

function identityTagProblems({ tags = {}, project }: ClusterIdentity): Problem[] {
  return [
    ...under(["tags"], tagProblems(tags)),
    ...Object.entries(tags).flatMap(([key, value]) => warning(["tags", key], tagAdvice(key, value))),
    ...warning(["project"], project && tagAdvice("Project", project)),
  ];
}

/** Validates an existing VPC. A control plane in AWS needs private subnets, while pools can use public ones too. */
function existingVpcProblems(spec: AwsClusterSpec): Problem[] {
  const {
    aws: { existingVpc: vpc, availabilityZones: zones },
    hosting,
  } = spec;
  if (!vpc) return [];
  const perZone = (list: "privateSubnetIds" | "publicSubnetIds", isRequired: boolean): Problem[] =>
    problem(
      [list],
      (isRequired || vpc[list].length > 0) &&
        !isListToken(vpc[list]) &&
        vpc[list].length !== zones.length &&
        `${vpc[list].length} subnets for ${zones.length} availability_zones; list one in each zone`,
    );
  return [
    ...warning(["vpcId"], exampleIdAdvice(vpc.vpcId)),
    ...given(["availability_zones"], perZone("privateSubnetIds", hosting.inAws), perZone("publicSubnetIds", false)),
    ...problem(
      ["egressCidrs"],
      vpc.egressCidrs?.length === 0 && "nodes could not reach their endpoint; list a range, or leave it out",
    ),
  ];
}

/** Validates that the role, the boundary and the key are where the cluster is. A key may be another account's. */
function placeProblems({ aws, identity }: AwsClusterSpec): Problem[] {
  const [partition, account] = [partitionOf(aws.region), accountOf(aws)];
  const elsewhere = (arn: string): string | undefined => {
    const place = placeOf(arn);
    if (place.region)
      return place.region === aws.region ? undefined : `is in ${place.region}; use a key in ${aws.region}`;
    if (place.partition && place.partition !== partition)
      return `${aws.region} is in the partition ${partition}; begin with arn:${partition}:`;
    return place.account && account && !["aws", account].includes(place.account) && !hasToken(account)
      ? `is in the account ${place.account}, and the cluster is in ${account}; use one of that account`
      : undefined;
  };
  return given(
    ["region", "aws_account_id"],
    ifSet(["aws", "assumeRoleArn"], aws.assumeRoleArn, elsewhere),
    ifSet(["identity", "permissionsBoundary"], identity.permissionsBoundary, elsewhere),
    ifSet(["identity", "kmsKeyArn"], identity.kmsKeyArn, elsewhere),
  );
}

/** Validates `security_group_rules` for a cluster that has these `groups`, and `builtIn` rules for users' ranges. */
export function securityGroupProblems(
  { securityGroupRules = {} }: AwsSpec,
  groups: readonly RuleGroup[],
  builtIn: readonly IngressRule[],
): Problem[] {
  const problems = [...ingressProblems(securityGroupRules, groups, builtIn), ...ingressWarnings(securityGroupRules)];
  return problems.flatMap((found) => given([`security_group_rules.${found.path[1]}`], under(["aws"], [found])));
}

export function awsProblems(spec: AwsClusterSpec): Problem[] {
  const { region, availabilityZones, accountId } = spec.aws;
  const elsewhere = availabilityZones
    .filter((zone) => regionOf(zone) !== region)
    .flatMap((zone) =>
      problem(["aws", "availabilityZones"], `${zone} is not in ${region}; use zones such as ${region}a`),
    );
  const poolZones = eachEntry(["pools"], spec.pools, (pool) => groupZoneProblems(pool, availabilityZones));
  return [
    ...given(["region"], elsewhere),
    ...given(["availability_zones"], poolZones),
    ...under(["identity"], identityTagProblems(spec.identity)),
    ...warning(["aws", "accountId"], accountId === "123456789012" && "this is an example id; replace it with your own"),
    ...under(["aws", "existingVpc"], existingVpcProblems(spec)),
    ...placeProblems(spec),
    ...eventQueueWarnings(spec),
    ...warning(
      ["aws", "logRetentionDays"],
      spec.hosting.system === "talos" &&
        spec.aws.logRetentionDays !== undefined &&
        !spec.aws.flowLogs &&
        "there are no logs; remove this, or set enable_flow_logs = true",
    ),
  ];
}

function adminRangeAdvice(cidr: string): string | undefined {
  if (cidr === EVERYWHERE) return `${cidr} opens the cluster's APIs to the whole internet; list your own addresses`;
  return isExampleRange(cidr) ? `${cidr} is an example range; replace it with the address you deploy from` : undefined;
}

export function adminRangeWarnings({ adminCidrs }: AwsSpec): Problem[] {
  const nobody = "nobody may reach the cluster's APIs, not even Terraform; add the address you deploy from";
  const advice = adminCidrs.length === 0 ? [nobody] : known(adminCidrs).map(adminRangeAdvice);
  return advice.flatMap((message) => warning(["aws", "adminCidrs"], message));
}

/** Validates the range of the VPC that the stack creates for Talos nodes, and that its subnets fit all the nodes. */
export function talosVpcProblems(spec: TalosClusterSpec & AwsClusterSpec): Problem[] {
  const { vpcCidr, availabilityZones } = spec.aws;
  if (!vpcCidr || hasToken(vpcCidr)) return [];
  const room = addressesPerZone(vpcCidr) * availabilityZones.length;
  const most = mostPoolNodes(spec.pools) + (spec.hosting.inAws ? Object.keys(spec.nodes).length : 0);
  const message = `the subnets hold ${room} nodes, and the cluster can reach ${most} in them; widen it, or have fewer nodes`;
  return given(
    ["vpc_cidr", "existing_vpc"],
    clusterRangeProblems(spec.talos, vpcCidr, "vpc_cidr"),
    given(["availability_zones"], problem(["aws", "vpcCidr"], most > room && message)),
  );
}
