import { actions, type Statement } from "../../modules/aws/policies/document";
import { globalArn, regionalArn, stated, type Scope } from "./scope";

/** Returns what the key's own policy must allow. These services use a key as themselves, so no IAM policy can allow it. */
export function keyPolicyStatements(scope: Scope): Statement[] {
  const {
    aws_cloudwatch_log_group: groups = {},
    aws_cloudwatch_event_target,
    aws_cloudfront_distribution,
  } = scope.stack.resource ?? {};
  const grant = (service: string, names: string, Condition?: Statement["Condition"]): Statement => ({
    Principal: { Service: `${service}.amazonaws.com` },
    Action: actions("kms", names),
    Resource: "*",
    Condition,
  });
  const groupArns = Object.values(groups).map((group) =>
    regionalArn(scope, "logs", `log-group:${stated(group, "name") ?? "*"}`),
  );
  const ofLogs = grant(
    `logs.${scope.region}`,
    "Decrypt DescribeKey Encrypt GenerateDataKey GenerateDataKeyWithoutPlaintext ReEncryptFrom ReEncryptTo",
    {
      ArnLike: { "kms:EncryptionContext:aws:logs:arn": groupArns },
    },
  );
  const ofIssuer = grant("cloudfront", "Decrypt", {
    ArnLike: { "aws:SourceArn": globalArn(scope, "cloudfront", "distribution/*") },
  });
  return [
    ...(groupArns.length > 0 ? [ofLogs] : []),
    // The queue's own policy says which rules may send to it.
    ...(aws_cloudwatch_event_target ? [grant("events", "Decrypt GenerateDataKey")] : []),
    ...(aws_cloudfront_distribution ? [ofIssuer] : []),
  ];
}
