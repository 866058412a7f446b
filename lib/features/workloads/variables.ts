import { z } from "zod";
import {
  anyMap,
  flag,
  helmValues,
  list,
  map,
  number,
  object,
  oneOf,
  set,
  text,
  type VariablesOf,
} from "../../config/types";
import { isMap } from "../../core/collections";
import { DEFAULT_RETENTION_DAYS } from "../../modules/aws/rules/backups";
import { HOURLY } from "../../modules/workloads/rules/etcd-backup";
import { POD_SECURITY_LEVELS } from "../../modules/workloads/rules/settings";

const chart = object({
  repository: text().describe("An `https://` repository, or the `oci://` address that holds the chart."),
  chart: text().optional().describe("The chart's name. Defaults to the release's."),
  version: text().describe("An exact version."),
  namespace: text().optional().describe("Created if it is missing, and never deleted. Defaults to the release's name."),
  pod_security: oneOf(POD_SECURITY_LEVELS).optional().describe("The Pod Security level that the namespace enforces."),
  values: helmValues().optional().describe("Helm values, as a map or YAML text."),
  secret_values: set(text())
    .optional()
    .describe("Values such as `auth.password`, each read from `TF_VAR_chart_<release>_<path>`."),
  secrets: map(set(text()))
    .optional()
    .describe("Secrets to create, with their keys. Each key is read from `TF_VAR_chart_<release>_<secret>_<key>`."),
  depends_on: list(text()).optional().describe("The charts and manifests to install first."),
  wait: flag().optional().describe("`false` keeps the deploy from waiting for the chart's pods."),
  timeout_seconds: number().optional().describe("How long the deploy waits. Defaults to 600."),
});

const content = z.union([z.string(), list(anyMap())], { error: "write YAML in a heredoc, or a list of objects" });

const manifest = z
  .preprocess(
    // One object on its own is told from the settings by its kind.
    (value) => (isMap(value) ? ("kind" in value ? { content: [value] } : value) : { content: value }),
    object({
      content: content.describe("The objects, as YAML documents or a list of maps."),
      namespace: text().optional().describe("For the objects that name none. Created if it is missing."),
      depends_on: list(text())
        .optional()
        .describe(
          "The charts and manifests to install first. Defaults to every chart that does not wait for this one.",
        ),
    }),
  )
  .meta({ shorthand: { anyOf: [{ type: "string" }, { type: "array", items: { type: "object" } }] } });

const oidc = object({
  issuer_url: text().describe("The provider's `https://` address, exactly as in its tokens."),
  client_id: text().describe("A public client, which has no secret."),
  username_claim: text().optional().describe("The claim that names a user. Defaults to `email`."),
  groups_claim: text().optional().describe("The claim that lists a user's groups. Defaults to `groups`."),
  admin_groups: set(text()).optional().describe("The groups whose members administer the cluster."),
  scopes: set(text()).optional().describe('The scopes to ask for besides `openid`. Defaults to `["email"]`.'),
});

/** The variables for workloads that every platform has. */
export const workloadVariables = {
  charts: map(chart)
    .default({})
    .describe("Your own Helm charts, by release name. They are installed after the add-ons."),
  manifests: map(manifest).default({}).describe("Your own Kubernetes objects, in named groups."),
  enable_metrics_server: flag()
    .default(false)
    .describe("Installs metrics-server, for `kubectl top` and autoscaling pods."),
  oidc: oidc.optional().describe("Lets people sign in with an OpenID Connect provider."),
};

const conditionValues = z.union([list(text()), text()], { error: "write a value, or a list of values" });

const statement = object({
  effect: oneOf(["Allow", "Deny"]).optional().describe("Defaults to `Allow`."),
  actions: set(text()).describe("Such as `s3:GetObject`."),
  resources: set(text()).describe("ARNs, or `*`."),
  conditions: map(map(conditionValues)).optional().describe("As in a policy: the values of each key, by operator."),
});

const serviceAccount = object({
  statements: list(statement).optional().describe("What the role may do."),
  policy_arns: set(text()).optional().describe("Managed policies to attach."),
  create: flag().optional().describe("`false` if a chart or you create the ServiceAccount itself."),
});

/** The variables for workloads where the control plane is in AWS. */
export const awsWorkloadVariables = {
  service_accounts: map(serviceAccount)
    .default({})
    .describe("Service accounts that get an IAM role of their own, keyed `namespace/name`."),
};

const etcdBackup = object({
  schedule: text().optional().describe(`A CronJob's schedule, in UTC. Defaults to \`${HOURLY}\`.`),
  retention_days: number()
    .optional()
    .describe(`How long the bucket that we make keeps a backup. Defaults to ${DEFAULT_RETENTION_DAYS}.`),
  bucket: text().optional().describe("A bucket of your own. By default one is made in `region`."),
  endpoint: text().optional().describe("The URL of the S3 service that has `bucket`, if it is not Amazon's."),
  region: text()
    .optional()
    .describe("The region of `bucket`. Defaults to the cluster's, or at an endpoint to `us-east-1`."),
  prefix: text().optional().describe("The folder in the bucket. Defaults to the cluster's name."),
  age_recipient: text().optional().describe("An age public key to encrypt each snapshot to."),
});

/** The variables for workloads on Talos. */
export const talosWorkloadVariables = {
  enable_storage: flag()
    .default(false)
    .describe("Adds a default StorageClass: EBS in AWS, and folders on the data disks on premises."),
  etcd_backup: etcdBackup.optional().describe("Stores snapshots of etcd in S3 on a schedule. `{}` takes the defaults."),
};

/** The variables for workloads that only Talos on AWS has. */
export const talosAwsWorkloadVariables = {
  enable_ecr: flag().default(false).describe("Lets the nodes pull images from ECR."),
  enable_issuer: flag()
    .optional()
    .describe(
      "Publishes the issuer of service account tokens. On while anything needs it; `false` permits its removal.",
    ),
  allow_token_invalidation: flag()
    .default(false)
    .describe(
      "Permits adding the issuer to a running cluster before Talos 1.13.6, which invalidates its pods' tokens.",
    ),
};

export const onPremisesWorkloadVariables = {
  load_balancer_addresses: list(text())
    .default([])
    .describe(
      "Free addresses on the nodes' subnet for LoadBalancer Services: single ones, `first-last` or CIDR ranges.",
    ),
};

/** EKS accepts these so that one shared file can serve every platform. */
export const eksWorkloadVariables = {
  enable_storage: flag().optional().describe("Has no effect, as every EKS cluster has the StorageClass `gp3`."),
  enable_ecr: flag().optional().describe("Has no effect, as every EKS cluster can pull from ECR."),
};

export type WorkloadVariables = VariablesOf<typeof workloadVariables> &
  Partial<
    VariablesOf<
      typeof awsWorkloadVariables &
        typeof talosWorkloadVariables &
        typeof talosAwsWorkloadVariables &
        typeof onPremisesWorkloadVariables
    >
  >;
