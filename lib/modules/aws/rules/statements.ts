import { mapValues } from "../../../core/collections";
import { eachItem, patternRule, problem, under, warning, type Problem } from "../../../core/problems";
import { orToken } from "../../../core/tokens";
import { policyDocument, type Statement } from "../policies/document";

/** One statement of an IAM policy, as users write it. */
export interface PolicyStatement {
  /** @default Allow */
  readonly effect?: "Allow" | "Deny";
  readonly actions: readonly string[];
  readonly resources: readonly string[];
  /** The values of each condition key, by operator. @default none */
  readonly conditions?: Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;
}

/** What a role may do. */
export interface RolePermissions {
  /** @default none */
  readonly statements?: readonly PolicyStatement[];
  /** Managed policies to attach. @default none */
  readonly policyArns?: readonly string[];
}

export function toStatement({ effect = "Allow", actions, resources, conditions = {} }: PolicyStatement): Statement {
  const Condition = Object.keys(conditions).length > 0 ? mapValues(conditions, (keys) => keys) : undefined;
  return { Effect: effect, Action: actions, Resource: resources, Condition };
}

const actionRule = patternRule(/^(\*|[a-z\d-]+:[a-z\d*?-]+)$/i, 'not an action; write one such as "s3:GetObject"');

const resourceRule = orToken(
  patternRule(/^(\*|arn:[^:\s]+(:[^:\s]*){3}:.+)$/, 'not an ARN; write one such as "arn:aws:s3:::documents/*", or "*"'),
);

const policyArnRule = orToken(
  patternRule(
    /^arn:[a-z-]+:iam::(aws|\d{12}):policy\/[\w+=,.@/-]+$/,
    'not the ARN of a policy; write one such as "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"',
  ),
);

const operatorRule = patternRule(
  /^(For(AllValues|AnyValue):)?(String(Not)?(Equals(IgnoreCase)?|Like)|(Numeric|Date)((Not)?Equals|(Less|Greater)Than(Equals)?)|Bool|BinaryEquals|(Not)?IpAddress|Arn(Not)?(Equals|Like)|Null)(IfExists)?$/,
  "not a condition operator; write one such as StringEquals",
);

const LONGEST_POLICY = 6144;
const DEFAULT_POLICY_QUOTA = 10;

function statementProblems({ actions, resources, conditions = {} }: PolicyStatement): Problem[] {
  return [
    ...problem(["actions"], actions.length === 0 && "is empty; list an action"),
    ...problem(["resources"], resources.length === 0 && 'is empty; list an ARN, or "*"'),
    ...eachItem(["actions"], actions, actionRule),
    ...eachItem(["resources"], resources, resourceRule),
    ...Object.keys(conditions).flatMap((operator) => problem(["conditions", operator], operatorRule(operator))),
  ];
}

export function permissionProblems({ statements = [], policyArns = [] }: RolePermissions): Problem[] {
  const { length } = policyDocument(statements.map(toStatement));
  const policies = policyArns.length + Math.sign(statements.length);
  return [
    ...statements.flatMap((statement, index) => under(["statements", index], statementProblems(statement))),
    ...problem(
      ["statements"],
      length > LONGEST_POLICY &&
        `make a policy of ${length} characters, and IAM takes ${LONGEST_POLICY}; move some to a policy in policy_arns`,
    ),
    ...eachItem(["policyArns"], policyArns, policyArnRule),
    ...warning(
      ["policyArns"],
      policies > DEFAULT_POLICY_QUOTA &&
        `a role takes ${DEFAULT_POLICY_QUOTA} policies unless the account's quota was raised; merge some`,
    ),
  ];
}
