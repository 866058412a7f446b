import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { IAM } from "@aws-sdk/client-iam";
import { SQS } from "@aws-sdk/client-sqs";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import {
  checkNothingLeft,
  checkPlanIsEmpty,
  checkRequestsAreAllowed,
  checkUserData,
  configDocuments,
  DeployAudit,
  deployPolicies,
  inventory,
  must,
  Rig,
  run,
  shippedVariables,
} from "../rig";
import { instances } from "../rig/aws/user-data";

export const tagsOf = (tags: { Key?: string; Value?: string }[] = []) =>
  Object.fromEntries(tags.map(({ Key, Value }) => [Key!, Value!]));

export const clients = ({ aws: { config } }: Rig) => ({
  ec2: new EC2(config),
  elb: new ElasticLoadBalancingV2(config),
  groups: new AutoScaling(config),
  iam: new IAM(config),
  sqs: new SQS(config),
});

/** The fixed nodes' instances, by node name. */
export async function fixedNodes(rig: Rig) {
  const found = (await instances(clients(rig).ec2)).map((instance) => ({ ...instance, tags: tagsOf(instance.Tags) }));
  const fixed = found.filter(({ tags }) => tags.NodeType && !tags.Pool);
  return Object.fromEntries(
    fixed.map((instance) => [instance.tags.Name!.slice(instance.tags.Cluster!.length + 1), instance]),
  );
}

/** What a shipped file must come to. */
export interface Expected {
  cluster: string;
  environment: string;
  zones: string[];
  /** Type, zone and data volume size. */
  nodes: Record<string, [string, string, number?]>;
  pools: string[];
  policies: string[];
  releases: string[];
}

/** Deploys a shipped Talos environment, reads it back through the AWS API, runs `more`, and destroys it. */
export function deploysTalosOnAws(name: string, expected: Expected, more: (rig: () => Rig) => void) {
  const { cluster, environment, zones } = expected;
  const names = Object.keys(expected.nodes);
  const [controlPlanes, workers] = ["cp", "wn"].map((prefix) => names.filter((node) => node.startsWith(prefix))) as [
    string[],
    string[],
  ];
  const shared = { ManagedBy: "terraform", Environment: environment, Project: environment, Cluster: cluster };
  let rig: Rig, before: string[], outputs: any, nodes: Awaited<ReturnType<typeof fixedNodes>>;
  let aws: ReturnType<typeof clients>, audit: DeployAudit;

  beforeAll(async () => {
    rig = await Rig.start({ name, variables: shippedVariables(name) });
    aws = clients(rig);
    before = await inventory(rig.aws);
    audit = new DeployAudit(rig.aws);
    await rig.deploy();
    [outputs, nodes] = await Promise.all([rig.outputs(), fixedNodes(rig)]);
  });
  afterAll(() => rig?.stop());

  const inVpc = () => [{ Name: "vpc-id", Values: [outputs.vpc_id] }];
  const subnets = async () => (await aws.ec2.describeSubnets({ Filters: inVpc() })).Subnets!;

  test("each zone has a public subnet with a NAT gateway, which its private subnet routes through", async () => {
    const all = await subnets();
    const { RouteTables } = await aws.ec2.describeRouteTables({ Filters: inVpc() });
    const { NatGateways } = await aws.ec2.describeNatGateways({});
    const exit = (subnetId?: string) =>
      RouteTables!
        .find(({ Associations }) => Associations!.some(({ SubnetId }) => SubnetId === subnetId))!
        .Routes!.find(({ DestinationCidrBlock }) => DestinationCidrBlock === "0.0.0.0/0")!;
    expect(all).toHaveLength(zones.length * 2);
    for (const [index, zone] of zones.entries()) {
      const [open, closed] = ["elb", "internal-elb"].map((role) =>
        all.find(
          ({ AvailabilityZone, Tags }) => AvailabilityZone === zone && tagsOf(Tags)[`kubernetes.io/role/${role}`],
        )!,
      );
      expect([closed!.CidrBlock, open!.CidrBlock]).toEqual([`10.0.${index * 16}.0/20`, `10.0.${128 + index}.0/24`]);
      expect(exit(open!.SubnetId).GatewayId).toMatch(/^igw-/);
      expect(exit(closed!.SubnetId).NatGatewayId).toBe(
        NatGateways!.find(({ SubnetId }) => SubnetId === open!.SubnetId)!.NatGatewayId,
      );
    }
  });

  test("only the admin range and the NAT addresses are admitted, and only to the load balancer", async () => {
    const { SecurityGroups } = await aws.ec2.describeSecurityGroups({ Filters: inVpc() });
    const open = SecurityGroups!.flatMap(({ GroupName, IpPermissions }) =>
      IpPermissions!.flatMap(({ FromPort, IpRanges }) =>
        IpRanges!.map(({ CidrIp }) => `${GroupName} ${FromPort} ${CidrIp}`),
      ),
    );
    const nat = (await aws.ec2.describeAddresses({})).Addresses!.map(({ PublicIp }) => `6443 ${PublicIp}/32`);
    const admin = [6443, 50000, ...(workers.length ? [50002] : [])].map((port) => `${port} 203.0.113.10/32`);
    expect(nat).toHaveLength(zones.length);
    expect(open.sort()).toEqual([...nat, ...admin].map((rule) => `${cluster}-load-balancer ${rule}`).sort());
  });

  test.each(Object.entries(expected.nodes))("%s is a private, hardened %j", async (node, [type, zone, dataSize]) => {
    const worker = workers.includes(node);
    const instance = nodes[node]!;
    expect(instance).toMatchObject({
      InstanceType: type,
      ImageId: outputs.talos_ami_id,
      EbsOptimized: true,
      SourceDestCheck: false,
      MetadataOptions: { HttpTokens: "required", HttpPutResponseHopLimit: 1 },
      SecurityGroups: [{ GroupName: `${cluster}-${worker ? "worker" : "control-plane"}` }],
      IamInstanceProfile: {
        Arn: expect.stringContaining(`/${cluster}-talos-${worker ? "node" : "control-plane"}-role-profile`),
      },
    });
    expect(instance.PublicIpAddress).toBeUndefined();
    expect(instance.tags).toEqual({
      ...shared,
      Name: `${cluster}-${node}`,
      NodeType: worker ? "worker" : "control-plane",
      KubernetesCluster: cluster,
      Schedule: worker ? "weekday-business-hours" : "always-on",
    });
    const subnet = (await subnets()).find(({ SubnetId }) => SubnetId === instance.SubnetId)!;
    expect(tagsOf(subnet.Tags).Name).toBe(`${cluster}-private-${zone}`);

    const { Volumes } = await aws.ec2.describeVolumes({
      Filters: [{ Name: "attachment.instance-id", Values: [instance.InstanceId!] }],
    });
    const disks = Volumes!.map(({ Size, VolumeType, Encrypted, Attachments }) => [
      Attachments![0]!.Device,
      Size,
      VolumeType,
      Encrypted,
    ]);
    expect(disks.sort()).toEqual([
      [instance.RootDeviceName, 50, "gp3", true],
      ...(dataSize ? [["/dev/xvdf", dataSize, "gp3", true]] : []),
    ]);
    const deleted = instance
      .BlockDeviceMappings!.filter(({ Ebs }) => Ebs!.DeleteOnTermination)
      .map(({ DeviceName }) => DeviceName);
    expect(deleted).toEqual([instance.RootDeviceName]);
  });

  test("control planes hold the controllers' policies, and workers none", async () => {
    const attached = async (role: string) =>
      (await aws.iam.listAttachedRolePolicies({ RoleName: `${cluster}-talos-${role}-role` })).AttachedPolicies!.map(
        ({ PolicyName }) => PolicyName,
      );
    expect((await attached("control-plane")).sort()).toEqual(expected.policies.map((policy) => `${cluster}-${policy}`));
    expect(await attached("node")).toEqual([]);
  });

  test("the queues are encrypted, and a third failure sends a message to the second", async () => {
    const queue = async (QueueName: string) => {
      const { QueueUrl } = await aws.sqs.getQueueUrl({ QueueName });
      return (await aws.sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] })).Attributes!;
    };
    const [events, dead] = await Promise.all([queue(`${environment}-events`), queue(`${environment}-events-dlq`)]);
    expect(events).toMatchObject({
      MessageRetentionPeriod: "345600",
      ReceiveMessageWaitTimeSeconds: "20",
      SqsManagedSseEnabled: "true",
    });
    expect(dead).toMatchObject({ MessageRetentionPeriod: "1209600", SqsManagedSseEnabled: "true" });
    expect(JSON.parse(events.RedrivePolicy!)).toEqual({ deadLetterTargetArn: dead.QueueArn, maxReceiveCount: 3 });
  });

  test("the load balancer forwards each API to its nodes, without the client's address", async () => {
    const [balancer] = (await aws.elb.describeLoadBalancers({})).LoadBalancers!;
    expect(balancer).toMatchObject({ Type: "network", DNSName: outputs.nlb_dns_name });
    const open = (await subnets()).filter(({ Tags }) => tagsOf(Tags)["kubernetes.io/role/elb"]);
    const idsOf = (items: { SubnetId?: string }[]) => items.map(({ SubnetId }) => SubnetId).sort();
    expect([balancer!.Scheme === "internal", idsOf(balancer!.AvailabilityZones!)]).toEqual([false, idsOf(open)]);
    const routes: Record<number, unknown> = {};
    for (const { Port, DefaultActions } of (
      await aws.elb.describeListeners({ LoadBalancerArn: balancer!.LoadBalancerArn })
    ).Listeners!) {
      const { TargetGroupArn } = DefaultActions![0]!;
      const [group] = (await aws.elb.describeTargetGroups({ TargetGroupArns: [TargetGroupArn!] })).TargetGroups!;
      const targets = (await aws.elb.describeTargetHealth({ TargetGroupArn })).TargetHealthDescriptions!.map(
        ({ Target }) => Target!.Id,
      );
      routes[Port!] = [group!.Port, names.filter((node) => targets.includes(nodes[node]!.InstanceId))];
      expect(group!.HealthCheckProtocol).toBe("TCP");
      const { Attributes } = await aws.elb.describeTargetGroupAttributes({ TargetGroupArn });
      expect(tagsOf(Attributes)["preserve_client_ip.enabled"]).toBe("false");
    }
    expect(routes).toEqual({
      6443: [6443, controlPlanes],
      50000: [50000, controlPlanes],
      ...(workers.length && { 50002: [50000, workers] }),
    });
  });

  test("all user data is a valid config of this cluster, and only control planes hold its keys", async () => {
    const found = await checkUserData(rig);
    const owners = [...names, ...expected.pools].map((owner) => `${cluster}-${owner}`);
    expect([...new Set(found.map((data) => data.name))].sort()).toEqual(expect.arrayContaining(owners));
    const secrets = parse(outputs.machine_secrets);
    for (const data of found) {
      const [{ machine, cluster: settings }, ...others] = configDocuments(data.text) as any[];
      const node = data.name.slice(cluster.length + 1);
      expect(machine).toMatchObject({
        type: controlPlanes.includes(node) ? "controlplane" : "worker",
        ca: { crt: secrets.certs.os.crt, key: controlPlanes.includes(node) ? secrets.certs.os.key : "" },
        certSANs: [outputs.nlb_dns_name],
        kubelet: { registerWithFQDN: true, image: expect.stringMatching(/:v1\.34\.1$/) },
        install: { image: expect.stringMatching(/^factory\.talos\.dev\/aws-installer\/10e276a0\w+:v1\.13\.9$/) },
      });
      expect(settings).toMatchObject({
        controlPlane: { endpoint: outputs.kubernetes_api_endpoint },
        externalCloudProvider: { enabled: true },
        network: { cni: { name: "none" }, podSubnets: ["10.244.0.0/16"], serviceSubnets: ["10.96.0.0/12"] },
      });
      const size = expected.nodes[node]?.[2];
      const selectors = others
        .filter(({ kind }) => kind === "UserVolumeConfig")
        .map(({ provisioning }) => provisioning.diskSelector.match);
      expect(selectors).toEqual(size ? [`!system_disk && disk.size == ${size}u * GiB`] : []);
    }
  });

  test("one bootstrap, then the kubeconfig, then configs that reboot nothing, all through the load balancer", () => {
    const { calls } = rig.talos;
    expect(calls.map(({ call }) => call)).toEqual(["bootstrap", "kubeconfig", ...names.map(() => "apply")]);
    expect(calls[0]!.node).toBe(nodes["cp-01"]!.PrivateIpAddress);
    expect(calls.filter(({ endpoint, rebooted }) => rebooted || endpoint !== outputs.nlb_dns_name)).toEqual([]);
  });

  test("the outputs describe the cluster, and talosctl takes the secrets and the talosconfig", async () => {
    const addresses = (of: string[]) => Object.fromEntries(of.map((node) => [node, nodes[node]!.PrivateIpAddress]));
    const host = outputs.nlb_dns_name;
    expect([outputs.control_plane_private_ips, outputs.worker_private_ips]).toEqual([
      addresses(controlPlanes),
      addresses(workers),
    ]);
    expect(outputs).toMatchObject({
      kubernetes_api_endpoint: `https://${host}:6443`,
      talos_api_endpoint: `${host}:50000`,
      talos_worker_api_endpoint: workers.length ? `${host}:50002` : "",
      deployment_summary: {
        cluster_name: cluster,
        control_plane_count: controlPlanes.length,
        worker_count: workers.length,
      },
    });
    const saved = async (output: string) => {
      const file = join(rig.project.dir, output);
      writeFileSync(file, (await must(rig.terraform(["output", "-raw", output]))).stdout);
      return file;
    };
    const generate = ["gen", "config", cluster, "https://host:6443", "--output-types", "controlplane", "--output", "-"];
    const [generated] = configDocuments(
      (await must(run("talosctl", [...generate, "--with-secrets", await saved("machine_secrets")]))).stdout,
    );
    const [running] = configDocuments((await rig.talos.runningConfig(nodes["cp-01"]!.PrivateIpAddress!))!);
    const secretsOf = ({ machine, cluster: c }: any) => [
      machine.ca,
      machine.token,
      c.id,
      c.secret,
      c.token,
      c.ca,
      c.aggregatorCA,
      c.serviceAccount,
      c.etcd.ca,
      c.secretboxEncryptionSecret,
    ];
    expect(secretsOf(generated)).toEqual(secretsOf(running));
    expect(
      (await must(run("talosctl", ["--talosconfig", await saved("talosconfig"), "config", "info"]))).stdout,
    ).toContain(host);
    await must(run("kubectl", ["--kubeconfig", await saved("kubeconfig"), "get", "namespace", "kube-system"]));
  });

  test("the add-ons are installed", async () => {
    const releases = JSON.parse(
      (await must(rig.helm(["list", "--namespace", "kube-system", "--output", "json"]))).stdout,
    );
    expect(releases.map((release: any) => [release.name, release.status])).toEqual(
      expected.releases.map((release) => [release, "deployed"]),
    );
  });

  more(() => rig);

  test("a second plan is empty", () => checkPlanIsEmpty(rig));

  test("destroy fails while protected, and otherwise leaves only the data volumes' snapshots", async () => {
    // Not through the CLI, which on a busy machine can lose the end of Terraform's output.
    const refused = await rig.terraform(["destroy", "-auto-approve"]);
    expect([refused.ok, refused.output]).toEqual([false, expect.stringContaining("prevent_destroy")]);
    expect(Object.keys(await fixedNodes(rig)).sort()).toEqual(names);
    await rig.edit({ enable_deletion_protection: false });
    await rig.destroy();
    expect(await checkNothingLeft(rig, before)).toHaveLength(
      Object.values(expected.nodes).filter((node) => node[2]).length,
    );
  });

  test("clusters policy allows every request", async () => checkRequestsAreAllowed(audit, await deployPolicies(rig)));
}
