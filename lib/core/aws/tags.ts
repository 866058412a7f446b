import { filterValues } from "../collections";
import { problem, type Problem } from "../problems";

export type Tags = Readonly<Record<string, string>>;

/** What every AWS construct is told about the cluster it serves. */
export interface ClusterIdentity {
  readonly clusterName: string;
  readonly environment: string;
  /** @default the environment */
  readonly project?: string;
  /**
   * Further tags. They may override `ManagedBy`, `Environment`, `Project` and `Schedule`.
   * @default none
   */
  readonly tags?: Tags;
}

export const MOST_TAGS = 50;
export const LONGEST_TAG_KEY = 128;
const LONGEST_TAG_VALUE = 256;

/** Room is kept for ours. */
const MOST_USER_TAGS = 40;

const OVERRIDABLE_KEYS = ["ManagedBy", "Environment", "Project", "Schedule"];
const RESERVED_KEYS = ["Name", "Cluster", "NodeType", "Pool", "KubernetesCluster"];
const RESERVED_PREFIXES = [
  "aws:",
  "kubernetes.io/",
  "k8s.io/",
  "elbv2.k8s.aws/",
  "karpenter.sh/",
  "karpenter.k8s.aws/",
];

export function clusterTags({ clusterName, environment, project = environment, tags }: ClusterIdentity): Tags {
  return { ManagedBy: "terraform", Environment: environment, Project: project, ...tags, Cluster: clusterName };
}

/** How the cloud controller and the load balancer controller recognise a cluster's resources. */
export function ownershipTagKey(clusterName: string): string {
  return `kubernetes.io/cluster/${clusterName}`;
}

/** EC2 takes any character in a tag. IAM, SQS and load balancers take only these. */
export function isPortableTag(value: string, key: string): boolean {
  return /^[\p{L}\p{Z}\p{N}_.:/=+@-]*$/u.test(key + value);
}

export function portableTags(tags: Tags): Tags {
  return filterValues(tags, isPortableTag);
}

export function tagValueRule(value: string): string | undefined {
  // eslint-disable-next-line no-control-regex
  if (/[\0-\x08\v\f\x0e-\x1f]/.test(value)) return "holds a control character, which AWS refuses; remove it";
  return value.length > LONGEST_TAG_VALUE ? `AWS allows ${LONGEST_TAG_VALUE} characters; shorten it` : undefined;
}

function tagKeyRule(key: string, otherKeys: readonly string[]): string | undefined {
  const folded = key.toLowerCase();
  if (key.length === 0 || key.length > LONGEST_TAG_KEY) return `use a key of 1 to ${LONGEST_TAG_KEY} characters`;
  if (RESERVED_KEYS.includes(key) || RESERVED_PREFIXES.some((prefix) => folded.startsWith(prefix))) {
    return "AWS or the cluster's controllers depend on this key; choose another";
  }
  const twin = otherKeys.find((other) => other !== key && other.toLowerCase() === folded);
  return twin && `IAM takes this for the same key as "${twin}"; spell it that way, or choose another`;
}

export function tagProblems(tags: Tags): Problem[] {
  const keys = Object.keys(tags);
  const onRoles = [...OVERRIDABLE_KEYS, "Cluster", ...keys];
  return [
    ...problem(
      [],
      keys.length > MOST_USER_TAGS && `${keys.length} tags leave no room for ours; use ${MOST_USER_TAGS} at most`,
    ),
    ...Object.entries(tags).flatMap(([key, value]) =>
      problem([key], tagKeyRule(key, onRoles) ?? tagValueRule(key) ?? tagValueRule(value)),
    ),
  ];
}
