import { describeUpstream } from "../support/upstream";
import { checkPlanIsEmpty, Rig } from "./rig";
import { isReady } from "./rig/kubernetes/client";
import { applyWithout } from "./support/broken-addons";
import { SMALL_METAL } from "./support/clusters";

describeUpstream("a cluster of one server", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name: "one", variables: JSON.stringify(SMALL_METAL) });
  });
  afterAll(() => rig?.stop());

  test("fails its deploy while the CNI's only agent never starts", async () => {
    expect(await applyWithout(rig, /cilium\/cilium\b(?!-)/, "pod_check")).toEqual(["pod_check"]);
    expect(rig.kubelets.nodes.map(isReady)).toEqual([false]);
  });

  test("deploys once it can", async () => {
    rig.kubelets.unpullable = undefined;
    await rig.apply();
    expect(rig.kubelets.nodes.map(isReady)).toEqual([true]);
    await checkPlanIsEmpty(rig);
  });
});
