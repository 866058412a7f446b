import { change, release, review } from "./plans";

const RETENTION = "aws_s3_bucket_lifecycle_configuration.etcd_backup_bucket_retention";
const days = (count: number) => ({ rule: [{ expiration: [{ days: count }] }] });
const chart = (name: string, namespace: string) =>
  change("helm_release.one", "delete", { name, chart: name, namespace });
const secret = { secret: { kind: "Secret", metadata: { name: "a" } } };
const ours = (name: string) =>
  change("helm_release.one", "delete", { ...release(name, "delete", secret).change.before, namespace: "kube-system" });

test.each([
  ["Removed", "The bucket stays", change("aws_cloudformation_stack.etcd_backup_bucket", "delete")],
  ["Not understood", "Check whether", change("aws_cloudformation_stack.other", "delete")],
  ["Outage", "no role that trusts it", change("aws_cloudfront_distribution.issuer_distribution", "replace")],
  ["Lost", "older than 7 days", change(RETENTION, "update", days(30), days(7))],
  ["Changed", "retention", change(RETENTION, "update", days(7), days(30))],
  ["Outage", "no pod can attach one", chart("aws-ebs-csi-driver", "kube-system")],
  ["Removed", "No more backups", ours("etcd-backup")],
  ["Lost", "1 Secret", ours("app-secrets")],
  ["Not understood", "Check whether", chart("etcd-backup", "shop")],
])("%s: %s", (section, text, planned) => {
  expect(review([planned]).sections).toEqual({ [section]: [expect.stringContaining(text)] });
});
