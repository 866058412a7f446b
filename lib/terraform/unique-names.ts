import { TerraformResource, TerraformStack, Tokenization, type TerraformElement } from "cdktf";
import type { IConstruct } from "constructs";
import { valueAt } from "../core/problems";
import { resolving } from "./expressions";

/** What each type of resource is called, and the arguments that identify one. The last of them is its name. */
const IDENTITIES: Readonly<Record<string, readonly [kind: string, ...argumentNames: string[]]>> = {
  aws_autoscaling_group: ["Auto Scaling group", "name"],
  aws_cloudformation_stack: ["CloudFormation stack", "name"],
  aws_cloudfront_origin_access_control: ["origin access control", "name"],
  aws_cloudwatch_event_rule: ["EventBridge rule", "event_bus_name", "name"],
  aws_cloudwatch_log_group: ["log group", "name"],
  aws_eks_addon: ["EKS add-on", "cluster_name", "addon_name"],
  aws_eks_cluster: ["EKS cluster", "name"],
  aws_eks_node_group: ["node group", "cluster_name", "node_group_name"],
  aws_eks_pod_identity_association: ["role association of", "cluster_name", "namespace", "service_account"],
  aws_iam_instance_profile: ["instance profile", "name"],
  aws_iam_policy: ["IAM policy", "name"],
  aws_iam_role: ["IAM role", "name"],
  aws_iam_user: ["IAM user", "name"],
  aws_launch_template: ["launch template", "name"],
  aws_lb: ["load balancer", "name"],
  aws_lb_target_group: ["target group", "name"],
  aws_security_group: ["security group", "vpc_id", "name"],
  aws_sqs_queue: ["queue", "name"],
  helm_release: ["Helm release", "namespace", "name"],
};

type Arguments = Record<string, unknown>;

interface Named {
  readonly path: string;
  readonly what: string;
  /** Equal for two resources of one stack exactly when they are the same thing. */
  readonly key: string;
  /** The same for two stacks, if their AWS providers are configured alike. */
  readonly keyInApp?: string;
}

const argumentsOf = (block: TerraformElement, ...path: (string | number)[]): Arguments =>
  (valueAt(block.toTerraform(), path) ?? {}) as Arguments;

/** Describes the account and region of a stack's default AWS provider, as far as its settings show them. */
function accountOf(stack: TerraformStack): Arguments {
  const provider = stack
    .allProviders()
    .find(({ terraformResourceType, alias }) => terraformResourceType === "aws" && !alias);
  const { region, profile, allowed_account_ids, assume_role } = provider
    ? argumentsOf(provider, "provider", "aws", 0)
    : ({} as Arguments);
  return { region, profile, allowed_account_ids, assume_role };
}

function named(stack: TerraformStack, account: Arguments, block: IConstruct): Named[] {
  if (!TerraformResource.isTerraformResource(block)) return [];
  const type = block.terraformResourceType;
  const [kind, ...names] = IDENTITIES[type] ?? [];
  if (!kind) return [];
  const given = argumentsOf(block, "resource", type, block.friendlyUniqueId);
  if (given.for_each !== undefined || given.count !== undefined || !given[names.at(-1) ?? ""]) return [];
  const values = Tokenization.resolve(
    names.map((name) => given[name] ?? ""),
    resolving(stack),
  ) as string[];
  const isGlobal = type.startsWith("aws_iam_");
  // IAM's names ignore case.
  const identity = JSON.stringify([
    type,
    given.provider,
    given.region,
    isGlobal ? values.join().toLowerCase() : values,
  ]);
  const isComparable = type.startsWith("aws_") && !given.provider && !identity.includes("${");
  const keyInApp = identity + JSON.stringify({ ...account, region: isGlobal ? undefined : account.region });
  return [
    {
      path: block.node.path,
      what: `the ${kind} ${values.at(-1)}`,
      key: identity,
      keyInApp: isComparable ? keyInApp : undefined,
    },
  ];
}

/** For each app, the resource that first had each name. */
const firstInApp = new WeakMap<IConstruct, Map<string, Named>>();

/**
 * Finds two blocks that name one resource. Terraform would fail half-way through a deploy, or let both manage it, so that
 * removing either deletes it. Between stacks this is only a warning, as their credentials may be for different accounts.
 */
export function nameCollisions(stack: TerraformStack): { errors: string[]; warnings: string[] } {
  const inApp = firstInApp.get(stack.node.root) ?? new Map<string, Named>();
  firstInApp.set(stack.node.root, inApp);
  const [inStack, account] = [new Map<string, Named>(), accountOf(stack)];
  const found = { errors: [] as string[], warnings: [] as string[] };
  for (const resource of stack.node.findAll().flatMap((block) => named(stack, account, block))) {
    const { path, what, key, keyInApp } = resource;
    const [sibling, elsewhere] = [inStack.get(key), keyInApp && inApp.get(keyInApp)];
    if (sibling) found.errors.push(`${path}: ${sibling.path} also makes ${what}; give one of them another name`);
    else if (elsewhere && elsewhere.path !== path) {
      found.warnings.push(
        `${path}: ${elsewhere.path} also makes ${what}; give one of them another name, or state a different account in each provider`,
      );
    }
    if (!sibling) inStack.set(key, resource);
    if (keyInApp && !elsewhere) inApp.set(keyInApp, resource);
  }
  return found;
}
