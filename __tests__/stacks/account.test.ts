import { parse } from "yaml";
import { BOUNDARY, DEPLOY_ROLE, keyIn, samplesInAccount } from "../support/account";
import { EKS } from "../support/eks";
import { loaded } from "../support/files";
import { HYBRID } from "../support/hybrid";
import { policiesOf, simulate } from "../support/iam";
import { METAL, PROXMOX } from "../support/on-premises";
import type { Template } from "../support/template";
import { AWS, errors, synth, warnings } from "../support/variables";

const KEY = keyIn("eu-west-1");
const PLATFORMS = Object.entries({ aws: AWS, eks: EKS, hybrid: HYBRID });

/** The key of everything in a stack that holds data, by address. */
function keysIn(template: Template): Record<string, unknown> {
  const objects = (release: string): any[] => Object.values(template.json.locals?.[`${release}_objects`] ?? {});
  const bucketKey = (name: string) =>
    template
      .all("aws_s3_bucket_server_side_encryption_configuration")
      .find(({ bucket }) => bucket.includes(`.${name}.`))?.rule[0].apply_server_side_encryption_by_default
      .kms_master_key_id;
  const readers: Record<string, (block: any, name: string) => unknown[]> = {
    aws_instance: (block) => [block.root_block_device.kms_key_id],
    aws_ebs_volume: (block) => [block.kms_key_id],
    aws_launch_template: (block) => block.block_device_mappings.map(({ ebs }: any) => ebs.kms_key_id),
    aws_sqs_queue: (block) => [block.sqs_managed_sse_enabled ?? block.kms_master_key_id],
    aws_cloudwatch_log_group: (block) => [block.kms_key_id],
    aws_s3_bucket: (_, name) => [bucketKey(name)],
    aws_s3_object: (block) => [block.kms_key_id],
    aws_cloudformation_stack: (block) => [/"KMSMasterKeyID":"([^"]+)"/.exec(block.template_body)?.[1]],
    kubernetes_storage_class_v1: (block) => [block.parameters.kmsKeyId],
    helm_release: (block, name) =>
      block.chart === "aws-ebs-csi-driver"
        ? parse(block.values[0]).storageClasses.map(({ parameters }: any) => parameters.kmsKeyId)
        : objects(name).flatMap(({ kind, provisioner, parameters, spec }) => [
            ...(kind === "EC2NodeClass" ? [spec.blockDeviceMappings[0].ebs.kmsKeyID] : []),
            ...(provisioner === "ebs.csi.aws.com" ? [parameters.kmsKeyId] : []),
          ]),
  };
  const found = Object.entries(readers).flatMap(([type, read]) =>
    Object.entries(template.blocks(type)).flatMap(([name, block]) =>
      read(block, name).map((key) => [`${type}.${name}`, key]),
    ),
  );
  return Object.fromEntries(found);
}

let samples: { name: string; variables: any; template: Template }[];
beforeAll(async () => {
  samples = (await samplesInAccount()).map(([name, variables]) => ({ name, variables, template: synth(variables) }));
});

test("no environment has a role or user without the boundary, or anything encrypted with another key", () => {
  const seen = new Set<string>();
  for (const { name, variables, template } of samples) {
    const principals = [...template.all("aws_iam_role"), ...template.all("aws_iam_user")];
    expect([name, principals.filter((each) => each.permissions_boundary !== BOUNDARY)]).toEqual([name, []]);
    const keys = Object.entries(keysIn(template));
    expect([name, keys.filter(([, key]) => key !== variables.kms_key_arn)]).toEqual([name, []]);
    expect(new Set(template.text.match(/arn:aws:kms:[\w:/-]+/g))).toEqual(new Set([variables.kms_key_arn]));
    // EKS's own key exists only for a cluster that was created before the variable was set.
    expect(template.all("aws_kms_key").filter(({ count }) => !count)).toEqual([]);
    for (const { policy } of template.all("aws_iam_user_policy")) expect(policy.length).toBeLessThanOrEqual(2048);
    for (const [address] of keys) seen.add(address.replace(/^(\w+)\.(node_pool|ebs_csi)?.*/, "$1 $2").trim());
  }
  expect([...seen].sort()).toEqual([
    ...["aws_cloudformation_stack", "aws_cloudwatch_log_group", "aws_ebs_volume", "aws_instance"],
    ...["aws_launch_template", "aws_s3_bucket", "aws_s3_object", "aws_sqs_queue"],
    ...["helm_release ebs_csi", "helm_release node_pool", "kubernetes_storage_class_v1"],
  ]);
});

test("every Auto Scaling group and node group waits for the key's grant", () => {
  for (const { template } of samples) {
    const groups = [...template.all("aws_autoscaling_group"), ...template.all("aws_eks_node_group")];
    expect(template.all("aws_kms_grant")).toHaveLength(Math.min(groups.length, 1));
    for (const { depends_on } of groups) expect(depends_on).toContain("aws_kms_grant.auto_scaling_grant");
  }
});

test("what does not fit a user's inline policy is attached, before the user has a key", () => {
  const template = synth({ ...HYBRID, enable_storage: true, kms_key_arn: KEY, cluster_name: "a".repeat(28) });
  for (const { policy } of template.all("aws_iam_user_policy")) expect(policy.length).toBeLessThanOrEqual(2048);
  const [[name, { policy_arn }]] = Object.entries<any>(template.blocks("aws_iam_user_policy_attachment")) as any;
  expect(template.at(policy_arn.slice(2, -5)).policy).toContain("kms:CreateGrant");
  expect(template.all("aws_iam_access_key").flatMap((key) => key.depends_on)).toContain(
    `aws_iam_user_policy_attachment.${name}`,
  );
});

test("a controller may use the key only through the service that holds its data", async () => {
  const worker_pools = { p: { instance_types: ["m6i.large"], max_size: 2 } };
  const template = synth({ ...EKS, kms_key_arn: KEY, worker_pools });
  const role = Object.keys(template.blocks("aws_iam_role")).find((name) => /karpenter(?!.*node)/.test(name))!;
  const policies = policiesOf(template, role).map((policy) => ({
    ...policy,
    Statement: policy.Statement.filter(({ Action }: any) => Action[0].startsWith("kms:")),
  }));
  const via = (service: string) => ({ "kms:ViaService": `${service}.eu-west-1.amazonaws.com` });
  expect(await simulate(policies, "kms:CreateGrant", KEY, via("ec2"))).toBe("Allowed");
  expect(await simulate(policies, "kms:Decrypt", KEY, via("sqs"))).toBe("Allowed");
  expect(await simulate(policies, "kms:Decrypt", KEY, via("s3"))).toBe("ImplicitlyDenied");
  expect(await simulate(policies, "kms:Decrypt", KEY)).toBe("ImplicitlyDenied");
});

describe.each(PLATFORMS)("%s", (_, base) => {
  test("has none of the settings unless it asks", () => {
    const { text } = synth(base);
    expect(text).not.toMatch(
      /permissions_boundary|assume_role"|kms_key_id|aws_vpc_endpoint|aws_flow_log|aws_kms_grant/,
    );
    expect(text).not.toMatch(/disable_api_termination|"(enable_)?deletion_protection"|vms_protection/);
  });

  test("the provider and the backend assume the role, unless the backend has its own", () => {
    const variables = { ...base, assume_role_arn: ` ${DEPLOY_ROLE}\n` };
    const { provider, terraform } = synth(variables).json;
    expect(provider.aws[0].assume_role).toEqual([{ role_arn: DEPLOY_ROLE }]);
    expect(terraform.backend.s3.assume_role).toEqual({ role_arn: DEPLOY_ROLE });
    const backendWith = (assume_role: unknown) =>
      synth({ ...variables, backend: { s3: { ...base.backend.s3, assume_role } } }).json.terraform.backend.s3;
    expect(backendWith({ role_arn: `${DEPLOY_ROLE}-state` }).assume_role).toEqual({ role_arn: `${DEPLOY_ROLE}-state` });
    expect(backendWith(null).assume_role ?? null).toBeNull();
  });

  test("S3 gets a gateway, and the other endpoints an interface that admits the VPC", () => {
    const template = synth({ ...base, vpc_endpoints: ["sts", "s3"] });
    const [gateway, other] = template.all("aws_vpc_endpoint");
    expect([gateway.vpc_endpoint_type, gateway.subnet_ids]).toEqual(["Gateway", undefined]);
    expect(gateway.route_table_ids.length).toBeGreaterThan(0);
    expect(other).toMatchObject({ vpc_endpoint_type: "Interface", private_dns_enabled: true });
    const rules = template.all("aws_vpc_security_group_ingress_rule");
    expect(rules.filter(({ description }) => description === "HTTPS from the VPC")).toMatchObject([
      { from_port: 443, to_port: 443, cidr_ipv4: expect.stringMatching(/^\$\{aws_vpc\..*cidr_block\}$/) },
    ]);
  });

  test("a rule keeps its address when others come and go", () => {
    const ssh = { group: "worker", port: 22, cidrs: ["10.9.0.0/16"], security_group_ids: ["sg-0123abcd"] };
    const { addresses: without } = synth(base);
    const added = (security_group_rules: object) =>
      synth({ ...base, security_group_rules }).addresses.filter((address) => !without.includes(address));
    const alone = added({ ssh });
    expect(alone).toHaveLength(2);
    const more = added({ a: { ...ssh, port: 21 }, ssh: { ...ssh, cidrs: ["10.8.0.0/16", ...ssh.cidrs] } });
    expect(more).toEqual(expect.arrayContaining(alone));
  });

  test("the queues are made when asked for, under their name", () => {
    const names = (more: object) =>
      synth({ ...base, ...more })
        .all("aws_sqs_queue")
        .flatMap(({ name }) => (name === "test-interruptions" ? [] : name));
    expect(names({ enable_event_queues: false })).toEqual([]);
    expect(names({ enable_event_queues: true, event_queue_name: "blue" }).sort()).toEqual(["blue", "blue-dlq"]);
    expect(names({}).sort()).toEqual(base === AWS ? ["dev-events", "dev-events-dlq"] : []);
  });
});

test("two clusters of one environment share an account once their queues differ", async () => {
  const files = (more: object) => ({ "a.tfvars.json": AWS, "b.tfvars.json": { ...AWS, cluster_name: "new", ...more } });
  expect((await loaded(files({}))).errors).toEqual([expect.stringContaining("the queue dev-events")]);
  expect((await loaded(files({ enable_event_queues: false }))).errors).toEqual([]);
  expect((await loaded(files({ event_queue_name: "new-events" }))).errors).toEqual([]);
});

test("a node's schedule_tag comes before the cluster's tag and its role's", () => {
  const nodes = {
    cp: { role: "control-plane" },
    db: { role: "worker", schedule_tag: "${x}" },
    web: { role: "worker" },
  };
  const schedules = (more: object) =>
    Object.values<any>(synth({ ...AWS, nodes, ...more }).only("aws_instance").for_each).map((node) => node.schedule);
  expect(schedules({})).toEqual(["always-on", "$${x}", "weekday-business-hours"]);
  expect(schedules({ tags: { Schedule: "office" } })).toEqual(["office", "$${x}", "office"]);
});

test("termination protection is lifted from the load balancer and EKS with the guards, and never from a node", () => {
  const flags = (more: object) => {
    const [talos, eks] = [AWS, EKS].map((base) => synth({ ...base, enable_termination_protection: true, ...more }));
    const { disable_api_termination, force_destroy } = talos!.only("aws_instance");
    const others = [talos!.only("aws_lb").enable_deletion_protection, eks!.only("aws_eks_cluster").deletion_protection];
    return [disable_api_termination, force_destroy, ...others];
  };
  expect(flags({})).toEqual([true, true, true, true]);
  expect(flags({ enable_deletion_protection: false })).toEqual([true, true, false, false]);
  expect(flags({ enable_termination_protection: false })).toEqual([false, false, false, false]);
});

const rule = (settings: object) => ({
  security_group_rules: { a: { group: "worker", port: 22, cidrs: ["10.9.0.0/16"], ...settings } },
});
const existing_vpc = { vpc_id: "vpc-0123abcd", private_subnet_ids: ["subnet-0000000a", "subnet-0000000b"] };

test.each([
  [AWS, { kms_key_arn: "alias/mine" }, 'kms_key_arn = "alias/mine": not the ARN of a key; for an alias or an id, get'],
  [AWS, { kms_key_arn: keyIn("us-east-1") }, "is in us-east-1; use a key in eu-west-1"],
  [AWS, { permissions_boundary: "boundary" }, "not the ARN of a managed policy"],
  [AWS, { permissions_boundary: BOUNDARY, aws_account_id: "444455556666" }, "is in the account 111122223333"],
  [AWS, { assume_role_arn: DEPLOY_ROLE.replace("aws", "aws-cn") }, "begin with arn:aws:"],
  [AWS, { assume_role_arn: BOUNDARY }, "not the ARN of a role"],
  [AWS, { vpc_endpoints: ["com.amazonaws.eu-west-1.sts"] }, 'write only the part after the region, "sts"'],
  [AWS, { vpc_endpoints: ["ecr"] }, 'write "ecr.api", "ecr.dkr" and "s3"'],
  [EKS, { existing_vpc, enable_flow_logs: true }, "nothing in an existing VPC is changed"],
  [AWS, rule({ port: undefined }), "security_group_rules.a.port: missing"],
  [AWS, rule({ protocol: "icmp" }), 'the protocol "icmp" has no ports'],
  [AWS, rule({ protocol: "ping", port: undefined }), "security_group_rules.a.protocol"],
  [AWS, rule({ cidrs: ["10.9.0/16"] }), '"10.9.0/16"'],
  [AWS, rule({ cidrs: [] }), "admits nobody"],
  [AWS, rule({ group: "load-balancer", port: 6443, cidrs: AWS.allowed_admin_cidrs }), "the cluster's own rules"],
  [EKS, rule({ group: "load-balancer" }), "use control-plane or worker"],
  [HYBRID, rule({ group: "control-plane" }), "no such security group; use worker"],
  [AWS, { event_queue_name: "my queue" }, 'event_queue_name = "my queue"'],
  [PROXMOX, { kms_key_arn: KEY }, "applies only to pools in AWS"],
])("error %#", (base, more, message) =>
  expect(errors({ ...base, ...more })).toEqual([expect.stringContaining(message)]),
);

test.each([
  [AWS, rule({ cidrs: ["0.0.0.0/0"] }), "admits everyone"],
  [AWS, { log_retention_days: 30 }, "there are no logs"],
  [EKS, { event_queue_name: "blue" }, "there are no queues"],
  [METAL, { enable_termination_protection: true }, "a server has no such flag"],
])("warning %#", (base, more, message) =>
  expect(warnings({ ...base, ...more })).toEqual([expect.stringContaining(message)]),
);
