import type { AwsSpec } from "../../spec/cluster";
import type { Setting } from "../../spec/setting";
import type { BackupSpec, IssuerSpec, WorkloadsSpec } from "../../spec/workloads";
import type { WorkloadVariables } from "./variables";

type Variables = Setting<WorkloadVariables & { talos_management?: string }>;

function resolveIssuer(v: Variables): IssuerSpec {
  const { service_accounts = {}, enable_storage, etcd_backup, enable_issuer, talos_management } = v.value;
  const needs = {
    service_accounts: Object.keys(service_accounts).length > 0,
    enable_storage,
    etcd_backup: etcd_backup && !etcd_backup.endpoint,
  };
  const isPossible = talos_management === "terraform";
  const neededBy = Object.entries(needs).flatMap(([name, isNeeded]) => (isPossible && isNeeded ? name : []));
  return v.resolve({
    isOn: isPossible && (neededBy.length > 0 || enable_issuer === true),
    neededBy,
    requested: v.at("enable_issuer"),
    allowTokenInvalidation: v.at("allow_token_invalidation").or(false),
  });
}

function resolveBackup(backup: Setting<NonNullable<WorkloadVariables["etcd_backup"]>>, aws?: AwsSpec): BackupSpec {
  const { endpoint } = backup.value;
  return backup.resolve({
    ...backup.pick("schedule", "retention_days", "bucket", "endpoint", "prefix", "age_recipient"),
    region: backup.at("region").or(endpoint ? "us-east-1" : aws?.region),
    needsKey: Boolean(endpoint) || !aws,
  });
}

export function resolveWorkloads(v: Variables, aws?: AwsSpec): WorkloadsSpec {
  return v.resolve({
    charts: v.at("charts").each((chart) =>
      chart.resolve({
        ...chart.pick("repository", "chart", "version", "namespace", "pod_security", "values"),
        ...chart.pick("secret_values", "secrets", "wait", "timeout_seconds"),
        after: chart.at("depends_on"),
      }),
    ),
    manifests: v
      .at("manifests")
      .each((manifest) =>
        manifest.resolve({ ...manifest.pick("content", "namespace"), after: manifest.at("depends_on") }),
      ),
    serviceAccounts: v
      .at("service_accounts")
      .or({} as NonNullable<WorkloadVariables["service_accounts"]>)
      .each((account) => account.resolve(account.pick("statements", "policy_arns", "create"))),
    issuer: resolveIssuer(v),
    ecr: v.at("enable_ecr").or(false),
    etcdBackup: v.at("etcd_backup").ifSet((backup) => resolveBackup(backup, aws)),
    loadBalancerAddresses: v.at("load_balancer_addresses").or([]),
    oidc: v
      .at("oidc")
      .ifSet((oidc) =>
        oidc.resolve(oidc.pick("issuer_url", "client_id", "username_claim", "groups_claim", "admin_groups", "scopes")),
      ),
  });
}
