import { WEBHOOK_NAME } from "../../modules/workloads/pod-identity-webhook";
import { code } from "../markdown";
import { finding, type Assessment, type Section } from "./findings";
import { chartOf } from "./objects";
import type { Resource } from "./resource";

type Verdict = readonly [consequence: string, section?: Section];

const REMADE: Verdict = ["A later deploy makes it again."];

/** What the removal of a resource means, by its address. */
const BY_ADDRESS: Readonly<Record<string, Verdict>> = {
  "aws_cloudfront_distribution.issuer_distribution": [
    "It is the issuer of service account tokens, so no role that trusts it can be assumed again.",
    "Outage",
  ],
  "aws_iam_openid_connect_provider.issuer_provider": ["Pods can assume no role without it.", "Outage"],
  "aws_s3_bucket.issuer": ["It holds only the issuer's public documents."],
  "aws_s3_object.issuer_discovery": REMADE,
  "aws_s3_object.issuer_keys": REMADE,
  "tls_private_key.service_account_webhook_key": REMADE,
  "aws_cloudformation_stack.etcd_backup_bucket": ["The bucket stays with its backups, which no longer expire."],
};

/** What the removal of one of our Helm releases in kube-system means, by its name. */
const BY_RELEASE: Readonly<Record<string, Verdict>> = {
  "aws-ebs-csi-driver": ["The volumes stay, but no pod can attach one.", "Outage"],
  "local-path-provisioner": ["The volumes stay in use, but no claim gets a new one."],
  "metrics-server": ["No HorizontalPodAutoscaler scales on CPU or memory without it."],
  "load-balancer-addresses": ["Services of type LoadBalancer lose their addresses.", "Outage"],
  "etcd-backup": ["No more backups of etcd are taken, and the existing ones stay."],
  [WEBHOOK_NAME]: ["New pods get no IAM role."],
  "oidc-admins": ["The admin groups lose their permissions."],
};

const verdictIn = (table: Readonly<Record<string, Verdict>>, key: string): Verdict | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

const retentionOf = (resource: Resource, side: "before" | "after"): number =>
  Number(resource[side]("rule.0.expiration.0.days"));

/** Assesses a change to the parts that serve workloads: the issuer, the backups, storage and the like. */
export const assessWorkloadPart: Assessment = (resource) => {
  if (resource.address === "aws_s3_bucket_lifecycle_configuration.etcd_backup_bucket_retention") {
    const [before, after] = [retentionOf(resource, "before"), retentionOf(resource, "after")];
    const loss = `Backups older than ${after} days expire, in place of ${before}.`;
    return after < before ? finding(resource, "The retention of etcd's backups", loss, "Lost") : undefined;
  }
  if (!resource.isDestroyed) return undefined;
  const name = String(resource.before("name"));
  const isOurs =
    resource.type === "helm_release" &&
    resource.before("namespace") === "kube-system" &&
    [name, "objects"].includes(chartOf(resource));
  const verdict = isOurs ? verdictIn(BY_RELEASE, name) : verdictIn(BY_ADDRESS, resource.address);
  return verdict && finding(resource, isOurs ? `Helm release ${resource.label}` : code(resource.address), ...verdict);
};
