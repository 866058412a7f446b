import { Rig, shippedVariables } from "../rig";

/** Deploys a shipped file with OpenTofu before the tests, and gives its rig. */
export function deployedWithTofu(name: string) {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name, variables: shippedVariables(name), engine: "tofu" });
    await rig.apply();
  });
  afterAll(() => rig?.stop());
  return () => rig;
}
