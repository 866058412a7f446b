import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { objectNameRule } from "../../core/kubernetes";
import { dnsLabelRule, shorten } from "../../core/names";
import { eachField } from "../../core/problems";
import { literal } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import { identityProblems } from "./identity";
import type { Statement } from "./policies/document";
import { Role } from "./role";
import { permissionProblems, toStatement, type RolePermissions } from "./rules/statements";
import type { ClusterIdentity } from "./rules/tags";

/** The audience of a token that is exchanged for a role. */
export const STS_AUDIENCE = "sts.amazonaws.com";

/** The way in which AWS recognizes a cluster's service accounts: a `ServiceAccountIssuer`, or `EksPodIdentity`. */
export interface WorkloadIdentity {
  /** A construct in the cluster's own stack. */
  readonly home?: Construct;
  /** Returns the trust policy that admits one service account and no other. */
  trust(namespace: string, serviceAccount: string): Statement;
  /** Tells the cluster which role a service account has, where AWS keeps that record. */
  bind?(role: Role, namespace: string, serviceAccount: string): ITerraformDependable;
}

export interface ServiceAccountRoleProps extends ClusterIdentity, RolePermissions {
  readonly region: string;
  readonly identity: WorkloadIdentity;
  readonly namespace: string;
  readonly serviceAccount: string;
}

/** Returns a construct id for `namespace/name`. No name in Kubernetes has an underscore, so each account gets its own. */
export function accountId(key: string): string {
  return key.replace("/", "_").replaceAll(".", "__");
}

/** Leaves room for the longest cluster name in IAM's 128 characters for a policy's. */
const LONGEST_NAME = 79;

/** An IAM role that only one service account can assume. It is called `<cluster>-<namespace>.<service account>`. */
export class ServiceAccountRole extends Role {
  /** The resources that must exist before a pod uses the role. */
  readonly ready: readonly ITerraformDependable[];

  constructor(scope: Construct, id: string, props: ServiceAccountRoleProps) {
    const { identity, namespace, serviceAccount, statements = [], policyArns = [] } = props;
    // No namespace has a dot, so no two accounts share a name, and none has the name of another role of the cluster.
    const name = shorten(`${namespace}.${serviceAccount}`, LONGEST_NAME);
    super(scope, id, { ...props, name, home: identity.home, trust: identity.trust(namespace, serviceAccount) });
    checkProps(
      this,
      props,
      [
        ...identityProblems(props),
        ...eachField({ namespace: dnsLabelRule(namespace), serviceAccount: objectNameRule(serviceAccount) }),
        ...permissionProblems(props),
      ],
      ["statements.[]", "policyArns.#"],
    );
    if (statements.length > 0) this.grant(name, literal(statements.map(toStatement)), "statements");
    for (const arn of new Set(policyArns)) this.grantPolicy(arn);
    const binding = identity.bind?.(this, namespace, serviceAccount);
    this.ready = [this.resource, ...this.attachments, ...(binding ? [binding] : [])];
  }
}
