import { describeUpstream } from "../../support/upstream";
import { editAtRandom } from "../support/random-edits";
import { ON_PROXMOX } from "../support/random-platforms";

describeUpstream("random edits on Proxmox", () => {
  test.each([2, 3, 4, 5])(
    "fifty steps of seed %d destroy nothing unnamed",
    async (seed) => {
      const tally = await editAtRandom(ON_PROXMOX, seed, 50);
      expect(Math.min(...Object.values(tally))).toBeGreaterThan(0);
    },
    3_600_000,
  );
});
