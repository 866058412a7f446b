import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, Rig } from "../rig";
import { tokenOf } from "../rig/controllers/container";
import { SMALL_TALOS } from "../support/clusters";
import { issuerOf, SERVICE_ACCOUNTS } from "../support/workloads";

describeUpstream("the issuer on a running Talos 1.12 cluster", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({
      name: "older",
      variables: JSON.stringify({ ...SMALL_TALOS, cni: "flannel", enable_ccm: false }),
    });
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  test("fails the plan and says what to do, and is added once that is allowed", async () => {
    expect((await rig.planEdit({ service_accounts: SERVICE_ACCOUNTS })).error).toMatch(
      /Upgrade the cluster to Talos 1.13.*allow_token_invalidation/,
    );
    await rig.edit({ service_accounts: SERVICE_ACCOUNTS, allow_token_invalidation: true });
    await rig.apply();
    expect(issuerOf(await tokenOf(rig.kubelets.api, "shop", "api"))).toBe((await rig.outputs()).issuer_url);
    await rig.edit({ allow_token_invalidation: undefined });
    await checkPlanIsEmpty(rig);
  });
});
