import { valueAt } from "../../core/problems";
import { bucketArn } from "../../modules/aws/bucket";
import type { Statement } from "../../modules/aws/policies/document";
import { keyStatements } from "../../modules/aws/policies/key";
import { BACKUP_BUCKET_SUFFIX_LENGTH, backupStackName } from "../../modules/aws/rules/backups";
import {
  allow,
  getsFirstTag,
  globalArn,
  hasOurTag,
  regionalArn,
  stated,
  type Block,
  type Needs,
  type NeedsByType,
  type Scope,
} from "./scope";

const backupBuckets = ({ clusterName }: Scope): string =>
  `${backupStackName(clusterName)}-${"?".repeat(BACKUP_BUCKET_SUFFIX_LENGTH)}`;

/** Returns a pattern for the name of the bucket that a block is, or belongs to. */
function bucketOf(scope: Scope, block: Block): string | undefined {
  const [prefix, bucket] = [stated(block, "bucket_prefix"), String(block.bucket)];
  const owner = /^\$\{aws_s3_bucket\.([\w-]+)\.(bucket|id)\}$/.exec(bucket)?.[1];
  if (owner) return bucketOf(scope, valueAt(scope.stack, ["resource", "aws_s3_bucket", owner]) as Block);
  if (bucket.startsWith(`${backupStackName(scope.clusterName)}-\${`)) return backupBuckets(scope);
  return prefix ? `${prefix}*` : stated(block, "bucket");
}

function onBucket(names: string, onObjects?: string): Needs {
  return (scope, block) => {
    const bucket = bucketOf(scope, block);
    const arn = bucket && bucketArn(scope.region, bucket);
    return arn ? [allow("s3", names, arn), ...(onObjects ? [allow("s3", onObjects, `${arn}/*`)] : [])] : undefined;
  };
}

/** Both the provider and CloudFormation read every setting of a bucket. */
const CREATE_BUCKET = `CreateBucket GetAccelerateConfiguration GetBucketAcl GetBucketCORS GetBucketLogging
  GetBucketObjectLockConfiguration GetBucketPolicy GetBucketRequestPayment GetBucketTagging GetBucketVersioning
  GetBucketWebsite GetEncryptionConfiguration GetLifecycleConfiguration GetReplicationConfiguration ListBucket
  ListTagsForResource PutBucketTagging TagResource UntagResource`;

const object = onBucket("ListBucketVersions", "DeleteObject DeleteObjectVersion GetObject GetObjectTagging PutObject");

function objectKeyStatements(scope: Scope): Statement[] {
  if (!scope.kmsKeyArn) return [];
  return [
    ...keyStatements(scope, "s3", "Decrypt GenerateDataKey"),
    // The provider looks up S3's own key, to tell whether an object has it.
    allow("kms", "DescribeKey", regionalArn(scope, "kms", "key/*"), {
      StringEquals: { "kms:RequestAlias": "alias/aws/s3" },
    }),
  ];
}

/** The needs of the buckets, and of what creates and serves them. */
export const BUCKET_NEEDS: NeedsByType = {
  aws_s3_bucket: onBucket(`${CREATE_BUCKET} DeleteBucket ListBucketVersions`, "DeleteObject DeleteObjectVersion"),
  aws_s3_bucket_policy: onBucket("DeleteBucketPolicy GetBucketPolicy PutBucketPolicy"),
  aws_s3_bucket_public_access_block: onBucket("GetBucketPublicAccessBlock PutBucketPublicAccessBlock"),
  aws_s3_bucket_versioning: onBucket("GetBucketVersioning PutBucketVersioning"),
  aws_s3_bucket_lifecycle_configuration: onBucket("GetLifecycleConfiguration PutLifecycleConfiguration"),
  aws_s3_bucket_server_side_encryption_configuration: onBucket("GetEncryptionConfiguration PutEncryptionConfiguration"),
  aws_s3_object: (scope, block) => object(scope, block)?.concat(objectKeyStatements(scope)),
  // CloudFormation acts with its caller's permissions, so only the backups' stack is known.
  aws_cloudformation_stack: (scope, block) =>
    block.name === backupStackName(scope.clusterName)
      ? [
          allow(
            "cloudformation",
            "CreateStack DeleteStack DescribeStackEvents DescribeStacks GetTemplate TagResource UntagResource UpdateStack",
            regionalArn(scope, "cloudformation", `stack/${block.name}/*`),
          ),
          allow("s3", `${CREATE_BUCKET} PutEncryptionConfiguration`, bucketArn(scope.region, backupBuckets(scope))),
        ]
      : undefined,
  aws_cloudfront_origin_access_control: (scope) => [
    allow("cloudfront", "CreateOriginAccessControl", "*"),
    // It has no tags, and CloudFront refuses to delete one that is in use.
    allow(
      "cloudfront",
      "DeleteOriginAccessControl GetOriginAccessControl",
      globalArn(scope, "cloudfront", "origin-access-control/*"),
    ),
  ],
  aws_cloudfront_distribution: (scope) => {
    const arn = globalArn(scope, "cloudfront", "distribution/*");
    return [
      allow("cloudfront", "CreateDistribution", "*"),
      allow("cloudfront", "TagResource", arn, getsFirstTag(scope)),
      // The provider also asks for a distribution that it has deleted, which has no tags.
      allow("cloudfront", "GetDistribution GetDistributionConfig ListTagsForResource", arn),
      allow("cloudfront", "DeleteDistribution TagResource UntagResource UpdateDistribution", arn, hasOurTag(scope)),
    ];
  },
};
