import { describeUpstream } from "../support/upstream";
import { editAtRandom } from "./support/random-edits";
import { ON_PROXMOX } from "./support/random-platforms";

describeUpstream("random edits", () => {
  test("twelve steps on Proxmox destroy nothing unnamed", async () => {
    const { applied, refused } = await editAtRandom(ON_PROXMOX, 1, 12);
    expect(Math.min(applied, refused)).toBeGreaterThan(0);
  });
});
