import { describeUpstream } from "../../support/upstream";
import { shipped } from "../../support/variables";
import { rehearse } from "../support/rehearse";

describeUpstream("npm run rehearse", () => {
  test("passes for af-south-1 with no talos_ami, and says which image it assumed", async () => {
    const { code, output } = await rehearse("cape-town", { ...(await shipped("af-south-1")), talos_ami: undefined });
    expect({ code, output }).toEqual({ code: 0, output: expect.stringContaining("cape-town passed the rehearsal") });
    expect(output).toMatch(/-amd64: assumed to be in the account, as after `clusters image import cape-town`/);
  });
});
