import { S3Bucket } from "@cdktf/provider-aws/lib/s3-bucket";
import { createStack, defineEnvironment, Sqs, type Role } from "../../../lib";
import { newApp, stackInAws, synthApp } from "../../support/apps";
import { EKS } from "../../support/eks";
import { ACCOUNT, simulate } from "../../support/iam";
import { Template } from "../../support/template";
import { AWS } from "../../support/variables";

const queue = { arn: `arn:aws:sqs:eu-west-1:${ACCOUNT}:jobs` };
const bucket = { arn: "arn:aws:s3:::docs" };
const kmsKeyArn = `arn:aws:kms:eu-west-1:${ACCOUNT}:key/1`;

function cluster(variables: object = AWS) {
  const app = newApp();
  const stack: any = createStack(
    app,
    defineEnvironment("shop", { ...variables, service_accounts: { "shop/api": {} } } as any),
  );
  return { app, stack, role: stack.serviceAccount("shop/api") as Role };
}

const CALLS: Record<string, [string, string, Record<string, string>?]> = {
  send: ["sqs:SendMessage", queue.arn],
  receive: ["sqs:ReceiveMessage", queue.arn],
  acknowledge: ["sqs:DeleteMessage", queue.arn],
  purge: ["sqs:PurgeQueue", queue.arn],
  sendElsewhere: ["sqs:SendMessage", `${queue.arn}-dlq`],
  list: ["s3:ListBucket", bucket.arn, { "s3:prefix": "" }],
  listReports: ["s3:ListBucket", bucket.arn, { "s3:prefix": "reports/2026" }],
  get: ["s3:GetObject", `${bucket.arn}/a`],
  getReport: ["s3:GetObject", `${bucket.arn}/reports/a`],
  put: ["s3:PutObject", `${bucket.arn}/a`],
  putReport: ["s3:PutObject", `${bucket.arn}/reports/a`],
  eraseHistory: ["s3:DeleteObjectVersion", `${bucket.arn}/reports/a`],
  publish: ["s3:PutBucketPolicy", bucket.arn],
  encryptMessage: ["kms:GenerateDataKey", kmsKeyArn, { "kms:ViaService": "sqs.eu-west-1.amazonaws.com" }],
  decryptObject: ["kms:Decrypt", kmsKeyArn, { "kms:ViaService": "s3.eu-west-1.amazonaws.com" }],
  decryptAnything: ["kms:Decrypt", kmsKeyArn],
};

test.each<[(role: Role) => unknown, string]>([
  [(role) => role.grantSendMessages(queue), "send"],
  [(role) => role.grantSendMessages({ ...queue, kmsKeyArn }), "send encryptMessage"],
  [(role) => role.grantConsumeMessages(queue), "receive acknowledge"],
  [(role) => role.grantRead({ ...bucket, kmsKeyArn }), "list listReports get getReport decryptObject"],
  [(role) => role.grantWrite(bucket), "put putReport"],
  [(role) => role.grantReadWrite(bucket, "reports/*"), "listReports getReport putReport"],
])("IAM's verdicts on grant %#", async (grant, expected) => {
  const { stack, role } = cluster();
  grant(role);
  const policy = JSON.parse(Template.of(stack).only("aws_iam_role_policy").policy);
  const allowed = [];
  for (const [name, call] of Object.entries(CALLS))
    if ((await simulate([policy], ...call)) === "Allowed") allowed.push(name);
  expect(allowed.join(" ")).toBe(expected);
});

test.each([AWS, EKS])("a role has one policy for each stack that its grants need", (variables) => {
  const { app, stack, role } = cluster(variables);
  const data = stackInAws(app, "data");
  role.grantSendMessages(queue);
  role.grantRead(bucket, "home/${aws:username}/*");
  role.grantConsumeMessages(new Sqs(data, "jobs", { clusterName: "shop", environment: "jobs" }));
  role.grantWrite(new S3Bucket(data, "files", {}));
  const stacks = synthApp(app);
  expect([stacks.shop!.after, stacks.data!.after]).toEqual([[], [stack.node.id]]);
  const [own, later] = [stacks.shop!, stacks.data!].map((template) => template.only("aws_iam_role_policy"));
  expect([own.name, later.name]).toEqual(["grants", "grants-data"]);
  expect(own.policy).toContain("docs/home/$${aws:username}/*");
  expect(later.policy).toMatch(/aws_sqs_queue\.jobs_events_\w+\.arn.*\$\{aws_s3_bucket\.files\.arn\}\/\*/);
});

test("a wrong target or account is refused", () => {
  const { stack, role } = cluster();
  expect(() => role.grantRead(queue)).toThrow("not the ARN of a bucket");
  expect(() => role.grantSendMessages({ arn: "jobs" })).toThrow('arn = "jobs": not the ARN of a queue');
  expect(() => stack.serviceAccount("api")).toThrow(
    'shop: has no service account "api"; add "api" = {} to service_accounts, written as namespace/name',
  );
});
