import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import type { KubernetesAccess } from "../../core/kubernetes";
import { InputError, valueAt } from "../../core/problems";
import { ServiceAccountRole, type WorkloadIdentity } from "../../modules/aws/service-account-role";
import { ApiSettingsWait } from "../../modules/talos/api-wait";
import type { TalosCluster } from "../../modules/talos/cluster";
import { Applications } from "../../modules/workloads/applications";
import { LoadBalancerAddresses } from "../../modules/workloads/load-balancer-addresses";
import { Namespaces, namespacesFor } from "../../modules/workloads/namespaces";
import { OidcAccess } from "../../modules/workloads/oidc-access";
import { splitAccount } from "../../modules/workloads/rules/service-accounts";
import { ServiceAccounts } from "../../modules/workloads/service-accounts";
import type { ClusterSpec } from "../../spec/cluster";
import type { ClusterStack } from "../../terraform/stack";
import { installAddons, type AddonHost } from "../addons/build";
import { addBackups } from "./backups";

const SERVICE_ACCOUNTS = "service_account";

/** What a stack provides to its workloads. */
export interface WorkloadHost extends AddonHost {
  /** The Kubernetes API as people reach it. It is needed for `oidc`. */
  readonly api?: Pick<KubernetesAccess, "host" | "caCertificate">;
  /** How AWS recognizes service accounts. @default it does not */
  readonly identity?: WorkloadIdentity;
  /** The pools, which the user's pods may need. @default none */
  readonly pools?: readonly ITerraformDependable[];
}

/**
 * Returns what a Talos cluster's add-ons wait for. If the workloads need settings of the API server, that includes its
 * restart with them, which would interrupt Helm.
 */
export function readyForAddons(
  stack: ClusterStack,
  { workloads: { etcdBackup, oidc } }: ClusterSpec,
  { access, configApplies, ready }: TalosCluster,
  issuerUrl?: string,
): ITerraformDependable {
  if (!issuerUrl && !etcdBackup && !oidc) return ready;
  const otherSettings = oidc && [oidc.issuerUrl, oidc.clientId, oidc.usernameClaim, oidc.groupsClaim];
  const dependsOn = [ready, configApplies];
  const props = { access, issuerUrl, talosApiAccess: Boolean(etcdBackup), otherSettings, dependsOn };
  return new ApiSettingsWait(stack, "api_settings", props).resource;
}

function addServiceAccounts(
  stack: ClusterStack,
  spec: ClusterSpec,
  { identity, sequence }: WorkloadHost,
  dependsOn: readonly ITerraformDependable[],
): ServiceAccounts | undefined {
  const { serviceAccounts: accounts } = spec.workloads;
  if (!identity || !spec.aws || Object.keys(accounts).length === 0) return undefined;
  const made = new ServiceAccounts(stack, SERVICE_ACCOUNTS, {
    ...spec.identity,
    region: spec.aws.region,
    identity,
    accounts,
    controlPlaneCount: spec.controllerNodeCount,
    wait: sequence.waits,
    dependsOn,
  });
  const arns = mapValues(made.roles, (role) => role.resource.arn);
  stack.output("service_account_role_arns", "Each service account's role, by namespace and name", arns);
  return made;
}

/**
 * Installs the last add-ons, then what the workloads rely on, and then the user's charts and manifests. Returns what
 * stands for the add-ons alone.
 */
export function installWorkloads(
  stack: ClusterStack,
  spec: ClusterSpec,
  host: WorkloadHost,
): readonly ITerraformDependable[] {
  const { workloads } = spec;
  const { sequence, api, identity, pools = [] } = host;
  installAddons(spec, host, "services");
  const { etcdBackup, oidc, loadBalancerAddresses: ranges } = workloads;
  const dependsOn = sequence.installed;
  if (etcdBackup) addBackups(stack, spec, etcdBackup, { identity, dependsOn });
  if (oidc && api) {
    const { kubeconfig } = new OidcAccess(stack, "oidc", { ...spec.identity, ...oidc, ...api, dependsOn });
    stack.output("oidc_kubeconfig", "A kubeconfig for everyone, which holds no secret", kubeconfig);
  }
  const addresses =
    ranges.length > 0 && new LoadBalancerAddresses(stack, "load_balancer_addresses", { ranges, dependsOn });

  const ofAccounts = Object.keys(workloads.serviceAccounts).map((key) => splitAccount(key).namespace);
  const namespaces = namespacesFor(workloads, ofAccounts);
  const placed =
    Object.keys(namespaces).length > 0
      ? [new Namespaces(stack, "namespaces", { namespaces, dependsOn }).release]
      : dependsOn;
  const accounts = addServiceAccounts(stack, spec, host, placed);
  // A chart that a program adds needs what the file's own charts need, and may need those too.
  const provided = [...placed, ...(accounts?.ready ?? []), ...pools, ...(addresses ? [addresses.objects.release] : [])];
  sequence.waitFor(provided.filter((each) => !dependsOn.includes(each)));
  if (Object.keys({ ...workloads.charts, ...workloads.manifests }).length > 0) {
    const { charts, manifests } = new Applications(stack, "own", {
      ...workloads,
      createNamespaces: false,
      wait: sequence.waits,
      dependsOn: provided,
    });
    sequence.waitFor([...Object.values(charts), ...Object.values(manifests)].map(({ release }) => release));
  }
  return dependsOn;
}

/** Returns the role of one of a stack's `service_accounts`. */
export function serviceAccountRole(stack: Construct, key: string): ServiceAccountRole {
  const accounts = stack.node.tryFindChild(SERVICE_ACCOUNTS);
  const role = accounts instanceof ServiceAccounts ? valueAt(accounts.roles, [key]) : undefined;
  if (role instanceof ServiceAccountRole) return role;
  const fix = `add ${JSON.stringify(key)} = {} to service_accounts, written as namespace/name`;
  throw new InputError([`${stack.node.path}: has no service account ${JSON.stringify(key)}; ${fix}`]);
}
