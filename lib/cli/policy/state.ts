import { bucketArn } from "../../modules/aws/bucket";
import type { Statement } from "../../modules/aws/policies/document";
import { allow, regionalArn, stated, type Block, type Needs, type Scope } from "./scope";

function onState(scope: Scope, config: Block, names: string): Statement[] {
  const bucket = bucketArn(scope.region, String(config.bucket));
  const key = stated(config, "kms_key_id");
  const region = stated(config, "region") ?? scope.region;
  return [
    allow("s3", "ListBucket", bucket),
    allow("s3", names, `${bucket}/${String(config.key)}`),
    ...(key
      ? [
          allow(
            "kms",
            "Decrypt GenerateDataKey",
            key.startsWith("arn:") ? key : regionalArn({ ...scope, region }, "kms", `key/${key}`),
          ),
        ]
      : []),
  ];
}

/** Returns what an S3 backend needs for the state and its lock. */
export function backendStatements(scope: Scope): Statement[] {
  const config = scope.stack.terraform?.backend?.s3;
  if (!config) return [];
  const table = stated(config, "dynamodb_table");
  const inItsRegion = { ...scope, region: stated(config, "region") ?? scope.region };
  return [
    ...onState(scope, config, "GetObject PutObject"),
    ...onState(scope, { ...config, key: `${String(config.key)}.tflock` }, "DeleteObject GetObject PutObject"),
    ...(table
      ? [
          allow(
            "dynamodb",
            "DeleteItem DescribeTable GetItem PutItem",
            regionalArn(inItsRegion, "dynamodb", `table/${table}`),
          ),
        ]
      : []),
  ];
}

/** The needs of a reference to another stack. */
export const remoteState: Needs = (scope, { backend, config }) =>
  backend === "s3" ? onState(scope, config as Block, "GetObject") : [];
