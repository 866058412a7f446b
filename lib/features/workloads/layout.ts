import { DEFAULT_RETENTION_DAYS } from "../../modules/aws/rules/backups";
import { HOURLY } from "../../modules/workloads/rules/etcd-backup";
import type { ClusterSpec } from "../../spec/cluster";
import type { Billed } from "../../spec/layout";

/** Lists what the workloads' features add to the bill. */
export function billedForWorkloads({ workloads: { issuer, etcdBackup } }: ClusterSpec): Billed[] {
  return [
    ["S3 buckets, by size and request", Number(issuer.isOn) + Number(Boolean(etcdBackup && !etcdBackup.bucket))],
    ["CloudFront distributions, by request", Number(issuer.isOn)],
  ];
}

function storageClasses({ addons, hosting }: ClusterSpec): string[] {
  const hasEbs = hosting.system === "eks" || addons["aws-ebs-csi-driver"]?.isOn;
  return [...(addons["local-path-provisioner"]?.isOn ? ["local-path"] : []), ...(hasEbs ? ["gp3"] : [])];
}

/** Returns what the cluster has for its workloads, each as a subject and its items. */
export function workloadFacts(spec: ClusterSpec): [subject: string, items: string[]][] {
  const { charts, manifests, serviceAccounts, etcdBackup: backup, loadBalancerAddresses, oidc, ecr } = spec.workloads;
  const kept = `a retained bucket, for ${backup?.retentionDays ?? DEFAULT_RETENTION_DAYS} days`;
  const facts = {
    "Storage classes, the default first": storageClasses(spec),
    Metrics: spec.addons["metrics-server"]?.isOn ? ["metrics-server"] : [],
    "Images through the nodes' role": ecr ? ["ECR"] : [],
    "Service accounts with a role": Object.keys(serviceAccounts),
    "Backups of etcd": backup ? [backup.schedule ?? HOURLY, backup.bucket ?? kept] : [],
    "Load balancer addresses": [...loadBalancerAddresses],
    "Sign-in": oidc ? [oidc.issuerUrl] : [],
    Charts: Object.entries(charts).map(([name, { version }]) => `${name} ${version}`),
    Manifests: Object.keys(manifests),
  };
  return Object.entries(facts).filter(([, items]) => items.length > 0);
}
