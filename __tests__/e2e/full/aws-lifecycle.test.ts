/** One cluster's life, applied step by step: an interrupted start, the manual's procedures, and a hard end. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeUpstream } from "../../support/upstream";
import { checkNothingLeft, checkPlanIsEmpty, checkUserData, configDocuments, inventory, must, Rig, run } from "../rig";
import { changeOf, realChanges } from "../support/plans";
import { ageKubeconfig, talosctl } from "../support/talos";
import { clients, fixedNodes } from "../support/talos-aws";

const TEXT = 'a ${b} %{c} $${d} "e" \\f $& {{g}}';
const [CONTROL_PLANE, WORKER] = [{ role: "control-plane" }, { role: "worker" }];
const NODES = { "cp-01": CONTROL_PLANE, "cp-02": CONTROL_PLANE, "cp-03": CONTROL_PLANE, "wn-01": WORKER };
const VARIABLES = {
  cluster_name: "life",
  environment: "life",
  region: "us-east-2",
  availability_zones: ["us-east-2a", "us-east-2b"],
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  allowed_admin_cidrs: ["203.0.113.10/32"],
  enable_lb_controller: false,
  nodes: NODES,
  tags: { [`key ${TEXT}`]: TEXT },
  config_patches: [{ machine: { nodeAnnotations: { note: TEXT } } }],
  addons: { cilium: { values: { podAnnotations: { note: TEXT } } } },
};
const SECRET_PATCH = "machine:\n  nodeAnnotations:\n    secret: from-the-environment\n";
const node = (name: string) => `aws_instance.compute_node["${name}"]`;

describeUpstream("the life of a cluster on AWS", () => {
  let rig: Rig, before: string[];
  const actions = () => rig.aws.requests.map(({ action }) => action);
  const bootstraps = () => rig.talos.calls.filter(({ call }) => call === "bootstrap");
  const running = async (name: string) =>
    configDocuments((await rig.talos.runningConfig((await fixedNodes(rig))[name]!.PrivateIpAddress!))!)[0]!;

  beforeAll(async () => {
    const env = { TF_VAR_secret_config_patches: JSON.stringify([SECRET_PATCH]) };
    rig = await Rig.start({ name: "life", variables: JSON.stringify(VARIABLES), env });
    before = await inventory(rig.aws);
  });
  afterAll(() => rig?.stop());

  test("a misspelt patch fails synth, before anything is built", async () => {
    await expect(rig.edit({ worker_patches: ["machine:\n  sysctl: {}"] })).rejects.toThrow("has no machine.sysctl;");
  });

  test("an apply interrupted while instances start completes on the next run", async () => {
    // Keeps the provider waiting for each new instance, as EC2 does, so that the interrupt leaves them all tainted.
    const awaited = new Set<string>();
    rig.aws.shims.unshift((request, next) => {
      const id = request.action === "DescribeInstances" && request.params["InstanceId.1"];
      if (!id) return next(request);
      awaited.add(id);
      return new Promise(() => undefined);
    });
    const apply = await rig.startApply();
    await apply.until(async () => awaited.size === Object.keys(NODES).length, 900);
    expect((await apply.interrupt()).ok).toBe(false);
    rig.aws.shims.shift();
    expect(bootstraps()).toEqual([]);
    await rig.apply();
    expect(bootstraps()).toHaveLength(1);
    const running = (await inventory(rig.aws)).filter((item) => item.startsWith("instance "));
    expect(running).toHaveLength(Object.keys(NODES).length);
    expect(running.filter((item) => awaited.has(item.slice("instance ".length)))).toEqual([]);
    await checkPlanIsEmpty(rig);
  });

  test("the user's text reaches EC2, Talos and Helm as typed, and a secret patch stays out of the stack", async () => {
    await checkUserData(rig);
    expect((await fixedNodes(rig))["wn-01"]!.tags[`key ${TEXT}`]).toBe(TEXT);
    expect((await running("wn-01")).machine.nodeAnnotations).toEqual({ note: TEXT, secret: "from-the-environment" });
    const values = await must(rig.helm(["get", "values", "cilium", "--namespace", "kube-system", "--output", "json"]));
    expect(JSON.parse(values.stdout).podAnnotations.note).toBe(TEXT);
    expect(JSON.stringify(rig.stack)).not.toContain("from-the-environment");
  });

  test("a config change reaches running nodes, one that needs a reboot is staged, and no instance is touched", async () => {
    const [calls, requests] = [rig.talos.calls.length, actions().length];
    await rig.edit({
      control_plane_patches: [{ machine: { sysctls: { "vm.swappiness": "1" } } }],
      worker_patches: [{ machine: { env: { A: "b" } } }],
    });
    await rig.apply();
    const applied = rig.talos.calls.slice(calls).map(({ mode, rebooted }) => [mode, rebooted]);
    expect(applied.sort()).toEqual([...Array(3).fill(["auto", false]), ["staged", false]]);
    expect((await running("cp-02")).machine.sysctls).toEqual({ "vm.swappiness": "1" });
    expect((await running("wn-01")).machine.env).toBeUndefined();
    expect(
      actions()
        .slice(requests)
        .filter((action) => /^(Stop|Reboot|Terminate|Modify)Instance/.test(action)),
    ).toEqual([]);
  });

  test("tainted nodes stay guarded until rebuild_nodes names them, and come back to their volume and cluster", async () => {
    const volume = async () =>
      (await clients(rig).ec2.describeVolumes({ Filters: [{ Name: "tag:Name", Values: ["life-wn-01-data"] }] }))
        .Volumes![0]!;
    const [old, { VolumeId }] = [await fixedNodes(rig), await volume()];
    for (const name of ["cp-01", "wn-01"]) await must(rig.terraform(["taint", node(name)]));
    expect((await rig.plan()).error).toContain('compute_guard["cp-01"] has lifecycle.prevent_destroy set');
    await rig.edit({ rebuild_nodes: ["cp-01", "wn-01"] });
    await rig.apply();

    const now = await fixedNodes(rig);
    expect(Object.keys(NODES).filter((name) => now[name]!.InstanceId !== old[name]!.InstanceId)).toEqual([
      "cp-01",
      "wn-01",
    ]);
    expect(await volume()).toMatchObject({ VolumeId, Attachments: [{ InstanceId: now["wn-01"]!.InstanceId }] });
    expect(bootstraps()).toHaveLength(1);
    const onLiveNode = ["--nodes", now["cp-02"]!.PrivateIpAddress!];
    const members = (await talosctl(rig, [...onLiveNode, "etcd", "members"])).stdout.split("\n");
    const [, dead] = members.find((line) => line.includes(`//${old["cp-01"]!.PrivateIpAddress}:`))!.split(/\s+/);
    await talosctl(rig, [...onLiveNode, "etcd", "remove-member", dead!]);
    expect(rig.talos.etcd!.members).toHaveLength(3);
    await rig.edit({ rebuild_nodes: [] });
    expect(realChanges(await rig.plan())).toEqual({});
  });

  test("the first control plane and a worker go in a working order, and the kubeconfig still works", async () => {
    await talosctl(rig, ["--nodes", (await fixedNodes(rig))["cp-01"]!.PrivateIpAddress!, "etcd", "leave"]);
    const requests = actions().length;
    await rig.edit({ nodes: { "cp-02": CONTROL_PLANE, "cp-03": CONTROL_PLANE }, remove_nodes: ["cp-01", "wn-01"] });
    await rig.apply();
    const order = actions()
      .slice(requests)
      .filter((action) => /^(DetachVolume|CreateSnapshot|DeleteVolume)$/.test(action));
    expect(order).toEqual(["DetachVolume", "CreateSnapshot", "DeleteVolume"]);
    expect(actions().lastIndexOf("DetachVolume")).toBeLessThan(actions().lastIndexOf("TerminateInstances"));
    expect(rig.talos.calls.filter(({ call }) => call === "bootstrap" || call === "reset")).toHaveLength(1);
    const file = join(rig.project.dir, "kubeconfig");
    writeFileSync(file, (await rig.outputs()).kubeconfig);
    await must(run("kubectl", ["--kubeconfig", file, "get", "namespaces"]));
  });

  test("the kubeconfig is renewed from a control plane that still exists", async () => {
    await ageKubeconfig(rig);
    await rig.apply();
    expect(rig.talos.calls.findLast(({ call }) => call === "kubeconfig")!.node).toBe(
      (await fixedNodes(rig))["cp-02"]!.PrivateIpAddress,
    );
    const releases = JSON.parse((await must(rig.helm(["list", "--all-namespaces", "--output", "json"]))).stdout);
    expect(releases.map(({ status }: any) => status)).toEqual(["deployed", "deployed", "deployed"]);
    await checkPlanIsEmpty(rig);
  });

  test("machine_secrets can be imported again, and then change no config", async () => {
    const { machine_secrets } = await rig.outputs();
    const file = join(rig.project.dir, "secrets.yaml");
    writeFileSync(file, machine_secrets);
    await must(rig.terraform(["state", "rm", "talos_machine_secrets.talos_secrets"]));
    await must(rig.terraform(["import", "talos_machine_secrets.talos_secrets", file]));
    const plan = await rig.plan();
    expect(Object.values(realChanges(plan)).filter((action) => action !== "update")).toEqual([]);
    const { before: was, after } = changeOf(plan, 'talos_machine_configuration_apply.cluster_config_cp-02["cp-02"]');
    expect(after.machine_configuration).toBe(was.machine_configuration);
  });

  test("a deployer who is locked out gets back in by applying the network alone", async () => {
    await rig.kubernetes.down();
    await rig.edit({ allowed_admin_cidrs: ["198.51.100.7/32"] });
    await rig.apply(["-target=terraform_data.network_ready"]);
    const { SecurityGroupRules } = await clients(rig).ec2.describeSecurityGroupRules({});
    const opened = SecurityGroupRules!
      .filter(({ CidrIpv4 }) => CidrIpv4 === "198.51.100.7/32")
      .map(({ FromPort }) => FromPort);
    expect(opened.sort()).toEqual([50000, 6443]);
  });

  test("a dead cluster is destroyed, over two runs if something holds the VPC", async () => {
    await rig.edit({ enable_deletion_protection: false });
    await must(rig.terraform(["state", "rm", "helm_release.cilium", "helm_release.cloud_controller"]));
    // AWS answers DependencyViolation, which the provider retries for minutes. Any other error ends the run at once.
    const body = "<Response><Errors><Error><Code>Held</Code><Message>in use</Message></Error></Errors></Response>";
    rig.aws.shims.unshift(async (request, next) =>
      request.action === "DeleteSubnet" ? { status: 400, headers: {}, body } : next(request),
    );
    const first = await rig.terraform(["destroy", "-auto-approve", "-refresh=false"]);
    expect([first.ok, first.output]).toEqual([false, expect.stringContaining("Held")]);
    expect(await fixedNodes(rig)).toEqual({});
    rig.aws.shims.shift();
    await rig.destroy();
    expect(await checkNothingLeft(rig, before)).toHaveLength(1);
  });
});
