import * as steps from "../rig";
import type { Machine } from "../rig/omni/omni";
import { clients } from "../support/talos-aws";

const SYNC = "terraform_data.omni_cluster_sync";
const VARIABLES = {
  cluster_name: "up",
  environment: "dev",
  talos_management: "omni",
  omni_endpoint: "https://omni.example.com",
  region: "eu-west-1",
  availability_zones: ["eu-west-1a"],
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  nodes: { "cp-01": { role: "control-plane" } },
  worker_pools: { general: { instance_types: ["m5.large"], min_size: 1, max_size: 4 } },
};

describe("a Talos upgrade in Omni", () => {
  let rig: steps.Rig;
  const omni = () => rig.omnictl.omni;
  const workers = () => Object.keys(omni().machines).filter((id) => omni().machines[id]!.set === "up-general");
  const deleted = () => rig.omnictl.calls.flatMap(({ line }) => /^delete link (.+)/.exec(line)?.[1] ?? []).sort();
  const sync = (...flags: string[]) => rig.apply([`-target=${SYNC}`, ...flags]);
  const syncAgain = () => sync(`-replace=${SYNC}`);
  /** A machine whose instance EC2 does not list, as an hour after it was terminated. */
  const addMachine = (number: number, tags: Machine["tags"], more: Partial<Machine> = {}) =>
    (omni().machines[`i-${String(number).padStart(17, "0")}`] = {
      uuid: `m${number}`,
      tags,
      connected: false,
      ...more,
    });
  const WORKER = { KubernetesCluster: "up", NodeType: "worker", Pool: "general" };

  beforeAll(async () => {
    const images = [{ talosVersion: "v1.12.12" }];
    rig = await steps.Rig.start({ name: "up", variables: JSON.stringify(VARIABLES), images });
    await sync();
    await clients(rig).groups.setDesiredCapacity({ AutoScalingGroupName: "up-general", DesiredCapacity: 4 });
    await omni().reconcile();
  });
  beforeEach(() => void rig.omnictl.calls.splice(0));
  afterAll(() => rig?.stop());

  test("goes ahead after a scale-down", async () => {
    const [InstanceId] = workers();
    const { uuid } = omni().machines[InstanceId!]!;
    await clients(rig).groups.terminateInstanceInAutoScalingGroup({ InstanceId, ShouldDecrementDesiredCapacity: true });
    await rig.edit({ talos_version: "v1.12.12" });
    const { output } = await sync();
    expect(omni().upgradeStep).toBe("");
    expect(Object.values(omni().machines).map(({ talosVersion }) => talosVersion)).toEqual(Array(4).fill("v1.12.12"));
    expect(deleted()).toEqual([uuid]);
    expect(output).not.toMatch(/Warning: Omni starts no upgrade while machine [\w-]+ /);
  });

  test("deletes no machine that is stopped, cut off, a control plane or another cluster's, and names those in its way", async () => {
    const [stopped, cutOff] = workers() as [string, string];
    await clients(rig).ec2.stopInstances({ InstanceIds: [stopped] });
    omni().machines[cutOff]!.cutOff = true;
    addMachine(1, { ...WORKER, KubernetesCluster: "up-2" });
    addMachine(2, { KubernetesCluster: "up", NodeType: "control-plane" }, { set: "up-control-planes" });
    // More than EC2 takes in one filter.
    const gone = Array.from({ length: 201 }, (_, index) => addMachine(100 + index, WORKER, { set: "up-general" }));
    const { output } = await syncAgain();
    expect(deleted()).toEqual(gone.map(({ uuid }) => uuid).sort());
    const named = [...output.matchAll(/Warning: Omni starts no upgrade while machine ([\w-]+) /g)].map(([, id]) => id);
    expect(named).toEqual([omni().machines[stopped]!.uuid, omni().machines[cutOff]!.uuid, "m2"]);
  });

  test("deletes nothing while the cluster's name is also in use in an account that we cannot see", async () => {
    addMachine(3, { KubernetesCluster: "up", NodeType: "control-plane" }, { elsewhere: true });
    addMachine(4, WORKER, { set: "up-general", elsewhere: true, cutOff: true });
    await syncAgain();
    expect(deleted()).toEqual([]);
  });
});
