import { S3BucketPolicy } from "@cdktf/provider-aws/lib/s3-bucket-policy";
import { S3BucketPublicAccessBlock } from "@cdktf/provider-aws/lib/s3-bucket-public-access-block";
import { S3BucketVersioningA } from "@cdktf/provider-aws/lib/s3-bucket-versioning";
import type { Construct } from "constructs";
import { policyDocument, type Statement } from "./policies/document";
import { partitionOf } from "./rules/regions";

export function bucketArn(region: string, bucket: string): string {
  return `arn:${partitionOf(region)}:s3:::${bucket}`;
}

/** Makes a bucket private, versioned and reachable only over TLS. Returns its policy, which is created last. */
export function secureBucket(
  scope: Construct,
  region: string,
  bucket: string,
  statements: readonly Statement[] = [],
): S3BucketPolicy {
  const arn = bucketArn(region, bucket);
  const blocked = new S3BucketPublicAccessBlock(scope, "private", {
    bucket,
    blockPublicAcls: true,
    blockPublicPolicy: true,
    ignorePublicAcls: true,
    restrictPublicBuckets: true,
    // A bucket that outlives its stack stays private.
    skipDestroy: true,
  });
  // S3 refuses two changes to a bucket's settings at once, so each waits for the one before.
  const versioned = new S3BucketVersioningA(scope, "versioning", {
    bucket,
    versioningConfiguration: { status: "Enabled" },
    dependsOn: [blocked],
  });
  const onlyTls: Statement = {
    Sid: "OnlyTls",
    Effect: "Deny",
    Principal: { AWS: "*" },
    Action: ["s3:*"],
    Resource: [arn, `${arn}/*`],
    Condition: { Bool: { "aws:SecureTransport": "false" } },
  };
  const policy = policyDocument([...statements, onlyTls]);
  return new S3BucketPolicy(scope, "policy", { bucket, policy, dependsOn: [versioned] });
}
