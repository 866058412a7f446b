import { filterValues } from "../../../core/collections";
import { problem, type Problem, type Rule } from "../../../core/problems";
import { replaceTokens } from "../../../core/tokens";

/** Validates a tag key for the metadata service. EC2 refuses to launch an instance that exposes an invalid key. */
export const metadataTagKeyRule: Rule<string> = (key) =>
  /^[\w+=.,:@-]+$/.test(key) && ![".", "..", "_index"].includes(key)
    ? undefined
    : "EC2 would refuse to launch with this key in the instance metadata; use letters, digits and _+=.,:@-, with no slash or space";

export type Tags = Readonly<Record<string, string>>;

/** What every AWS construct knows of the cluster: its names and tags, and the account's rules for what it creates. */
export interface ClusterIdentity {
  /** Begins the name of each resource, and is its `Cluster` tag. */
  readonly clusterName: string;
  /** The `Environment` tag. */
  readonly environment: string;
  /** The `Project` tag. @default the environment */
  readonly project?: string;
  /** Additional tags. They may override `ManagedBy`, `Environment`, `Project` and `Schedule`. @default none */
  readonly tags?: Tags;
  /** The ARN of the managed policy that limits every role and user. @default none */
  readonly permissionsBoundary?: string;
  /** The ARN of the customer managed key for every volume, queue, bucket and log group. @default AWS's own keys */
  readonly kmsKeyArn?: string;
}

export const MOST_TAGS = 50;
export const LONGEST_TAG_KEY = 128;
const LONGEST_TAG_VALUE = 256;

/** The limit on user tags, which leaves room for the tags that this project sets. */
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

/** Returns the tag key by which the cloud and load balancer controllers recognise a cluster's resources. */
export function ownershipTagKey(clusterName: string): string {
  return `kubernetes.io/cluster/${clusterName}`;
}

/** Returns whether IAM, SQS and load balancers accept a tag's characters. EC2 accepts any character. */
export function isPortableTag(value: string, key: string): boolean {
  return /^[\p{L}\p{Z}\p{N}_.:/=+@-]*$/u.test(replaceTokens(key + value, ""));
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
  // Each key is compared with these, so they stop at the limit, beyond which the tags are refused anyway.
  const onRoles = [...OVERRIDABLE_KEYS, "Cluster", ...keys.slice(0, MOST_TAGS)];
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
