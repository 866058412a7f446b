import { valueAt } from "../../core/problems";
import { actions, type Statement } from "../../modules/aws/policies/document";
import { partitionOf } from "../../modules/aws/rules/regions";

/** A block of cdk.tf.json. */
export type Block = Readonly<Record<string, unknown>>;

type Blocks = Readonly<Record<string, Readonly<Record<string, Block>>>>;

/** The parts of cdk.tf.json that decide the permissions. */
export interface StackJson {
  readonly resource?: Blocks;
  readonly data?: Blocks;
  readonly terraform?: { readonly backend?: Readonly<Record<string, Block>> };
}

/** What a policy is written for. A value that only Terraform knows has `*` in its place. */
export interface Scope {
  readonly stack: StackJson;
  readonly clusterName: string;
  readonly region: string;
  readonly account: string;
  readonly boundary?: string;
  readonly kmsKeyArn?: string;
  readonly assumeRoleArn?: string;
  readonly existingVpcId?: string;
}

/** Returns what Terraform needs in order to create, read, change and destroy a block, or undefined if that is unknown. */
export type Needs = (scope: Scope, block: Block) => Statement[] | undefined;

export type NeedsByType = Readonly<Record<string, Needs>>;

type Condition = Statement["Condition"];

export function allow(service: string, names: string, Resource: string | string[], Condition?: Condition): Statement {
  return { Action: actions(service, names), Resource, Condition };
}

export function regionalArn({ region, account }: Scope, service: string, resource: string): string {
  return `arn:${partitionOf(region)}:${service}:${region}:${account}:${resource}`;
}

export function globalArn({ region, account }: Scope, service: string, resource: string): string {
  return `arn:${partitionOf(region)}:${service}::${account}:${resource}`;
}

/** Allows calls that name no resource. */
export function inRegion({ region }: Scope, service: string, names: string): Statement {
  return allow(service, names, "*", { StringEquals: { "aws:RequestedRegion": region } });
}

export const hasOurTag = ({ clusterName }: Scope): Condition => ({
  StringEquals: { "aws:ResourceTag/Cluster": clusterName },
});

export const getsOurTag = ({ clusterName }: Scope): Condition => ({
  StringEquals: { "aws:RequestTag/Cluster": clusterName },
});

/** For where IAM cannot tell a new resource from an old one. One that has a name or a cluster cannot be claimed. */
export function getsFirstTag(scope: Scope, more: Condition = {}): Condition {
  const Null = { "aws:ResourceTag/Cluster": "true", "aws:ResourceTag/Name": "true", ...more.Null };
  return { ...getsOurTag(scope), ...more, Null };
}

/** Returns an argument's text, unless only Terraform knows it. */
export function stated(block: Block, name: string): string | undefined {
  const value = valueAt(block, [name]);
  return typeof value === "string" && !value.includes("${") ? value : undefined;
}

/** Returns the needs of a block that is known by its `name`. */
export function named(needs: (scope: Scope, name: string, block: Block) => Statement[]): Needs {
  return (scope, block) => {
    const name = stated(block, "name");
    return name === undefined ? undefined : needs(scope, name, block);
  };
}

/** Allows the roles that services create for themselves when an account first uses them. */
export function serviceLinkedRoles(scope: Scope, ...services: string[]): Statement[] {
  return services.map((service) =>
    allow(
      "iam",
      "CreateServiceLinkedRole GetRole",
      globalArn(scope, "iam", `role/aws-service-role/${service}.amazonaws.com/*`),
    ),
  );
}
