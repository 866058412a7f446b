import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { IAM } from "@aws-sdk/client-iam";
import { parse } from "yaml";
import { describeUpstream } from "../../support/upstream";
import { startImport } from "../image-world";
import * as steps from "../rig";
import { must, shippedVariables } from "../rig";
import { checkNodeConfigs, checkProxmoxIsEmpty } from "../rig/on-premises";
import { expectNoTrace, getObject, keyInCluster, releases } from "../support/hybrid";
import { deployed, readConfig } from "../support/on-premises";
import { sweepRefuses } from "../support/sweep";

const SIDERO_AMI = "10e276a06c1f86b182757a962258ac00655d3425e5957f617bdc82f06894e39b";
const CONTROLLER = "aws-cloud-controller-manager";

describeUpstream("envs/hybrid.tfvars", () => {
  let before: string[];
  let output: string;
  const rig = deployed("hybrid", shippedVariables("hybrid"), async (rig) => {
    before = await steps.inventory(rig.aws);
    ({ output } = await rig.deploy());
  });
  const valuesOf = async (release: string) =>
    parse((await must(rig().helm(["get", "values", release, "--namespace=kube-system", "--output=yaml"]))).stdout);

  test("the site's configs and the pools' pass talosctl validate --strict, and make one mesh", async () => {
    const site = Object.values(await checkNodeConfigs(rig())).map(readConfig);
    const templates = await steps.checkUserData(rig());
    expect(templates.map(({ name }) => name).sort()).toEqual(["demo-hybrid-batch", "demo-hybrid-overflow"]);
    const pools = templates.map(({ text }) => readConfig(text));
    expect(site).toHaveLength(4);
    for (const { machine, cluster } of [...site, ...pools]) {
      expect(machine.network.kubespan).toEqual({ enabled: true });
      expect(machine.features.kubePrism.enabled).toBe(true);
      expect(cluster).toMatchObject({ id: site[0]!.cluster.id, secret: site[0]!.cluster.secret });
      expect(cluster.discovery.enabled).toBe(true);
    }
    for (const { cluster } of site) expect(cluster.externalCloudProvider).toBeUndefined();
    for (const { machine, cluster, all } of pools) {
      expect(machine).toMatchObject({
        type: "worker",
        install: { image: `factory.talos.dev/aws-installer/${SIDERO_AMI}:v1.13.9` },
        kubelet: { registerWithFQDN: true },
      });
      expect(cluster.externalCloudProvider).toEqual({ enabled: true });
      expect([machine.kubelet.nodeIP, all("HostnameConfig")[0]!.hostname]).toEqual([undefined, undefined]);
      expect(["LinkConfig", "ResolverConfig", "Layer2VIPConfig", "UserVolumeConfig"].flatMap(all)).toEqual([]);
    }
  });

  test("the groups are empty, and in subnets that lead to an internet gateway", async () => {
    const ec2 = new EC2(rig().aws.config);
    const groups = (await new AutoScaling(rig().aws.config).describeAutoScalingGroups({})).AutoScalingGroups!;
    expect(groups.map(({ DesiredCapacity }) => DesiredCapacity)).toEqual([0, 0]);
    const subnets = groups[0]!.VPCZoneIdentifier!.split(",");
    expect(subnets).toHaveLength(2);
    for (const subnet of subnets) {
      const Filters = [{ Name: "association.subnet-id", Values: [subnet] }];
      const [table] = (await ec2.describeRouteTables({ Filters })).RouteTables!;
      const route = table!.Routes!.find(({ DestinationCidrBlock }) => DestinationCidrBlock === "0.0.0.0/0");
      expect(route?.GatewayId).toMatch(/^igw-/);
    }
  });

  test("clusters image import knows the pools' image", async () => {
    // No Factory is needed. Were one asked, it would be the emulator.
    const { stdout } = await must(startImport(rig(), rig().aws.config.endpoint, ["hybrid"]).done);
    expect(stdout).toMatch(/^Talos v1.13.9 amd64: Sidero publishes it as ami-\w+\n$/);
  });

  test.each(["cloud-controller", "cluster-autoscaler"])("the %s has its user's key, shown nowhere", async (name) => {
    const { id, secret } = await keyInCluster(rig(), name);
    const { AccessKeyMetadata } = await new IAM(rig().aws.config).listAccessKeys({ UserName: `demo-hybrid-${name}` });
    expect(AccessKeyMetadata).toMatchObject([{ AccessKeyId: id, Status: "Active" }]);
    expect(secret).toHaveLength(40);
    expectNoTrace(output + JSON.stringify([rig().stack, await rig().outputs()]), secret);
  });

  test("the controllers are told their Secrets, and the cloud controller where the workers are", async () => {
    expect(await releases(rig())).toEqual([
      CONTROLLER,
      "aws-node-termination-handler",
      "cilium",
      "cloud-controller-aws-key",
      "cluster-autoscaler",
      "cluster-autoscaler-aws-key",
      "keep-on-premises-nodes",
    ]);
    expect(await valuesOf("cluster-autoscaler")).toMatchObject({
      awsRegion: "eu-west-1",
      autoDiscovery: { clusterName: "demo-hybrid" },
      envFromSecret: "cluster-autoscaler-aws-key",
      nodeSelector: { "node-role.kubernetes.io/control-plane": "" },
    });
    const { args, env, podAnnotations } = await valuesOf(CONTROLLER);
    expect(args).toContain("--controllers=cloud-node-controller,cloud-node-lifecycle-controller");
    expect(env[1].valueFrom.secretKeyRef).toEqual({ name: "cloud-controller-aws-key", key: "AWS_SECRET_ACCESS_KEY" });
    expect(podAnnotations["cdktf-clusters/cloud-config"].split("\n")).toEqual([
      ...["[Global]", "Region = eu-west-1", `VPC = ${(await rig().outputs()).vpc_id}`],
      ...["SubnetID = unused", "KubernetesClusterID = demo-hybrid", ""],
    ]);
    if (!rig().charts.some(({ chart, real }) => real && chart.startsWith(CONTROLLER))) return;
    const { metadata, spec } = (await getObject(rig(), "daemonset", CONTROLLER)).spec.template;
    const [{ path, fieldRef }] = spec.volumes[0].downwardAPI.items;
    expect(spec.containers[0].args).toContain(`--cloud-config=${spec.containers[0].volumeMounts[0].mountPath}/${path}`);
    expect(metadata.annotations[fieldRef.fieldPath.split("'")[1]]).toMatch(/^\[Global]\n/);
    expect(spec.serviceAccountName).toBe("cloud-controller-manager");
  });

  describe("Nodes that are down", () => {
    const EC2_NODE = "i-1a1b2c3d4e5f60718.eu-west-1.compute.internal";
    const OTHERS = {
      "wn-02": undefined,
      "with-talos-id": "talos://nocloud/192.168.40.35",
      "with-proxmox-id": "proxmox://site/706",
      "i-0a1b2c3d4e5f60718": undefined,
    };
    const exists = (name: string) => rig().kubelets.nodes.some(({ metadata }) => metadata.name === name);

    // With every permission, so that only the policy can refuse.
    async function deleteOthersAs(account: string) {
      const binding = ["--clusterrole=cluster-admin", `--serviceaccount=kube-system:${account}`];
      await must(rig().kubectl(["create", "clusterrolebinding", `test-${account}`, ...binding]));
      const as = `--as=system:serviceaccount:kube-system:${account}`;
      return rig().kubectl([as, "delete", "node", ...Object.keys(OTHERS)]);
    }

    test("the real cloud controller deletes the one whose EC2 instance is gone, and no other", async () => {
      const all = { ...OTHERS, [EC2_NODE]: "aws:///eu-west-1a/i-1a1b2c3d4e5f60718" };
      for (const [name, providerID] of Object.entries(all)) {
        await rig().kubelets.api.call("POST", "/api/v1/nodes", { metadata: { name }, spec: { providerID } });
      }
      const log = () => rig().controllers.log(CONTROLLER);
      const deleted = () => log().includes(`no longer present in cloud provider: ${EC2_NODE}`) && !exists(EC2_NODE);
      await steps.until(() => `the deletion.\n${log()}`, deleted);
      expect(Object.keys(OTHERS).filter(exists)).toHaveLength(4);
      expect([...rig().aws.iam.denied]).toEqual([]);
      expect(rig().aws.iam.allowed).toContain("demo-hybrid-cloud-controller ec2:DescribeInstances");
    });

    test("the API server would refuse it the others", async () => {
      for (const account of [(await valuesOf(CONTROLLER)).serviceAccountName, "node-controller"]) {
        const { output } = await deleteOthersAs(account);
        expect(output.match(/may delete only the Nodes of EC2 instances/g)).toHaveLength(4);
      }
    });

    test("anyone else may delete them", async () => {
      const { stdout } = await must(deleteOthersAs("operator"));
      expect(stdout.match(/ deleted/g)).toHaveLength(4);
    });
  });

  sweepRefuses(rig);

  test("a second plan is empty", () => steps.checkPlanIsEmpty(rig()));

  test("destroy leaves nothing on Proxmox or in AWS", async () => {
    await steps.unprotectAndDestroy(rig());
    expect(await steps.checkNothingLeft(rig(), before)).toEqual([]);
    await checkProxmoxIsEmpty(rig());
  });
});
