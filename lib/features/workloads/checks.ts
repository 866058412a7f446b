import { sortedEntries } from "../../core/collections";
import { oidcProblems } from "../../core/oidc";
import { eachEntry, given, ifSet, problem, under, valueAt, warning, type Problem } from "../../core/problems";
import { retentionRule } from "../../modules/aws/rules/backups";
import { BACKUP_NAMESPACE } from "../../modules/talos/workload-patches";
import { applicationProblems } from "../../modules/workloads/rules/applications";
import { backupProblems } from "../../modules/workloads/rules/etcd-backup";
import { isCreated, serviceAccountProblems, splitAccount } from "../../modules/workloads/rules/service-accounts";
import type { ClusterSpec } from "../../spec/cluster";
import type { BackupSpec } from "../../spec/workloads";
import { activeAddons, addonsFor } from "../addons/list";

function destinationProblems({ aws }: ClusterSpec, backup: BackupSpec): Problem[] {
  const { bucket, endpoint, region, retentionDays, ageRecipient } = backup;
  const lacksBucket = endpoint
    ? "missing; name the bucket at that endpoint"
    : !aws && "missing; name a bucket of your own, or set region to have one made in AWS";
  return [
    ...given(["region"], problem(["bucket"], bucket === undefined && lacksBucket)),
    ...problem(
      ["region"],
      bucket === undefined
        ? aws && !endpoint && region !== aws.region && `the bucket is made in ${aws.region}; remove this, or set bucket`
        : !region && "missing; name the bucket's region in AWS, or set endpoint",
    ),
    ...ifSet(["retentionDays"], retentionDays, retentionRule),
    ...warning(
      ["retentionDays"],
      bucket !== undefined &&
        retentionDays !== undefined &&
        "the job may not delete, so only a lifecycle rule expires backups; put that rule on your bucket, and remove this",
    ),
    ...warning(
      ["endpoint"],
      endpoint?.startsWith("http:") &&
        !ageRecipient &&
        "snapshots would cross the network unencrypted; use https://, or set age_recipient",
    ),
  ];
}

/** Finds charts that would be installed twice, or into a namespace whose pods may read all of etcd. */
function chartProblems(spec: ClusterSpec): Problem[] {
  const { addons, workloads } = spec;
  const installed = activeAddons(spec).filter(({ chart }) => addons[chart.name]?.enabled !== false);
  return eachEntry(["charts"], workloads.charts, ({ chart: named, namespace }, name) => {
    const chart = named ?? name;
    return [
      ...problem(
        [],
        installed.some((addon) => addon.chart.name === chart) &&
          `${chart} is one of this cluster's add-ons; change it in addons, or set its enabled = false there`,
      ),
      ...problem(
        ["namespace"],
        workloads.etcdBackup &&
          (namespace ?? name) === BACKUP_NAMESPACE &&
          "a pod in this namespace can take a snapshot of etcd; use another",
      ),
    ];
  });
}

/** Helm refuses to install a chart whose ServiceAccount exists. By convention the account has the release's name. */
function accountProblems({ workloads: { serviceAccounts, charts, etcdBackup }, hosting }: ClusterSpec): Problem[] {
  const ours = [...addonsFor(hosting).map(({ chart }) => chart.name), "ebs-csi-controller-sa"];
  return eachEntry(["serviceAccounts"], serviceAccounts, (account, key) => {
    const { namespace, name } = splitAccount(key);
    const [release] =
      sortedEntries(charts).find(
        ([release, chart]) =>
          release === name &&
          (chart.namespace ?? release) === namespace &&
          valueAt(chart.values, ["serviceAccount", "create"]) !== false,
      ) ?? [];
    const isLikelyTaken = release ?? (namespace === "kube-system" && ours.find((chart) => chart === name));
    return [
      ...warning(
        [],
        isLikelyTaken &&
          account.create === undefined &&
          isCreated(key, account) &&
          `the chart ${isLikelyTaken} probably creates this account too, and Helm would then fail; set create = false here`,
      ),
      ...problem(
        [],
        etcdBackup && namespace === BACKUP_NAMESPACE && "this namespace is the backups' alone; use another",
      ),
    ];
  });
}

export function workloadProblems(spec: ClusterSpec): Problem[] {
  const { workloads } = spec;
  const { serviceAccounts, etcdBackup, oidc } = workloads;
  const ofApplications = applicationProblems(workloads);
  // A chart or manifest that could not be read would seem to be missing from the others' depends_on.
  const isOfOrder = ({ path }: Problem): boolean => path[2] === "after";
  return under(
    ["workloads"],
    ofApplications.filter((found) => !isOfOrder(found)),
    given(["charts", "manifests"], ofApplications.filter(isOfOrder)),
    chartProblems(spec),
    under(["serviceAccounts"], serviceAccountProblems(serviceAccounts)),
    accountProblems(spec),
    etcdBackup
      ? under(["etcdBackup"], backupProblems(etcdBackup), given(["etcd_backup"], destinationProblems(spec, etcdBackup)))
      : [],
    oidc ? under(["oidc"], oidcProblems(oidc)) : [],
  );
}
