import type { OidcSettings } from "../core/oidc";
import type { BackupSettings } from "../modules/workloads/rules/etcd-backup";
import type { ServiceAccountSettings } from "../modules/workloads/rules/service-accounts";
import type { ApplicationSettings } from "../modules/workloads/rules/settings";

/** What a cluster has for its workloads, besides the add-ons. */
export interface WorkloadsSpec extends Required<ApplicationSettings> {
  /** The accounts that have an IAM role, keyed `namespace/name`. */
  readonly serviceAccounts: Readonly<Record<string, ServiceAccountSettings>>;
  readonly issuer: IssuerSpec;
  /** Whether the nodes pull images from ECR with their own role. */
  readonly ecr: boolean;
  readonly etcdBackup?: BackupSpec;
  readonly loadBalancerAddresses: readonly string[];
  readonly oidc?: OidcSettings;
}

/** The public issuer of service account tokens. Only Talos on AWS, managed by Terraform, can have one. */
export interface IssuerSpec {
  readonly isOn: boolean;
  /** The variables that need the issuer. */
  readonly neededBy: readonly string[];
  /** The value of `enable_issuer`. False permits the issuer's removal. */
  readonly requested?: boolean;
  readonly allowTokenInvalidation: boolean;
}

export interface BackupSpec extends BackupSettings {
  /** For the bucket that the stack creates, which it does if `bucket` is not set. */
  readonly retentionDays?: number;
  /** Whether the job's access key comes from sensitive variables. Otherwise the stack gives it an AWS identity. */
  readonly needsKey: boolean;
}
