import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as steps from "../rig";
import { checkMachinesJoined } from "../rig/management";
import { changeOf, realChanges } from "../support/plans";
import { clients } from "../support/talos-aws";

const AWKWARD = "$(false) `false` '\"${a} %{b}\n---\n";
const SECRET = "machine:\n  env:\n    https_proxy: http://user:hunter2@proxy.invalid\n";
const SYNC = "terraform_data.omni_cluster_sync";
const POOL = { instance_types: ["m5.large"], min_size: 1, max_size: 4 };
const CONTROL_PLANE = { role: "control-plane" };
const NODES = { "cp-01": CONTROL_PLANE, "cp-02": CONTROL_PLANE, "wn-01": { role: "worker", data_volume_size: 20 } };
const POOLS = {
  general: { ...POOL, scale_up_at: { memory_percent: 70 } },
  batch: { ...POOL, min_size: 2, spot: true, labels: { fast: "on" }, taints: ["workload=batch:NoSchedule"] },
};
const VARIABLES = {
  cluster_name: "edits",
  environment: "dev",
  talos_management: "omni",
  omni_endpoint: "https://omni.example.com",
  region: "eu-west-1",
  availability_zones: ["eu-west-1a"],
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  config_patches: [{ machine: { nodeAnnotations: { note: AWKWARD } } }],
  nodes: NODES,
  worker_pools: POOLS,
};

describe("a cluster in Omni", () => {
  let rig: steps.Rig;
  const lines = () => rig.omnictl.calls.map(({ line }) => line);
  const machineOf = (set: string) => steps.configDocuments(rig.omnictl.omni.sets[`edits-${set}`]!.config)[0]!.machine;

  beforeAll(async () => {
    const env = { TF_VAR_secret_config_patches: JSON.stringify([SECRET]) };
    const images = [{ talosVersion: "v1.12.12" }];
    rig = await steps.Rig.start({ name: "edits", variables: JSON.stringify(VARIABLES), env, images });
  });
  beforeEach(() => void rig.omnictl.calls.splice(0));
  afterAll(() => rig?.stop());

  test("somebody else's cluster of the same name stops the deploy before any machine boots", async () => {
    const { omni } = rig.omnictl;
    omni.clusters.edits = {};
    const target = "-target=terraform_data.omni_class";
    await expect(rig.apply([target])).rejects.toThrow(/Omni already has a cluster named edits/);
    expect((await rig.graph()).dependsOn("aws_instance.compute_node", "terraform_data.omni_class")).toBe(true);
    expect(lines().filter((line) => !line.startsWith("get clusters"))).toEqual([]);
    delete omni.clusters.edits;
  });

  test("a failing omnictl fails the deploy in its own words, and the next run deletes nothing", async () => {
    rig.omnictl.failing = /template sync/;
    const failure = await rig.apply().then(String, String);
    expect(failure).toContain("Error: rig: Omni is unavailable");
    expect(failure).not.toMatch(/hunter2|rig-join-token|helm_release\.\w+: Creating/);
    rig.omnictl.failing = undefined;
    const { output } = await rig.apply();
    expect(output).not.toMatch(/hunter2|rig-token/);
    expect(lines().filter((line) => line.includes("delete"))).toEqual([]);
    expect(await checkMachinesJoined(rig)).toEqual({
      "edits-control-planes": 2,
      "edits-fixed-workers": 1,
      "edits-batch": 2,
      "edits-general": 1,
    });
  });

  test("each set has the user's patches as typed, the secret ones and only its own labels, taints and volume", () => {
    const { sets } = rig.omnictl.omni;
    for (const { name } of Object.values(sets)) {
      expect(machineOf(name).nodeAnnotations).toEqual({ note: AWKWARD });
      expect(machineOf(name).env.https_proxy).toContain("hunter2");
    }
    expect(readFileSync(join(rig.project.stackDir, "files/edits/cluster-template.yaml"), "utf8")).not.toContain(
      "hunter2",
    );
    expect(machineOf("batch")).toMatchObject({
      nodeLabels: { "cdktf-clusters/pool": "batch", "cdktf-clusters/spot": "true", fast: "on" },
      kubelet: { extraConfig: { registerWithTaints: [{ key: "workload", value: "batch", effect: "NoSchedule" }] } },
    });
    expect(machineOf("general").kubelet.extraConfig).toBeUndefined();
    expect(Object.keys(sets).filter((id) => sets[id]!.config.includes("UserVolumeConfig"))).toEqual([
      "edits-fixed-workers",
    ]);
  });

  test("new versions are a new template, and replace or restart no machine", async () => {
    const plan = await rig.planEdit({ talos_version: "v1.12.12", kubernetes_version: "1.35.0" });
    expect(realChanges(plan)).toEqual({
      "aws_autoscaling_group.pool_batch": "update",
      "aws_autoscaling_group.pool_general": "update",
      "aws_launch_template.pool_batch_template": "update",
      "aws_launch_template.pool_general_template": "update",
      "helm_release.autoscaler": "update",
      "helm_release.cloud_controller": "update",
    });
    expect(Object.keys(plan.changes).filter((address) => address.includes("omni"))).toEqual([SYNC]);
    expect(changeOf(plan, SYNC).after.triggers_replace.template).toMatch(/v1\.35\.0[^]*v1\.12\.12/);
  });

  test("the endpoint and talos_management are pinned, and the cluster is guarded", async () => {
    const moved = await rig.planEdit({ omni_endpoint: "https://other.example.com" });
    expect(moved.error).toContain('it was "https://omni.example.com" and is now "https://other.example.com"');
    const manual = {
      talos_management: "manual",
      omni_endpoint: undefined,
      worker_pools: {},
      remove_pools: Object.keys(POOLS),
    };
    rig.env.TF_VAR_secret_config_patches = "[]";
    expect((await rig.planEdit(manual)).error).toContain('it was "omni" and is now "manual"');
    rig.env.TF_VAR_secret_config_patches = JSON.stringify([SECRET]);
    expect((await rig.plan(["-destroy"])).error).toContain(
      "Resource terraform_data.omni_cluster has lifecycle.prevent_destroy",
    );
    expect(lines().filter((line) => !/^(kubeconfig|get) /.test(line))).toEqual([]);
  });

  test("removed workers leave Omni while they run, and a removed control plane holds the sync back", async () => {
    const { omni } = rig.omnictl;
    await clients(rig).groups.updateAutoScalingGroup({
      AutoScalingGroupName: "edits-batch",
      MinSize: 1,
      DesiredCapacity: 1,
    });
    // In one deploy, Terraform could not order the removal of the pools' Helm releases and that of the nodes.
    await rig.edit({ worker_pools: {}, remove_pools: Object.keys(POOLS) });
    await rig.apply();
    const removingPools = lines();
    await rig.edit({ nodes: { "cp-01": CONTROL_PLANE }, remove_nodes: ["cp-02", "wn-01"], allow_quorum_loss: true });
    const failure = await rig.apply().then(String, String);
    const dropped = Object.values(omni.machines).find(({ tags }) => tags.Name === "edits-cp-02")!.uuid;
    expect(failure).toContain(`omnictl delete link ${dropped}`);
    expect(new Set(lines().filter((line) => /^delete link/.test(line))).size).toBe(1);
    expect(
      lines()
        .slice(removingPools.length)
        .filter((line) => /sync/.test(line)),
    ).toEqual([]);
    for (const [set, machine] of [["batch"], ["general"], ["fixed-workers", "wn-01"]]) {
      const { running } = rig.omnictl.calls.find(({ line }) => line === `delete machineset edits-${set}`)!;
      expect(running).toContain(`edits-${machine ?? set}`);
    }

    omni.deleteLink(dropped);
    await rig.apply();
    expect([omni.sets, omni.classes].map(Object.keys)).toEqual([["edits-control-planes"], ["edits.control-planes"]]);
    expect(omni.sets["edits-control-planes"]!.machineClass.size).toBe(1);
  });
});
