import { AUTO_SCALING_ROLE } from "../../modules/aws/key-grant";
import {
  allow,
  getsFirstTag,
  getsOurTag,
  globalArn,
  hasOurTag,
  inRegion,
  named,
  regionalArn,
  type NeedsByType,
} from "./scope";

/** The needs of the queues, their event rules, the log groups and the keys. */
export const SERVICE_NEEDS: NeedsByType = {
  aws_sqs_queue: named((scope, name) => [
    allow(
      "sqs",
      "CreateQueue DeleteQueue GetQueueAttributes ListQueueTags SetQueueAttributes TagQueue UntagQueue",
      regionalArn(scope, "sqs", name),
    ),
  ]),
  aws_sqs_queue_policy: () => [],
  aws_cloudwatch_event_rule: named((scope, name) => [
    allow(
      "events",
      "DeleteRule DescribeRule ListTagsForResource ListTargetsByRule PutRule PutTargets RemoveTargets TagResource UntagResource",
      regionalArn(scope, "events", `rule/${name}`),
    ),
  ]),
  aws_cloudwatch_event_target: () => [],
  aws_cloudwatch_log_group: named((scope, name) => [
    inRegion(scope, "logs", "DescribeLogGroups"),
    allow(
      "logs",
      `AssociateKmsKey CreateLogGroup DeleteLogGroup DeleteRetentionPolicy DisassociateKmsKey ListTagsForResource
       PutRetentionPolicy TagLogGroup TagResource UntagResource`,
      [name, `${name}:*`].map((each) => regionalArn(scope, "logs", `log-group:${each}`)),
    ),
    ...(scope.kmsKeyArn ? [allow("kms", "DescribeKey", scope.kmsKeyArn)] : []),
  ]),
  aws_kms_key: (scope) => {
    const keys = regionalArn(scope, "kms", "key/*");
    return [
      allow("kms", "CreateKey", "*", getsOurTag(scope)),
      allow("kms", "TagResource", keys, getsFirstTag(scope, { Null: { "kms:ResourceAliases": "true" } })),
      // A new key's tags take some minutes to count in a policy, and the provider makes these calls at once.
      allow("kms", "DescribeKey EnableKeyRotation GetKeyPolicy GetKeyRotationStatus ListResourceTags", keys),
      allow(
        "kms",
        "CreateGrant ScheduleKeyDeletion TagResource UntagResource UpdateKeyDescription",
        keys,
        hasOurTag(scope),
      ),
    ];
  },
  aws_kms_grant: (scope) => {
    const { kmsKeyArn } = scope;
    const grantee = globalArn(scope, "iam", `role${AUTO_SCALING_ROLE.path}${AUTO_SCALING_ROLE.name}`);
    if (!kmsKeyArn) return undefined;
    return [
      allow("kms", "CreateGrant", kmsKeyArn, { StringLike: { "kms:GranteePrincipal": grantee } }),
      allow("kms", "ListGrants RevokeGrant", kmsKeyArn),
    ];
  },
};
