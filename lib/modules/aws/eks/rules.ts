import { cidrRule, contains } from "../../../core/cidr";
import { eachField, patternRule, problem, wholeNumberRule, type Problem, type Rule } from "../../../core/problems";
import { hasToken, known } from "../../../core/tokens";
import type { AwsAccess } from "../../../terraform/backend";
import { hasNvidiaGpu } from "../../pools/gpu";
import { taintProblems, type WorkerPool } from "../../pools/pool";
import { groupProblems } from "../rules/groups";
import type { IngressRule } from "../rules/ingress";
import { architectureOf, instanceTypeRule } from "../rules/instance-types";

/** The managed node group that runs the cluster's system pods. It has the pool label like any other pool. */
export const SYSTEM_POOL = "system";

export const DEFAULT_EKS_SERVICE_CIDR = "172.20.0.0/16";

/** The add-ons that EKS installs and manages. */
export const EKS_ADDONS = ["vpc-cni", "eks-pod-identity-agent", "kube-proxy", "coredns", "aws-ebs-csi-driver"] as const;
export type EksAddonName = (typeof EKS_ADDONS)[number];

/** A user's changes to one EKS add-on. */
export interface EksAddonOverrides {
  /** @default EKS's default when the cluster was created or last upgraded */
  readonly version?: string;
  /** The add-on's configuration values, merged over the project's values. @default none */
  readonly values?: Readonly<Record<string, unknown>>;
}

export const eksAddonVersionRule = patternRule(
  /^v\d+\.\d+\.\d+-eksbuild\.\d+$/,
  'write it as EKS lists it, as in "v1.20.4-eksbuild.2"',
);

const PRIVATE_RANGES = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"];

export function isPrivateRange(cidr: string): boolean {
  return !hasToken(cidr) && PRIVATE_RANGES.some((range) => contains(range, cidr));
}

/** Matches what `isPrivateRange` accepts, for a range that only Terraform knows. */
export const PRIVATE_RANGE_PATTERN = String.raw`^(10\..*/([89]|\d\d)|172\.(1[6-9]|2\d|3[01])\..*/(1[2-9]|[23]\d)|192\.168\..*/(1[6-9]|[23]\d)|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\..*/\d\d)$`;

export const eksServiceCidrRule: Rule<string> = (cidr) =>
  cidrRule(12, 24)(cidr) ?? (isPrivateRange(cidr) ? undefined : `EKS wants a part of ${PRIVATE_RANGES.join(", ")}`);

const MOST_ADMIN_RANGES = { public: 40, private: 60 };

/** Validates the range counts. Public ranges go on the endpoint's allowlist, and private ones in a security group. */
export const eksAdminRangesRule: Rule<readonly string[]> = (cidrs) => {
  const privateCount = cidrs.filter(isPrivateRange).length;
  const counts = { public: cidrs.length - privateCount, private: privateCount };
  const kind = (["public", "private"] as const).find((each) => counts[each] > MOST_ADMIN_RANGES[each]);
  return kind && `AWS allows ${MOST_ADMIN_RANGES[kind]} ${kind} ranges and these are ${counts[kind]}; merge some`;
};

export const eksZonesRule: Rule<readonly string[]> = (zones) =>
  zones.length < 2 ? "EKS needs at least two zones; add one" : undefined;

export const adminArnRule: Rule<string> = (arn) => {
  if (hasToken(arn)) return undefined;
  if (arn.includes(":assumed-role/"))
    return "this is a session; name its role, as in arn:aws:iam::111122223333:role/admin";
  if (arn.includes(":role/aws-service-role/")) return "EKS gives no access to a service-linked role; name another";
  // IAM Identity Center keeps its roles under a path, which the ARN of a session leaves out.
  const sso = /:role\/(AWSReservedSSO_.*)$/.exec(arn)?.[1];
  if (sso) {
    return `an Identity Center role's ARN has a path, as in role/aws-reserved/sso.amazonaws.com/REGION/${sso}; get it with: aws iam get-role --role-name ${sso} --query Role.Arn`;
  }
  return /^arn:aws[a-z-]*:iam::\d{12}:(role|user)\/[\w+=,.@/-]+$/.test(arn)
    ? undefined
    : "not the ARN of a role or user; write one such as arn:aws:iam::111122223333:role/admin";
};

/** The EKS images have a 20 GiB disk. */
export const eksRootVolumeRule = wholeNumberRule(20, 65536);

/** Rejects types with too few pod addresses. Each pod takes one, and the add-ons run four pods on every node. */
export const eksInstanceTypeRule: Rule<string> = (type) =>
  instanceTypeRule(type) ??
  (/\.(nano|micro)$/.test(type)
    ? "has addresses for 4 pods, and the add-ons take them all; use a small or larger"
    : undefined);

const systemTypeRule: Rule<string> = (type) =>
  instanceTypeRule(type) ??
  (/\.(nano|micro|small)$|^(?!t\d).*\.medium$/.test(type)
    ? "has too few pod addresses for the add-ons and controllers; use t3.medium or larger"
    : undefined);

/** Returns the EKS AMI type that has the drivers for an instance type's accelerators. */
export function eksAmiType(type: string): string {
  const arm = architectureOf(type) === "arm64";
  const drivers = /^(inf|trn)\d/.test(type) ? "NEURON" : hasNvidiaGpu(type) ? "NVIDIA" : "STANDARD";
  return `AL2023_${arm ? "ARM_64" : "x86_64"}_${drivers}`;
}

/** The settings for a managed group's rolling update, and the time that Terraform waits for it. */
export interface GroupRoll {
  readonly unavailable: { readonly maxUnavailable: number } | { readonly maxUnavailablePercentage: number };
  readonly timeoutMinutes: number;
}

const ROLL_PERCENT = 10;

/** EKS allows 15 minutes for a drain. The rest covers the pause after the drain and the next node's startup. */
const MINUTES_PER_ROUND = 20;

/** The time for the surge nodes that EKS launches first and removes last. It equals the provider's default timeout. */
const MINUTES_PER_ROLL = 60;

/** Returns the rolling update settings. A group that can exceed ten nodes replaces 10% of them at a time. */
export function groupRoll(maxSize: number): GroupRoll {
  const nodesPerTenth = 100 / ROLL_PERCENT;
  // If EKS rounds the percentage down, the slowest group is the largest that still replaces one node at a time.
  const rounds = Math.min(maxSize, 2 * nodesPerTenth - 1);
  return {
    unavailable: maxSize > nodesPerTenth ? { maxUnavailablePercentage: ROLL_PERCENT } : { maxUnavailable: 1 },
    timeoutMinutes: MINUTES_PER_ROLL + rounds * MINUTES_PER_ROUND,
  };
}

/** The AWS managed policies for the EBS CSI driver, keyed by which volumes it may attach, change and delete. */
export const EBS_CSI_POLICIES = {
  tagged: "AmazonEBSCSIDriverPolicyV2",
  all: "service-role/AmazonEBSCSIDriverPolicy",
} as const;

/** The maximum length of a label or taint key, for which the EKS API is stricter than Kubernetes. */
const LONGEST_KEY = 63;

function labelRule(key: string, value: string): string | undefined {
  if (/(^|\.)(kubernetes\.io|k8s\.io|eks\.amazonaws\.com)\//.test(key)) {
    return "a managed node group may not set a label with this prefix; use one of your own";
  }
  if (key.length > LONGEST_KEY) return `EKS allows ${LONGEST_KEY} characters in a key, prefix included; shorten it`;
  return value === "" ? 'EKS refuses an empty value; write one, such as "true"' : undefined;
}

/** Validates a pool as an EKS managed node group. */
export function managedGroupProblems(name: string, pool: WorkerPool): Problem[] {
  const { labels = {}, rootVolumeSizeGiB } = pool;
  const system = name === SYSTEM_POOL;
  const general = groupProblems(name, pool, { typeRule: system ? systemTypeRule : eksInstanceTypeRule, mostTypes: 20 });
  const isReported = (key: string): boolean => general.some(({ path }) => path[0] === "labels" && path[1] === key);
  return [
    ...general,
    ...eachField({
      minSize: system && pool.minSize === 0 && "the add-ons need a node to run on; use 1 or more",
      maxSize: !system && pool.maxSize === 0 && "EKS wants a maximum of 1 or more; raise it, or remove the pool",
    }),
    ...Object.entries(labels).flatMap(([key, value]) =>
      problem(["labels", key], !isReported(key) && labelRule(key, value)),
    ),
    ...taintProblems(
      pool,
      ({ key }) => key.length > LONGEST_KEY && `EKS allows ${LONGEST_KEY} characters in a key; shorten "${key}"`,
    ),
    ...problem(["rootVolumeSizeGiB"], rootVolumeSizeGiB !== undefined && eksRootVolumeRule(rootVolumeSizeGiB)),
  ];
}

/** Returns the options that select a region and a profile in the AWS CLI. */
export function cliTarget({ region, profile }: AwsAccess & { readonly region: string }): string[] {
  return ["--region", region, ...(profile ? ["--profile", profile] : [])];
}

export const EKS_GROUPS = ["control-plane", "worker"] as const;

/** Returns the rule that the private admin ranges have, which no further rule may repeat. */
export function eksAdminRules(adminCidrs: readonly string[] = []): IngressRule[] {
  return [{ group: "control-plane", port: 443, cidrs: known(adminCidrs).filter(isPrivateRange) }];
}

/** Returns the credential plugin with which a Kubernetes client signs in to a cluster. */
export function tokenCommand(
  clusterName: string,
  target: Parameters<typeof cliTarget>[0],
): { readonly apiVersion: string; readonly command: string; readonly args: string[] } {
  return {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: "aws",
    args: [
      "eks",
      "get-token",
      "--cluster-name",
      clusterName,
      "--output",
      "json",
      ...cliTarget(target),
      ...(target.assumeRoleArn ? ["--role-arn", target.assumeRoleArn] : []),
    ],
  };
}
