import { describeUpstream } from "../../support/upstream";
import { Rig, shippedVariables } from "../rig";
import { guardsHoldOnAws } from "../support/guards-on-aws";
import { guardsHoldOnProxmox } from "../support/guards-on-proxmox";
import { neverLocksOut } from "../support/lock-outs";

const SCENARIOS = { proxmox: [guardsHoldOnProxmox, neverLocksOut], aws: [guardsHoldOnAws, neverLocksOut] };

for (const [name, scenarios] of Object.entries(SCENARIOS)) {
  describeUpstream(`envs/${name}.tfvars under OpenTofu`, () => {
    let rig: Rig;
    beforeAll(async () => {
      rig = await Rig.start({ name, variables: shippedVariables(name), engine: "tofu" });
      await rig.apply();
    });
    afterAll(() => rig?.stop());
    for (const scenario of scenarios) describe(scenario.name, () => scenario(() => rig));
  });
}
