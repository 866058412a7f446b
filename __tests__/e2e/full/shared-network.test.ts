import { EC2 } from "@aws-sdk/client-ec2";
import { zoneRanges } from "../../../lib/modules/aws/rules/network";
import { describeUpstream } from "../../support/upstream";
import { inventory, must } from "../rig";
import { AppRig, exampleProgram } from "../rig/app-rig";
import { instances } from "../rig/aws/user-data";

/** The rig has one API server, so only one of the clusters is deployed. The ranges come from Terraform variables. */
const PROGRAM = exampleProgram("shared-network")
  .replace("{ App }", "{ App, TerraformVariable }")
  .replace(
    "const vpc =",
    "const given = (id: string, value: unknown) => new TerraformVariable(network, id, { default: value });\n  const vpc =",
  )
  .replace('name: "shared",', 'name: "shared", vpcCidr: given("range", "10.40.0.0/20").stringValue,')
  .replace(
    '["203.0.113.10/32"] }',
    'given("admins", ["203.0.113.10/32", "10.9.0.0/16"]).listValue, enable_deletion_protection: false }',
  );

describeUpstream("examples/shared-network.ts, with tokens for its ranges", () => {
  let rig: AppRig, before: string[], ec2: EC2;
  beforeAll(async () => {
    rig = await AppRig.start({ program: PROGRAM, talosVersion: "1.13.9" });
    [before, ec2] = [await inventory(rig.aws), new EC2(rig.aws.config)];
    await rig.cdktf("deploy", "network", "blue");
  });
  afterAll(() => rig?.stop());

  test("the nodes are in the shared VPC, which is laid out as a cluster's own would be", async () => {
    const [vpc] = (await ec2.describeVpcs({ Filters: [{ Name: "tag:Name", Values: ["shared-vpc"] }] })).Vpcs!;
    const { Subnets } = await ec2.describeSubnets({ Filters: [{ Name: "vpc-id", Values: [vpc!.VpcId!] }] });
    const zones = ["a", "b", "c"].map((letter) => zoneRanges("10.40.0.0/20", `eu-west-1${letter}`));
    expect(Subnets!.map(({ CidrBlock }) => CidrBlock).sort()).toEqual(zones.flatMap(Object.values).sort());
    expect((await instances(ec2)).map(({ VpcId }) => VpcId)).toEqual(Array(3).fill(vpc!.VpcId));
    const [group] = (
      await ec2.describeSecurityGroups({ Filters: [{ Name: "group-name", Values: ["blue-load-balancer"] }] })
    ).SecurityGroups!;
    const admitted = group!
      .IpPermissions!.filter(({ FromPort }) => FromPort === 50000)
      .flatMap(({ IpRanges }) => IpRanges!);
    expect(admitted.map(({ CidrIp }) => CidrIp).sort()).toEqual(["10.9.0.0/16", "203.0.113.10/32"]);
  });

  test.each(["network", "blue"])("the stack %s plans empty", async (stack) => {
    expect(await rig.changes(stack)).toEqual([]);
  });

  test("the EKS cluster plans, with only the public range on its endpoint, and a way into the other cluster", async () => {
    const { error, json } = await rig.plan("green");
    expect(error).toBeUndefined();
    const planned = (address: string) =>
      json.resource_changes.find((each: any) => each.address === address).change.after;
    expect(planned("aws_eks_cluster.cluster").vpc_config[0]).toMatchObject({
      endpoint_public_access: true,
      public_access_cidrs: ["203.0.113.10/32"],
    });
    const [workers] = (await ec2.describeSecurityGroups({ Filters: [{ Name: "group-name", Values: ["blue-worker"] }] }))
      .SecurityGroups!;
    expect(planned("aws_vpc_security_group_ingress_rule.cluster_node_tcp-30080_to_blue")).toMatchObject({
      security_group_id: workers!.GroupId,
      from_port: 30080,
    });
  });

  test("the commands operate the cluster, though it has no file", async () => {
    expect((await must(rig.clusters(["status", "blue"]))).stdout).toContain("cp-03");
    expect((await must(rig.clusters(["node", "reboot", "blue", "cp-02", "--yes"]))).output).toContain("cp-02");
  });

  test("it is destroyed", async () => {
    await rig.cdktf("destroy", "network", "blue", "green");
    expect(await inventory(rig.aws)).toEqual(before);
  });
});
