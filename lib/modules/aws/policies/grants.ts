import { actions, type Statement } from "./document";

/** A queue or a bucket: an `SqsQueue`, an `S3Bucket`, a data source for one, an `Sqs`, or `{ arn }`. */
export interface GrantTarget {
  readonly arn: string;
  /** The customer managed key that encrypts it, which the role then may use through that service. @default none */
  readonly kmsKeyArn?: string;
}

function usingKey({ kmsKeyArn }: GrantTarget, service: string, names: string): Statement[] {
  const Condition = { StringLike: { "kms:ViaService": `${service}.*.amazonaws.com` } };
  return kmsKeyArn ? [{ Action: actions("kms", names), Resource: kmsKeyArn, Condition }] : [];
}

export function sendStatements(queue: GrantTarget): Statement[] {
  return [
    { Action: actions("sqs", "GetQueueAttributes GetQueueUrl SendMessage"), Resource: queue.arn },
    ...usingKey(queue, "sqs", "Decrypt GenerateDataKey"),
  ];
}

export function consumeStatements(queue: GrantTarget): Statement[] {
  const names = "ChangeMessageVisibility DeleteMessage GetQueueAttributes GetQueueUrl ReceiveMessage";
  return [{ Action: actions("sqs", names), Resource: queue.arn }, ...usingKey(queue, "sqs", "Decrypt")];
}

/** `keys` is a pattern for the objects' keys. Only those keys can be listed. */
export function readStatements(bucket: GrantTarget, keys: string): Statement[] {
  const Condition = keys === "*" ? undefined : { StringLike: { "s3:prefix": keys } };
  return [
    { Action: ["s3:GetBucketLocation"], Resource: bucket.arn },
    { Action: ["s3:ListBucket"], Resource: bucket.arn, Condition },
    { Action: actions("s3", "GetObject GetObjectTagging GetObjectVersion"), Resource: `${bucket.arn}/${keys}` },
    ...usingKey(bucket, "s3", "Decrypt"),
  ];
}

/** Earlier versions cannot be deleted, so a versioned bucket keeps what the role overwrites. */
export function writeStatements(bucket: GrantTarget, keys: string): Statement[] {
  const names = "AbortMultipartUpload DeleteObject ListMultipartUploadParts PutObject PutObjectTagging";
  return [
    { Action: actions("s3", names), Resource: `${bucket.arn}/${keys}` },
    // S3 decrypts the parts of a multipart upload to join them.
    ...usingKey(bucket, "s3", "Decrypt GenerateDataKey"),
  ];
}
