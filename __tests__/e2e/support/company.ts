/** What a cluster must do in an account with a company's rules, on Talos and on EKS. */
import { KMS } from "@aws-sdk/client-kms";
import { S3 } from "@aws-sdk/client-s3";
import { join } from "node:path";
import { GOLDEN } from "../../support/golden";
import * as steps from "../rig";
import { isFromTerraform } from "../rig/aws/iam/deploy/audit";
import { logGroups } from "../rig/aws/inventory";
import { valuesOf } from "../rig/project";
import { standaloneText } from "../rig/standalone";
import { clients, tagsOf } from "./talos-aws";

const { Rig, DeployAudit } = steps;

export const companyVariables = async (name: string) =>
  valuesOf(await standaloneText(join(GOLDEN, "envs", `${name}.tfvars`)));

export const keyOf = async (rig: steps.Rig): Promise<string> => (await valuesOf(rig.variables)).kms_key_arn;

/** The message of each warning of a plan, on one line. */
export const warningsOf = ({ output }: steps.Plan) =>
  output
    .split("Warning: ")
    .slice(1)
    .map((warning) => warning.replace(/\s+/g, " "));

/** Each inbound rule that a file named, as "name protocol ports source". */
export async function namedRules(rig: steps.Rig, GroupId: string) {
  const names = Object.keys((await valuesOf(rig.variables)).security_group_rules);
  const Filters = [{ Name: "group-id", Values: [GroupId] }];
  const { SecurityGroupRules } = await clients(rig).ec2.describeSecurityGroupRules({ Filters });
  return SecurityGroupRules!
    .filter(({ Description }) => names.includes(Description!))
    .map((rule) => `${rule.Description} ${rule.IpProtocol} ${rule.FromPort}-${rule.ToPort} ${rule.CidrIpv4}`)
    .sort();
}

/** Deploys a scenario with its state in S3, reads the account back, runs `more`, and destroys. */
export function deploysInCompanyAccount(name: string, more: (rig: () => steps.Rig) => void, options = {}) {
  let rig: steps.Rig, audit: steps.DeployAudit, before: string[], policies: object[], key: string;
  let aws: ReturnType<typeof clients>;
  beforeAll(async () => {
    const variables = JSON.stringify(await companyVariables(name));
    rig = await Rig.start({ name, variables, keepBackend: true, ...options });
    await steps.provideAccount(rig);
    await new S3(rig.aws.config).createBucket({ Bucket: "state" });
    [aws, key, policies] = [clients(rig), await keyOf(rig), await steps.deployPolicies(rig)];
    before = await steps.inventory(rig.aws);
    audit = new DeployAudit(rig.aws);
    await rig.deploy();
  });
  afterAll(() => rig?.stop());

  const isNew = (kind: string, id?: string) => !before.includes(`${kind} ${id}`);

  test("every role has the boundary", async () => {
    const made = (await aws.iam.listRoles({})).Roles!.filter(({ RoleName }) => isNew("role", RoleName));
    expect(made.length).toBeGreaterThan(4);
    for (const { RoleName } of made) {
      const { PermissionsBoundaryArn } = (await aws.iam.getRole({ RoleName })).Role!.PermissionsBoundary ?? {};
      expect([RoleName, PermissionsBoundaryArn]).toEqual([RoleName, "arn:aws:iam::111122223333:policy/boundary"]);
    }
  });

  test("every queue and log group has the key, and the logs are kept for a year", async () => {
    const { QueueUrls } = await aws.sqs.listQueues({});
    expect(QueueUrls!.length).toBeGreaterThan(1);
    for (const QueueUrl of QueueUrls!) {
      const { Attributes } = await aws.sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] });
      expect([QueueUrl, Attributes!.KmsMasterKeyId]).toEqual([QueueUrl, key]);
    }
    const groups = await logGroups(rig.aws);
    expect(groups).toMatchObject(groups.map(() => ({ kmsKeyId: key, retentionInDays: 365 })));
    expect(groups.map(({ logGroupName }) => logGroupName)).toContain(`/aws/vpc/${name}/flow-logs`);
  });

  test("the private subnets reach S3 through a gateway and the others through interfaces, and the VPC is logged", async () => {
    const { VpcEndpoints } = await aws.ec2.describeVpcEndpoints({});
    const byService = Object.fromEntries(VpcEndpoints!.map((each) => [each.ServiceName!.split("eu-west-1.")[1], each]));
    const named = <T extends { Tags?: object[] }>(all: T[]) =>
      all.filter(({ Tags }) => tagsOf(Tags).Name?.includes("-private-"));
    const subnets = named((await aws.ec2.describeSubnets({})).Subnets!).map(({ SubnetId }) => SubnetId);
    const tables = named((await aws.ec2.describeRouteTables({})).RouteTables!).map(({ RouteTableId }) => RouteTableId);
    expect([Object.keys(byService).sort(), subnets.length, tables.length]).toEqual([["ecr.api", "s3", "sts"], 2, 2]);
    expect([byService.s3.VpcEndpointType, byService.s3.RouteTableIds.sort()]).toEqual(["Gateway", tables.sort()]);
    for (const { VpcEndpointType, PrivateDnsEnabled, SubnetIds } of [byService.sts, byService["ecr.api"]])
      expect([VpcEndpointType, PrivateDnsEnabled, SubnetIds.sort()]).toEqual(["Interface", true, subnets.sort()]);
    expect((await aws.ec2.describeFlowLogs({})).FlowLogs).toMatchObject([
      { ResourceId: byService.s3.VpcId, TrafficType: "ALL" },
    ]);
  });

  test("the commands assume the role", async () => {
    const start = rig.aws.requests.length;
    await steps.must(rig.clusters(["sweep", name]));
    const sent = rig.aws.requests.slice(start).filter(({ headers }) => /aws-sdk-js/.test(headers["user-agent"] ?? ""));
    const asRole = sent.filter(({ headers }) => headers.authorization!.includes("Credential=ASIA"));
    expect(asRole.map(({ action }) => action)).toContain("DescribeVolumes");
    expect(sent.filter(({ action }) => action === "AssumeRole").map(({ params }) => params.RoleArn)).toEqual([
      "arn:aws:iam::111122223333:role/deploy",
    ]);
  });

  more(() => rig);

  test("a second plan is empty, and warns of nothing", async () => {
    await steps.checkPlanIsEmpty(rig);
    expect(warningsOf(await rig.plan())).toEqual([]);
  });

  test("a deploy without deletion protection lifts the flags, and a destroy then leaves nothing", async () => {
    await steps.unprotectAndDestroy(rig);
    await steps.checkNothingLeft(rig, before);
    const kms = new KMS(rig.aws.config);
    expect((await kms.listGrants({ KeyId: key })).Grants).toEqual([]);
    expect((await kms.listKeys({})).Keys!.map(({ KeyArn }) => KeyArn)).toContain(key);
    expect((await kms.describeKey({ KeyId: key })).KeyMetadata!.KeyState).toBe("Enabled");
  });

  test("the provider and the backend made every request as the role", () => {
    const sent = rig.aws.requests.filter(isFromTerraform);
    const asUser = sent.filter(({ headers }) => !headers.authorization!.includes("Credential=ASIA"));
    expect([...new Set(asUser.map(({ action }) => action))]).toEqual(["AssumeRole"]);
    expect(sent.map(({ method, path }) => `${method} ${path.split("?")[0]}`)).toContain(
      `PUT /state/${name}/terraform.tfstate`,
    );
  });

  test("the policy that was printed before the deploy allows every request", async () => {
    expect(await audit.denied(policies)).toEqual([]);
    expect(audit.actions).toEqual(expect.arrayContaining(["iam:PassRole", "ec2:DeleteVpc", "s3:PutObject"]));
    expect((await audit.denied(policies.slice(1))).length).toBeGreaterThan(0);
  });
}

/** Deploys a scenario without the account's settings, with `changes`. `adopt` then edits them in. */
export function deployedWithoutRules(name: string, changes: object = {}) {
  let rig: steps.Rig, audit: steps.DeployAudit, whole: string;
  beforeAll(async () => {
    rig = await Rig.start({ name, variables: JSON.stringify({ ...(await companyVariables(name)), ...changes }) });
    await steps.provideAccount(rig);
    whole = rig.variables;
    const settings = `assume_role_arn permissions_boundary kms_key_arn vpc_endpoints enable_flow_logs log_retention_days
      security_group_rules enable_termination_protection`;
    await rig.edit(Object.fromEntries(settings.split(/\s+/).map((variable) => [variable, undefined])));
    await rig.apply();
    audit = new DeployAudit(rig.aws);
  });
  afterAll(() => rig?.stop());
  return { rig: () => rig, audit: () => audit, adopt: () => rig.edit(whole) };
}

/** The addresses that a plan destroys or replaces. */
export function lostIn({ error, changes }: steps.Plan) {
  expect(error).toBeUndefined();
  return Object.keys(changes).filter((address) => ["delete", "replace"].includes(changes[address]!));
}
