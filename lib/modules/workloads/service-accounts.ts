import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { mapValues, sortedEntries } from "../../core/collections";
import { under } from "../../core/problems";
import type { Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { KubernetesObjects } from "../addons/objects";
import type { ClusterIdentity } from "../aws/rules/tags";
import { accountId, ServiceAccountRole, type WorkloadIdentity } from "../aws/service-account-role";
import { PodIdentityWebhook, type PodIdentityWebhookProps } from "./pod-identity-webhook";
import { isCreated, serviceAccountProblems, splitAccount, type ServiceAccountSettings } from "./rules/service-accounts";

export interface ServiceAccountsProps extends ClusterIdentity, Dependent, Pick<PodIdentityWebhookProps, "wait"> {
  readonly region: string;
  readonly identity: WorkloadIdentity;
  /** The accounts, keyed `namespace/name`. Their namespaces must exist. */
  readonly accounts: Readonly<Record<string, ServiceAccountSettings>>;
  /** The number of control planes, on which the webhook runs if the cluster needs one. @default 2 or more */
  readonly controlPlaneCount?: number;
}

/** Service accounts with an IAM role each. A pod needs only `serviceAccountName` to get its role. */
export class ServiceAccounts extends Construct {
  /** The roles, keyed `namespace/name`. */
  readonly roles: Readonly<Record<string, ServiceAccountRole>>;
  /** The resources that must exist before a pod starts with one of the accounts. */
  readonly ready: readonly ITerraformDependable[];

  constructor(scope: Construct, id: string, props: ServiceAccountsProps) {
    super(scope, id);
    const { accounts, identity, dependsOn } = props;
    checkProps(this, props, under(["accounts"], serviceAccountProblems(accounts)), ["accounts.#", "accounts.[]"]);
    this.roles = mapValues(accounts, (account, key) => {
      const { namespace, name: serviceAccount } = splitAccount(key);
      return new ServiceAccountRole(this, accountId(key), { ...props, ...account, namespace, serviceAccount });
    });
    const created = sortedEntries(accounts)
      .filter(([key, account]) => isCreated(key, account))
      .map(
        ([key]) => [accountId(key), { apiVersion: "v1", kind: "ServiceAccount", metadata: splitAccount(key) }] as const,
      );
    const roleArns = mapValues(this.roles, (role) => role.resource.arn);
    const releases = [
      created.length > 0 &&
        new KubernetesObjects(this, "Resource", {
          name: "service-accounts",
          objects: Object.fromEntries(created),
          dependsOn,
        }),
      // EKS runs the same webhook itself.
      !identity.bind && new PodIdentityWebhook(this, "webhook", { ...props, roleArns }).objects,
    ].flatMap((objects) => (objects ? objects.release : []));
    this.ready = [...releases, ...Object.values(this.roles).flatMap((role) => role.ready)];
  }
}
