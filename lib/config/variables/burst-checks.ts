import { burstPatchAdvice, burstPatchRule } from "../../core/aws/burst";
import { groupProblems, groupTagCountRule, groupTags } from "../../core/aws/groups";
import { architectureOf, instanceTypeRule } from "../../core/aws/instance-types";
import { addressesPerZone, DEFAULT_VPC_CIDR } from "../../core/aws/subnets";
import { clusterTags } from "../../core/aws/tags";
import { userDataSizeRule } from "../../core/aws/user-data";
import { DEFAULT_ROOT_VOLUME_GIB, rootVolumeRule } from "../../core/aws/volumes";
import { isExampleRange, overlaps } from "../../core/cidr";
import { problem, valueAt, warning, type Problem } from "../../core/problems";
import { patchText } from "../../core/talos/patches";
import type { Check } from "../parse";
import type { Claim } from "../platform";
import { awsChecks, awsClaim, exampleIdAdvice } from "./aws";
import { burstOf, hasPools, poolsCanGrow, regionalVariables, type Burst, type BurstVariables } from "./burst";
import { unusedAddonProblems } from "./common";
import { autoscalerChecks, eachPool, poolZoneProblems } from "./pool-checks";
import { groupPools } from "./pools";
import { scalingChecks } from "./scaling-checks";
import { clusterRangeProblems } from "./talos";

/** Checks of an on-premises cluster's pools in AWS. */

/** The most workers that the pools can have between them. */
export function mostPoolNodes(v: Pick<BurstVariables, "worker_pools">): number {
  return Object.values(v.worker_pools).reduce((sum, pool) => sum + (pool.max_size ?? 0), 0);
}

/** Refuses a network of the site that the pods, the Services or the pools' VPC overlap. `what` names it. */
export function siteRangeProblems(v: BurstVariables, cidr: string, what: string): Problem[] {
  const own = hasPools(v) && !v.existing_vpc && (v.vpc_cidr ?? DEFAULT_VPC_CIDR);
  return [
    ...clusterRangeProblems(v, cidr, what),
    ...problem(
      ["vpc_cidr"],
      own && overlaps(own, cidr) && `${own} overlaps ${what} (${cidr}); give the VPC another range`,
    ),
  ];
}

const prerequisiteChecks: Check<BurstVariables>[] = [
  (v) =>
    problem(
      ["enable_kubespan"],
      hasPools(v) && !v.enable_kubespan && "worker_pools are in AWS, and join only over KubeSpan; set this to true",
    ),
  (v) => {
    if (v.region) return [];
    if (hasPools(v)) return problem(["region"], "missing; worker_pools are in AWS, so name their region");
    return (Object.keys(regionalVariables) as (keyof typeof regionalVariables)[]).flatMap((name) =>
      problem([name], v[name] !== undefined && "applies only to pools in AWS; remove it, or set region"),
    );
  },
  (v) =>
    warning(
      ["region"],
      v.region &&
        !hasPools(v) &&
        "nothing is made there without worker_pools; remove this once a deploy has removed them",
    ),
];

/** What has no meaning here, or a rule of its own below. */
const NOT_AS_ON_AWS = ["allowed_admin_cidrs", "existing_vpc"];

function existingVpcProblems({ existing_vpc: vpc, availability_zones: zones }: Burst): Problem[] {
  if (!vpc) return [];
  const lists = (["public_subnet_ids", "private_subnet_ids"] as const).filter((list) => vpc[list].length > 0);
  return [
    ...warning(["existing_vpc", "vpc_id"], exampleIdAdvice(vpc.vpc_id)),
    ...problem(["existing_vpc", "public_subnet_ids"], lists.length === 0 && "list one subnet in each zone"),
    ...lists.flatMap((list) =>
      problem(
        ["existing_vpc", list],
        vpc[list].length !== zones.length &&
          `${vpc[list].length} subnets for the availability_zones ${zones.join(", ")}; list one in each zone`,
      ),
    ),
    ...warning(
      ["existing_vpc", "private_subnet_ids"],
      lists.includes("private_subnet_ids") &&
        (lists.length > 1
          ? "the workers go in the public subnets; remove one of the two lists"
          : "the workers get no public address, so they must reach each of your nodes on UDP 51820; route or forward it"),
    ),
  ];
}

const networkChecks: Check<Burst>[] = [
  ...awsChecks.map((check) => (v: Burst) => check(v).filter(({ path }) => !NOT_AS_ON_AWS.includes(String(path[0])))),
  existingVpcProblems,
  poolZoneProblems,
  (v) => (v.existing_vpc ? [] : clusterRangeProblems(v, v.vpc_cidr ?? DEFAULT_VPC_CIDR, "vpc_cidr")),
  (v) => {
    const room = addressesPerZone(v.vpc_cidr ?? DEFAULT_VPC_CIDR) * v.availability_zones.length;
    const message = `the subnets hold ${room} nodes, and the pools can reach ${mostPoolNodes(v)}; widen it, or have fewer nodes`;
    return problem(["vpc_cidr"], !v.existing_vpc && mostPoolNodes(v) > room && message);
  },
  ({ site_cidrs: cidrs }) => [
    ...warning(
      ["site_cidrs"],
      cidrs?.length === 0 && "your nodes cannot open a tunnel to a worker; list your site's addresses, or remove this",
    ),
    ...(cidrs ?? []).flatMap((cidr) =>
      warning(["site_cidrs"], isExampleRange(cidr) && `${cidr} is an example range; replace it with your site's`),
    ),
  ],
];

/** One AMI has one architecture. */
function sharedImageProblems(v: Burst): Problem[] {
  const pools = Object.entries(groupPools(v)).flatMap(([name, { amiId, instanceTypes }]) => {
    const [type = ""] = instanceTypes;
    const ami = amiId ?? v.talos_ami;
    const path = amiId ? ["worker_pools", name, "talos_ami"] : ["talos_ami"];
    return ami && !instanceTypeRule(type) ? [{ name, ami, path, architecture: architectureOf(type) }] : [];
  });
  return pools.flatMap(({ name, ami, path, architecture }) => {
    const first = pools.find((other) => other.ami === ami);
    return problem(
      path,
      first &&
        first.architecture !== architecture &&
        `one image cannot boot both pool ${first.name} (${first.architecture}) and pool ${name} (${architecture}); give one its own talos_ami`,
    );
  });
}

const WORKER_PATCHES = ["config_patches", "worker_patches"] as const;

const poolChecks: Check<Burst>[] = [
  ...autoscalerChecks,
  ...scalingChecks("talos"),
  (v) => eachPool(groupPools(v), (pool, name) => groupProblems(name, pool)),
  (v) =>
    eachPool(groupPools(v), (pool, name) => {
      const shared = clusterTags({ clusterName: v.cluster_name, environment: v.environment, tags: v.tags });
      return problem([], groupTagCountRule(groupTags(v.cluster_name, shared, name, pool)));
    }),
  (v) =>
    eachPool(groupPools(v), ({ amiId, extensions = v.talos_extensions, rootVolumeSizeGiB }) => {
      const ownImage = Boolean(amiId ?? v.talos_ami) || extensions.length > 0;
      return [
        ...warning(["amiId"], exampleIdAdvice(amiId)),
        ...problem(["rootVolumeSizeGiB"], rootVolumeRule(ownImage)(rootVolumeSizeGiB ?? DEFAULT_ROOT_VOLUME_GIB)),
      ];
    }),
  (v) => warning(["talos_ami"], exampleIdAdvice(v.talos_ami)),
  sharedImageProblems,
  (v) =>
    unusedAddonProblems(v.addons, {
      "aws-cloud-controller-manager": !hasPools(v) && "there are no worker_pools",
      "cluster-autoscaler": !poolsCanGrow(v) && "no pool can grow",
    }),
];

const SERVICE_ACCOUNT = ["addons", "aws-cloud-controller-manager", "values", "serviceAccountName"];
const NAMESPACE = [...SERVICE_ACCOUNT.slice(0, -1), "namespace"];

const joiningChecks: Check<Burst>[] = [
  (v) =>
    WORKER_PATCHES.flatMap((list) =>
      v[list].flatMap((patch, index) => [
        ...problem([list, index], burstPatchRule(patch)),
        ...warning([list, index], burstPatchAdvice(patch)),
      ]),
    ),
  (v) =>
    problem(
      [v.worker_patches.length > 0 ? "worker_patches" : "config_patches"],
      userDataSizeRule("worker", WORKER_PATCHES.flatMap((list) => v[list]).map(patchText)),
    ),
  (v) =>
    [SERVICE_ACCOUNT, NAMESPACE].flatMap((path) =>
      problem(
        path,
        valueAt(v, path) !== undefined &&
          "your own Nodes are kept from the controller by its service account in kube-system; remove this",
      ),
    ),
];

function when(applies: (v: BurstVariables) => unknown, checks: readonly Check<Burst>[]): Check<BurstVariables>[] {
  return checks.map((check) => (v) => (applies(v) ? check(burstOf(v)) : []));
}

export const burstChecks: Check<BurstVariables>[] = [
  ...prerequisiteChecks,
  ...when((v) => hasPools(v) && v.region, networkChecks),
  ...when(() => true, poolChecks),
  ...when(hasPools, joiningChecks),
];

export function burstClaims(variables: BurstVariables): Claim[] {
  if (!hasPools(variables)) return [];
  const v = burstOf(variables);
  return [
    awsClaim(v, "cluster_name", `the AWS names that begin with ${v.cluster_name.toLowerCase()}`),
    ...Object.keys(v.worker_pools).map((pool) =>
      awsClaim(v, "worker_pools", `the group ${v.cluster_name}-${pool} in ${v.region}`),
    ),
  ];
}
