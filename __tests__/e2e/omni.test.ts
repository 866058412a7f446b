import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../support/folders";
import * as steps from "./rig";
import { checkMachinesJoined, checkOmniIsEmpty } from "./rig/management";
import { matches } from "./rig/omni/files";
import { launched } from "./rig/omni/instances";
import { JOIN_CONFIG } from "./rig/omni/omni";
import { followManual, typeCommands, untilStatus } from "./support/operations";
import { clients } from "./support/talos-aws";

const MACHINES = ["cp-01", "cp-02", "cp-03", "general"].map((name) => `demo-omni-${name}`);
const IDS = "--output jsonpath={.metadata.id}";
const FILES = "files/demo-omni";

describe("envs/omni.tfvars", () => {
  let rig: steps.Rig;
  let before: string[];
  const lines = () => rig.omnictl.calls.map(({ line }) => line.replace(/\S+\/kubeconfig/, "FILE"));

  beforeAll(async () => {
    rig = await steps.Rig.start({ name: "omni", variables: steps.shippedVariables("omni") });
    before = await steps.inventory(rig.aws);
    await rig.deploy();
  });
  afterAll(() => rig?.stop());

  test("needs no talos provider and no load balancer, and admits nobody from outside", async () => {
    const { ec2, elb } = clients(rig);
    expect(Object.keys(rig.stack.terraform.required_providers)).toEqual(["aws", "external", "helm", "http"]);
    expect((await elb.describeLoadBalancers({})).LoadBalancers).toEqual([]);
    const ingress = (await ec2.describeSecurityGroupRules({})).SecurityGroupRules!.filter((rule) => !rule.IsEgress);
    expect(ingress.filter((rule) => rule.CidrIpv4)).toEqual([]);
    expect(ingress).toContainEqual(expect.objectContaining({ IpProtocol: "udp", FromPort: 51820, ToPort: 51820 }));
  });

  test("omnictl checks the name before any machine boots, then applies the classes and the template", () => {
    const instancesOf = (labels: RegExp) => expect.stringMatching(`^get machinestatus .*${labels.source}.*instanceid`);
    expect(lines()).toEqual([
      instancesOf(/NodeType=worker/),
      instancesOf(/NodeType=control-plane/),
      `get clusters ${IDS}`,
      `get clusters --selector cdktf-clusters/owner=omni.eu-west-1 ${IDS}`,
      expect.stringMatching(/^get machinestatus --selector /),
      `get machinestatus --selector omni.sidero.dev/cluster=demo-omni,omni.sidero.dev/disconnected ${IDS}`,
      `cluster template validate --file ${FILES}/cluster-template.yaml`,
      `apply --file ${FILES}/machine-classes.yaml`,
      `cluster template sync --file ${FILES}/cluster-template.yaml`,
      "kubeconfig FILE --cluster demo-omni --service-account --user terraform --ttl 24h --merge=false",
    ]);
    const { calls } = rig.omnictl;
    expect(new Set(calls.map(({ endpoint }) => endpoint))).toEqual(new Set(["https://omni.example.com"]));
    expect([calls[3]!.running, calls[8]!.running]).toEqual([[], MACHINES]);
  });

  test("every machine boots with the join config, and with tags that EC2 allows in the metadata", async () => {
    expect((await steps.readUserData(rig.aws)).map(({ text }) => text)).toEqual(Array(5).fill(JOIN_CONFIG));
    for (const { metadata, tags } of await launched(rig.aws)) {
      expect(metadata).toMatchObject({ InstanceMetadataTags: "enabled", HttpPutResponseHopLimit: 1 });
      expect(Object.keys(tags).filter((key) => !/^[A-Za-z0-9+=.,_:@-]+$/.test(key))).toEqual([]);
    }
    const [group] = (await clients(rig).groups.describeAutoScalingGroups({})).AutoScalingGroups!;
    expect(group!.Tags!.filter((tag) => tag.PropagateAtLaunch)).toEqual([]);
  });

  test("each instance's tags fit its own class alone, and another cluster's fit none", async () => {
    const classesOf = (tags: Record<string, string>) =>
      Object.entries(rig.omnictl.omni.classes).flatMap(([id, any]) =>
        any.some((one) => matches(one, tags)) ? id : [],
      );
    const found = await launched(rig.aws);
    expect(found.map(({ tags }) => `${tags.Name} ${classesOf(tags)}`).sort()).toEqual(
      MACHINES.map((name) => `${name} demo-omni.${name.includes("cp-") ? "control-planes" : "general"}`),
    );
    for (const { tags } of found) {
      expect(classesOf(JSON.parse(JSON.stringify(tags).replaceAll("demo-omni", "demo-omni-2")))).toEqual([]);
    }
    expect(await checkMachinesJoined(rig)).toEqual({ "demo-omni-control-planes": 3, "demo-omni-general": 1 });
  });

  test("the patches make valid configs, with the mesh, a cloud provider and the pool's label", () => {
    const { template, sets } = rig.omnictl.omni;
    expect(template).toMatchObject({
      talos: { version: "v1.13.9" },
      kubernetes: { version: "v1.34.1" },
      sets: [{ machineClass: { size: 3 } }, { machineClass: { size: "unlimited" } }],
    });
    const [controlPlane, worker] = Object.values(sets).map(({ config }) => steps.configDocuments(config)[0]!);
    for (const config of [controlPlane, worker]) {
      expect(config).toMatchObject({
        machine: { network: { kubespan: { enabled: true } }, kubelet: { registerWithFQDN: true } },
        cluster: {
          discovery: { enabled: true },
          externalCloudProvider: { enabled: true },
          network: { cni: { name: "none" } },
        },
      });
    }
    expect(worker!.machine.nodeLabels).toEqual({ "cdktf-clusters/pool": "general" });
  });

  test("the add-ons are installed through Omni's proxy", async () => {
    const { stdout } = await steps.must(rig.helm(["list", "--namespace", "kube-system", "--short"]));
    expect(stdout.trim().split("\n")).toEqual([
      "aws-cloud-controller-manager",
      "aws-load-balancer-controller",
      "cilium",
      "cluster-autoscaler",
    ]);
  });

  test("clusters credentials and clusters status get their credentials from Omni", async () => {
    const commands = `${followManual("Fetch the credentials")[0]}kubectl get nodes\ncat "$TALOSCONFIG"`;
    expect((await typeCommands(rig, commands)).stdout).toMatch(/control-plane[^]*context: demo-omni/);
    const { nodes, pools, etcd } = await untilStatus(rig);
    expect(nodes).toMatchObject(
      ["cp-01", "cp-02", "cp-03"].map((name) => ({ name, ready: true, talosVersion: "1.13.9" })),
    );
    expect([pools, etcd]).toMatchObject([
      [{ name: "general", replacedBy: "Omni", nodes: [{ outdated: false }] }],
      undefined,
    ]);
  });

  test("no credential is in the stack's folder or its outputs", async () => {
    const files = readdirSync(rig.project.stackDir, { recursive: true, encoding: "utf8" })
      .filter((name) => !name.startsWith(".terraform"))
      .map((name) => join(rig.project.stackDir, name))
      .filter((path) => statSync(path).isFile());
    const texts = [...files.map((path) => readFileSync(path, "utf8")), JSON.stringify(await rig.outputs())];
    expect(texts.join().match(/rig-(join-token|token|service-account-key)/g)).toBeNull();
  });

  test("after a scale-down, with every earlier token expired, plain Terraform plans no change in a fresh clone", async () => {
    const resize = (DesiredCapacity: number) =>
      clients(rig).groups.setDesiredCapacity({ AutoScalingGroupName: "demo-omni-general", DesiredCapacity });
    await resize(2);
    await rig.omnictl.omni.reconcile();
    await resize(1);
    rig.omnictl.omni.expireTokens();

    const clone = folderWith();
    const stack = join(clone, "cdktf.out/stacks/omni");
    for (const name of ["cdk.tf.json", "files", "rig_override.tf.json"]) {
      cpSync(join(rig.project.stackDir, name), join(stack, name), { recursive: true });
    }
    cpSync(join(rig.project.dir, "terraform.omni.tfstate"), join(clone, "terraform.omni.tfstate"));
    await steps.must(rig.terraform([`-chdir=${stack}`, "init"]));
    const { code, output } = await rig.terraform([`-chdir=${stack}`, "plan", "-detailed-exitcode"]);
    expect([code, output]).toEqual([0, expect.stringContaining("No changes.")]);
  });

  test("a destroy deletes the cluster, then the machines, then the classes", async () => {
    rig.omnictl.calls.length = 0;
    await steps.unprotectAndDestroy(rig);
    const deletions = rig.omnictl.calls.filter(({ line }) => /^(cluster delete|delete machineclass)/.test(line));
    expect(deletions.map(({ line, running }) => [line, running]).sort()).toEqual([
      ["cluster delete demo-omni --destroy-disconnected-machines", MACHINES],
      ["delete machineclass demo-omni.control-planes", []],
      ["delete machineclass demo-omni.general", []],
    ]);
    await checkOmniIsEmpty(rig);
    await steps.checkNothingLeft(rig, before);
  });
});
