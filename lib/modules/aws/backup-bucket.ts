import { CloudformationStack } from "@cdktf/provider-aws/lib/cloudformation-stack";
import { S3BucketLifecycleConfiguration } from "@cdktf/provider-aws/lib/s3-bucket-lifecycle-configuration";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { problem } from "../../core/problems";
import { exported } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import type { Protected } from "../../terraform/protection";
import { secureBucket } from "./bucket";
import { identityProblems, serviceTags } from "./identity";
import { BACKUP_BUCKET_SUFFIX_LENGTH, backupStackName, DEFAULT_RETENTION_DAYS, retentionRule } from "./rules/backups";
import { regionRule } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";

export interface BackupBucketProps extends ClusterIdentity, Protected {
  readonly region: string;
  /** @default 30 */
  readonly retentionDays?: number;
}

/** How long a backup that has expired or was overwritten can still be recovered. */
const GRACE_DAYS = 7;

/** The first part of the stack's UUID. A later stack gets a new bucket, because it cannot adopt a retained one. */
const SUFFIX = {
  "Fn::Select": [0, { "Fn::Split": ["-", { "Fn::Select": [2, { "Fn::Split": ["/", { Ref: "AWS::StackId" }] }] }] }],
};

const template = (KMSMasterKeyID?: string): object => ({
  Description: "The bucket for a cluster's etcd backups. Deleting this stack keeps the bucket.",
  Resources: {
    Bucket: {
      Type: "AWS::S3::Bucket",
      DeletionPolicy: "Retain",
      UpdateReplacePolicy: "Retain",
      Properties: {
        BucketName: { "Fn::Join": ["-", [{ Ref: "AWS::StackName" }, SUFFIX]] },
        BucketEncryption: {
          ServerSideEncryptionConfiguration: [
            { ServerSideEncryptionByDefault: { SSEAlgorithm: KMSMasterKeyID ? "aws:kms" : "AES256", KMSMasterKeyID } },
          ],
        },
      },
    },
  },
});

/**
 * An encrypted, private bucket that no Terraform run deletes. Terraform can only delete a bucket or fail the destroy,
 * so a CloudFormation stack creates it, with a policy that retains it. The rule that expires backups is destroyed with
 * the cluster, which keeps the last ones.
 */
export class BackupBucket extends Construct {
  readonly stack: CloudformationStack;
  readonly name: string;
  /** A resource that exists once the bucket has all of its settings. */
  readonly ready: ITerraformDependable;

  constructor(scope: Construct, id: string, props: BackupBucketProps) {
    super(scope, id);
    const { region, retentionDays = DEFAULT_RETENTION_DAYS, protection } = props;
    checkProps(
      this,
      props,
      [
        ...identityProblems(props),
        ...problem(["region"], regionRule(region)),
        ...problem(["retentionDays"], retentionRule(retentionDays)),
      ],
      ["clusterName"],
    );
    const name = backupStackName(props.clusterName);
    this.stack = new CloudformationStack(this, "Resource", {
      name,
      templateBody: JSON.stringify(template(props.kmsKeyArn)),
      tags: serviceTags(props),
      lifecycle: { preventDestroy: protection?.enabled ?? true },
    });
    // An output of the stack would be unknown in every plan that changes a tag.
    const suffix = hcl`substr(split("/", ${this.stack}.id)[2], 0, ${BACKUP_BUCKET_SUFFIX_LENGTH})`;
    this.name = `${name}-${exported(this, "suffix", suffix)}`;
    this.ready = new S3BucketLifecycleConfiguration(this, "retention", {
      bucket: this.name,
      rule: [
        {
          id: "retention",
          status: "Enabled",
          filter: [{}],
          expiration: [{ days: retentionDays }],
          noncurrentVersionExpiration: [{ noncurrentDays: GRACE_DAYS }],
          abortIncompleteMultipartUpload: [{ daysAfterInitiation: 1 }],
        },
      ],
      dependsOn: [secureBucket(this, region, this.name)],
    });
  }
}
